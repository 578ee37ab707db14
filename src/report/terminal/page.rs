//! Indented lines in which users' text stays text.

use console::Style;
use std::fmt::{self, Display};
use verify::Verdict;

/// Writes lines at one depth.
pub struct Page<'a> {
    out: &'a mut dyn fmt::Write,
    indent: usize,
    is_coloured: bool,
}

impl<'a> Page<'a> {
    /// With `{:#}`, verdicts are in colour if standard output is a terminal that wants it.
    pub fn new(out: &'a mut fmt::Formatter) -> Self {
        Self { is_coloured: out.alternate(), out, indent: 0 }
    }

    pub fn indented(&mut self) -> Page<'_> {
        Page { out: self.out, indent: self.indent + 2, is_coloured: self.is_coloured }
    }

    /// Exactly one line, whatever `text` holds.
    pub fn line(&mut self, text: impl Display) -> fmt::Result {
        let line = format!("{:1$}{2}", "", self.indent, printable(&text.to_string()));
        writeln!(self.out, "{}", line.trim_end())
    }

    /// A line with `words` in the colour of a verdict, or dim without one.
    pub fn verdict(
        &mut self,
        verdict: Option<Verdict>,
        [before, words, after]: [&str; 3],
    ) -> fmt::Result {
        let style = match verdict {
            _ if !self.is_coloured => Style::new(),
            None => Style::new().dim(),
            Some(Verdict::Equal) => Style::new().green(),
            Some(Verdict::Inconclusive) => Style::new().yellow().bold(),
            Some(Verdict::Different | Verdict::Error) => Style::new().red().bold(),
        };
        let [before, words, after] = [before, words, after].map(printable);
        writeln!(self.out, "{:1$}{before}{2}{after}", "", self.indent, style.apply_to(words))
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
