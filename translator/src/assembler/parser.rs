//! A cursor over a listing, which knows its words, blanks and comments.

use super::{AssembleError, Problem, Warning, error::excerpt, integer};
use crate::{Named, Opcode};

pub(super) type Parsed<T> = Result<T, AssembleError>;

pub(super) struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    line: usize,
    pub warnings: Vec<Warning>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, line: 1, warnings: Vec::new() }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn consumed(&self) -> &'a str {
        &self.text[..self.text.len() - self.rest.len()]
    }

    pub fn error(&self, problem: Problem) -> AssembleError {
        problem.on(self.line, self.text)
    }

    pub fn expected(&self, wanted: &str) -> AssembleError {
        self.unexpected(wanted, self.rest.lines().next().unwrap_or_default())
    }

    pub fn unexpected(&self, wanted: &str, found: &str) -> AssembleError {
        let found = match excerpt(found, 24) {
            found if found.is_empty() => "the end of the line".to_owned(),
            found => format!("`{found}`"),
        };
        self.error(Problem::Expected { wanted: wanted.to_owned(), found })
    }

    /// Takes the letters that fit, and then any blanks on the same line.
    pub fn take(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let taken = self.peek(fits);
        self.advance(taken.len());
        taken
    }

    pub fn peek(&self, fits: impl Fn(char) -> bool) -> &'a str {
        &self.rest
            [..self.rest.find(|letter| letter == '\n' || !fits(letter)).unwrap_or(self.rest.len())]
    }

    fn advance(&mut self, bytes: usize) {
        let is_blank = |letter: char| letter != '\n' && letter.is_whitespace();
        self.rest = self.rest[bytes..].trim_start_matches(is_blank);
        while let Some((comment, after)) =
            self.rest.strip_prefix("/*").and_then(|rest| rest.split_once("*/"))
        {
            self.line += comment.matches('\n').count();
            self.rest = after.trim_start_matches(is_blank);
        }
    }

    pub fn peek_name(&self) -> &'a str {
        self.peek(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    }

    pub fn name(&mut self) -> &'a str {
        let name = self.peek_name();
        self.advance(name.len());
        name
    }

    /// Whether this text comes next, in any letter case.
    pub fn sees(&self, text: &str) -> bool {
        self.rest.get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text))
    }

    pub fn sees_digit(&self) -> bool {
        self.rest.starts_with(|letter: char| letter.is_ascii_digit())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.advance(text.len());
        }
        seen
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Text in double quotes, as it stands.
    pub fn quoted(&mut self) -> Parsed<&'a str> {
        self.rest = self.rest.strip_prefix('"').ok_or_else(|| self.expected("text in quotes"))?;
        let text = self.take(|letter| letter != '"');
        self.expect("\"").map(|()| text)
    }

    pub fn number(&mut self) -> Parsed<u32> {
        self.number_up_to(u32::MAX)
    }

    pub fn number_up_to(&mut self, limit: u32) -> Parsed<u32> {
        match integer(self.peek_name()) {
            Some(number) if number <= limit => {
                self.name();
                Ok(number)
            }
            Some(_) => Err(self.expected(&format!("a number up to {limit}"))),
            None => Err(self.expected("a number")),
        }
    }

    /// A number that follows `prefix`, as in `g3` or `, 16`.
    pub fn after(&mut self, prefix: &str) -> Parsed<u32> {
        self.expect(prefix)?;
        self.number()
    }

    /// A number in brackets.
    pub fn subscript(&mut self) -> Parsed<u32> {
        let number = self.after("[")?;
        self.expect("]").map(|()| number)
    }

    pub fn peek_word<T: Named>(&self) -> Option<T> {
        T::from_word(self.peek(is_in_word))
    }

    pub fn word<T: Named>(&mut self) -> Parsed<T> {
        let word = self.peek_word().ok_or_else(|| {
            let words: Vec<_> = T::ALL.iter().map(|value| value.word()).collect();
            self.expected(&format!("one of {}", words.join(", ")))
        })?;
        self.take(is_in_word);
        Ok(word)
    }

    /// Items with commas between them, up to `close`. The list may span lines.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.skip_blank_lines();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.sees(close) && !self.at_end_of_line() {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            self.skip_blank_lines();
        }
        Ok(items)
    }

    pub fn no_suffix(&self, opcode: Opcode, suffixes: &str) -> Parsed<()> {
        match suffixes.strip_prefix('_') {
            Some(suffix) => Err(self.error(Problem::Suffix(opcode, suffix.to_owned()))),
            None => Ok(()),
        }
    }

    pub fn at_end_of_line(&self) -> bool {
        self.rest.is_empty() || self.sees("\n") || self.sees("//") || self.sees(";")
    }

    pub fn skip_line(&mut self) {
        match self.rest.split_once('\n') {
            Some((_, next)) => (self.rest, self.line) = (next, self.line + 1),
            None => self.rest = "",
        }
        self.advance(0);
    }

    pub fn skip_blank_lines(&mut self) {
        self.advance(0);
        while self.at_end_of_line() && !self.rest.is_empty() {
            self.skip_line();
        }
    }

    /// Moves to the next statement, if there is one, past what FXC's options put around it.
    pub fn next_statement(&mut self) -> bool {
        self.skip_blank_lines();
        while self.sees("#line") || self.sees("#if 0") {
            self.skip_line();
            self.skip_blank_lines();
        }
        // An instruction's number or offset.
        while self.sees_digit() {
            self.name();
            self.eat(":");
        }
        !self.rest.is_empty() && !self.sees("#endif")
    }

    pub fn end_of_statement(&mut self) -> Parsed<()> {
        if self.at_end_of_line() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_<>".contains(letter)
}
