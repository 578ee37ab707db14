//! HTML and XML in which text can only ever be text.

use std::fmt::{self, Display, Write};

/// An element. Names are literals, and all else is escaped on the way in.
#[must_use]
pub struct Element {
    name: &'static str,
    attributes: String,
    content: String,
}

/// An empty element.
pub fn element(name: &'static str) -> Element {
    Element { name, attributes: String::new(), content: String::new() }
}

impl Element {
    pub fn attribute(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes += &format!(" {name}=\"{}\"", Escaped(&value.to_string()));
        self
    }

    /// Adds an attribute with no value, such as `open`, if `is_set`.
    pub fn flag(self, name: &'static str, is_set: bool) -> Self {
        if is_set { self.attribute(name, "") } else { self }
    }

    pub fn class(self, class: impl Display) -> Self {
        self.attribute("class", class)
    }

    pub fn text(mut self, text: impl Display) -> Self {
        self.content += &Escaped(&text.to_string()).to_string();
        self
    }

    /// Adds content that is part of this program.
    pub fn literal(mut self, markup: &'static str) -> Self {
        self.content += markup;
        self
    }

    pub fn child(self, child: Element) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.content.extend(children.into_iter().map(|child| child.to_string()));
        self
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, attributes, content } = self;
        write!(f, "<{name}{attributes}>{content}</{name}>")
    }
}

struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\n' | '\t' => f.write_char(letter),
            // XML cannot hold these, even escaped.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    }
}
