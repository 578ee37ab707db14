//! An option of the command line, as a project file states it.

use crate::{
    Error, Result,
    document::{FilePlace, Key, KeyInfo, Kind, Node, Table, Text},
    error::unknown,
    resolve::locate,
};
use std::{ffi::OsString, fmt::Display};

/// An option that a project file may state, by its long name.
#[derive(Clone, Debug)]
pub struct OptionKey {
    /// Its name, without the leading dashes.
    pub name: String,
    /// What it does.
    pub help: String,
    /// How many values it takes.
    pub takes: Takes,
    /// Whether a value is a path, which then counts from the file.
    pub is_path: bool,
    /// Whether it may differ from pair to pair.
    pub per_pair: bool,
}

/// How many values an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Takes {
    Nothing,
    One,
    Many,
}

/// One value of an option, and where it is stated.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The option's name.
    pub option: String,
    value: Value,
    origin: FilePlace,
}

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Switch(bool),
    Only(OsString),
    OneOfMany(OsString),
}

impl Setting {
    /// The word that says the same on the command line. A switch that is off has none.
    pub fn word(&self) -> Option<OsString> {
        let mut word = OsString::from(format!("--{}", self.option));
        match &self.value {
            Value::Switch(is_on) => return is_on.then_some(word),
            Value::Only(value) | Value::OneOfMany(value) => word.extend(["=".as_ref(), &**value]),
        }
        Some(word)
    }

    /// For one of several values, what stands before its `=`, without spaces.
    pub fn target(&self) -> Option<String> {
        let Value::OneOfMany(value) = &self.value else { return None };
        Some(value.to_string_lossy().split('=').next()?.split_whitespace().collect())
    }

    /// An error at its place.
    pub fn error(&self, cause: impl Display) -> Error {
        self.origin.error(cause)
    }

    /// Says that its target is none of these names.
    pub fn unknown(&self, known: impl IntoIterator<Item = impl Display>) -> Error {
        let cause = unknown("name", &self.target().unwrap_or_default(), known);
        self.error(format!("`{}` fits nothing in any of its pairs: {cause}", self.option))
    }

    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        self.option == earlier.option && self.target() == earlier.target()
    }
}

/// The options in a table, whose other keys must be those of `T`.
pub(super) fn read<T: Table>(table: &Node, options: &[OptionKey]) -> Result<Vec<Setting>> {
    if !table.is_table() {
        return Err(table.expected("a table"));
    }
    let own: Vec<_> = T::keys().iter().map(KeyInfo::name).collect();
    let mut settings = Vec::new();
    for (name, node) in table.entries().iter().filter(|(name, _)| !own.contains(&&**name)) {
        let Some(key) = options.iter().find(|key| key.name == **name) else {
            let known = own.iter().copied().chain(options.iter().map(|key| key.name.as_str()));
            return Err(node.error(unknown("key", name, known)));
        };
        let parts = match key.takes {
            Takes::Nothing => vec![(node, Value::Switch(bool::read(node)?))],
            Takes::One => vec![(node, Value::Only(value(key, node)?))],
            Takes::Many => many(key, node)?,
        };
        let setting = |(node, value): (&Node, _)| Setting {
            option: key.name.clone(),
            value,
            origin: node.origin.clone(),
        };
        settings.extend(parts.into_iter().map(setting));
    }
    Ok(settings)
}

fn value(key: &OptionKey, node: &Node) -> Result<OsString> {
    match node.kind {
        _ if key.is_path => Ok(locate(&Text::read(node)?)?.into()),
        Kind::Text(_) | Kind::Number(_) => Ok(node.spell().into()),
        _ => Err(node.expected("a string or a number")),
    }
}

/// A list of values, or a table that stands for `NAME=VALUE`s. Those values must be strings, as a
/// number would lose its spelling, and `1.0` is not `1` to a compiler.
fn many<'a>(key: &OptionKey, node: &'a Node) -> Result<Vec<(&'a Node, Value)>> {
    if key.is_path || !node.is_table() {
        let item = |item| Ok((item, Value::OneOfMany(value(key, item)?)));
        return node.items().iter().map(item).collect();
    }
    let entries = node.entries().iter().map(|(name, node)| {
        let text = match &node.kind {
            Kind::Bool(true) => name.to_string(),
            Kind::Text(text) => format!("{name}={text}"),
            Kind::Table(_) => return Err(node.error("a name with a dot needs quotes")),
            _ => return Err(node.expected("a string, in quotes")),
        };
        Ok((node, Value::OneOfMany(text.into())))
    });
    entries.collect()
}
