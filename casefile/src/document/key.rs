//! The types that a key can have.

use super::{FilePlace, Kind, Node};
use crate::{Error, Result, error::unknown};
use schemars::{Schema, SchemaGenerator, json_schema};
use std::{collections::HashMap, fmt::Display, ops::Deref, sync::Arc};

/// The type of a key's value: how it is read, laid over another, and described to editors.
pub trait Key: Sized {
    fn read(node: &Node) -> Result<Self>;

    fn schema(generator: &mut SchemaGenerator) -> Schema;

    /// What a missing key stands for, unless it is required.
    fn absent() -> Option<Self> {
        None
    }

    fn overlay(_base: &Node, top: &Node) -> Node {
        top.clone()
    }
}

impl Key for bool {
    fn read(node: &Node) -> Result<Self> {
        if let Kind::Bool(value) = node.kind {
            Ok(value)
        } else {
            Err(node.expected("true or false"))
        }
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "boolean" })
    }
}

/// Any value, read only when it is needed.
impl Key for Node {
    fn read(node: &Node) -> Result<Self> {
        Ok(node.clone())
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({})
    }
}

impl<T: Key> Key for Option<T> {
    fn read(node: &Node) -> Result<Self> {
        T::read(node).map(Some)
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        T::schema(generator)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }

    fn overlay(base: &Node, top: &Node) -> Node {
        T::overlay(base, top)
    }
}

/// A list, where one item may stand alone.
impl<T: Key> Key for Vec<T> {
    fn read(node: &Node) -> Result<Self> {
        node.items().iter().map(T::read).collect()
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        let item = T::schema(generator);
        json_schema!({ "anyOf": [{ "type": "array", "items": item }, item] })
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }
}

/// A string, and where it was written.
#[derive(Clone, Debug)]
pub struct Text {
    pub origin: FilePlace,
    text: Arc<str>,
}

impl Text {
    pub fn new(origin: &FilePlace, text: &str) -> Self {
        Self { origin: origin.clone(), text: text.into() }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.origin.error(cause)
    }

    /// Says that this is the name of no `kind`.
    pub fn unknown(&self, kind: &str, known: impl IntoIterator<Item = impl Display>) -> Error {
        self.error(unknown(kind, self, known))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self)
    }
}

impl Key for Text {
    fn read(node: &Node) -> Result<Self> {
        Ok(Self::new(&node.origin, node.text().ok_or_else(|| node.expected("a string"))?))
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

/// A table whose keys the user chooses, in the order written.
pub struct Named<T> {
    entries: Vec<(Text, T)>,
    index: HashMap<Arc<str>, usize>,
}

impl<T> Named<T> {
    pub fn find(&self, name: &str) -> Option<&T> {
        self.index.get(name).map(|&index| &self.entries[index].1)
    }

    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.entries.iter().map(|(name, _)| name)
    }
}

impl<T> Deref for Named<T> {
    type Target = [(Text, T)];

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl<T: Key> Key for Named<T> {
    fn read(node: &Node) -> Result<Self> {
        if !node.is_table() {
            return Err(node.expected("a table of names"));
        }
        let keys = node.entries().iter();
        let entry =
            |(key, value): &super::Entry| Ok((Text::new(&value.origin, key), T::read(value)?));
        let entries = keys.clone().map(entry).collect::<Result<_>>()?;
        Ok(Self { entries, index: keys.map(|(key, _)| key.clone()).zip(0..).collect() })
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": T::schema(generator) })
    }

    fn absent() -> Option<Self> {
        Some(Self { entries: Vec::new(), index: HashMap::new() })
    }

    fn overlay(base: &Node, top: &Node) -> Node {
        base.merge(top, |_, base, top| T::overlay(base, top))
    }
}
