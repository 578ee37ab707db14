//! Indented lines in which users' text stays text.

use std::fmt::{self, Display};

/// Writes lines at one depth.
pub struct Page<'a> {
    out: &'a mut dyn fmt::Write,
    indent: usize,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn fmt::Write) -> Self {
        Self { out, indent: 0 }
    }

    pub fn indented(&mut self) -> Page<'_> {
        Page { out: self.out, indent: self.indent + 2 }
    }

    /// Exactly one line, whatever `text` holds.
    pub fn line(&mut self, text: impl Display) -> fmt::Result {
        let line = format!("{:1$}{2}", "", self.indent, printable(&text.to_string()));
        writeln!(self.out, "{}", line.trim_end())
    }

    /// Text of any number of lines.
    pub fn block(&mut self, text: impl Display) -> fmt::Result {
        text.to_string().lines().try_for_each(|line| self.line(line))
    }

    /// The same, with the lines after the first indented.
    pub fn hanging(&mut self, text: impl Display) -> fmt::Result {
        let text = text.to_string();
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        self.line(first)?;
        self.indented().block(rest)
    }

    /// `title: a, b, c`, unless there are no items.
    pub fn list(&mut self, title: &str, items: impl Iterator<Item = String>) -> fmt::Result {
        let items: Vec<_> = items.collect();
        if items.is_empty() { Ok(()) } else { self.line(format!("{title}: {}", items.join(", "))) }
    }
}

/// One line of text, with what a terminal would obey written as escapes: control characters other
/// than the tab, and the marks that reorder text.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (letter.is_control() && letter != '\t') || reorders {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    line
}

/// `1 run` or `2 runs`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
