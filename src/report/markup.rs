//! HTML and XML in which text can only ever be text.

use std::fmt::{self, Display};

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
        self.attributes += &format!(" {name}=\"");
        push_escaped(&mut self.attributes, value);
        self.attributes.push('"');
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
        push_escaped(&mut self.content, text);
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

fn push_escaped(markup: &mut String, text: impl Display) {
    for letter in text.to_string().chars() {
        match letter {
            '<' => markup.push_str("&lt;"),
            '>' => markup.push_str("&gt;"),
            '&' => markup.push_str("&amp;"),
            '"' => markup.push_str("&quot;"),
            '\n' | '\t' => markup.push(letter),
            // XML cannot hold these, even escaped.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => markup.push(char::REPLACEMENT_CHARACTER),
            _ => markup.push(letter),
        }
    }
}
