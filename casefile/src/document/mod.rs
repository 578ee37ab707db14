//! TOML as a tree that remembers where each part was written, and typed views of it.

mod key;
mod table;
mod word;

pub use key::*;
pub use table::*;
pub use word::*;

use crate::{Error, Result, limits, number::Number};
use std::{
    fmt::Display,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

/// A place in a case file.
#[derive(Clone)]
pub struct FilePlace {
    source: Arc<SourceText>,
    offset: usize,
}

struct SourceText {
    path: PathBuf,
    text: String,
}

impl FilePlace {
    pub fn error(&self, cause: impl Display) -> Error {
        let before = self.source.text.bytes().take(self.offset);
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Error::new(&self.source.path, (!self.source.text.is_empty()).then_some(line), cause)
    }

    /// Something that is not a line of a file, such as an option of the command line.
    pub fn outside(name: impl Into<PathBuf>) -> Self {
        Self { source: Arc::new(SourceText { path: name.into(), text: String::new() }), offset: 0 }
    }

    /// The folder that paths written here start from.
    pub fn folder(&self) -> &Path {
        self.source.path.parent().unwrap_or(Path::new(""))
    }
}

impl PartialEq for FilePlace {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.offset == other.offset
    }
}

impl std::fmt::Debug for FilePlace {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at byte {}", self.source.path.display(), self.offset)
    }
}

/// A TOML value, cheap to clone.
#[derive(Clone, Debug)]
pub struct Node {
    pub origin: FilePlace,
    pub kind: Kind,
    /// The same for nodes that say the same thing in the same file.
    pub fingerprint: u64,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    List(Arc<[Node]>),
    /// In the order written.
    Table(Arc<[Entry]>),
}

/// A key of a table, and its value.
pub type Entry = (Arc<str>, Node);

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The identifiers and numbers in a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint.hash(state);
    }
}

impl Node {
    pub fn new(origin: &FilePlace, kind: Kind) -> Self {
        let fingerprint = match &kind {
            Kind::Bool(value) => fingerprint((0, value)),
            Kind::Number(number) => fingerprint((1, number)),
            // A text may be a relative path, whose meaning depends on where it stands.
            Kind::Text(text) => fingerprint((2, text, origin.source.path.as_os_str())),
            Kind::List(items) => fingerprint((3, items)),
            Kind::Table(entries) => fingerprint((4, entries)),
        };
        Self { origin: origin.clone(), kind, fingerprint }
    }

    /// Parses the text of the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let source = Arc::new(SourceText { path: path.to_owned(), text: text.to_owned() });
        let table = DeTable::parse(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let hint = match error.message() {
                message if message.contains("escape") || message.contains("unicode") => {
                    "; write a Windows path with `/`, or in 'single quotes'"
                }
                _ => "",
            };
            FilePlace { source: source.clone(), offset }.error(format!("{}{hint}", error.message()))
        })?;
        Self::convert(&source, 0, &DeValue::Table(table.into_inner()), 0)
    }

    fn convert(
        source: &Arc<SourceText>,
        offset: usize,
        value: &DeValue,
        depth: usize,
    ) -> Result<Self> {
        let origin = FilePlace { source: source.clone(), offset };
        if depth > limits::NESTING {
            return Err(origin.error(format!("this is nested over {} deep", limits::NESTING)));
        }
        let number = |text: &str| Number::parse(text).map_err(|cause| origin.error(cause));
        let child = |offset, value: &Spanned<DeValue>| {
            Self::convert(source, offset, value.get_ref(), depth + 1)
        };
        let kind = match value {
            DeValue::Boolean(value) => Kind::Bool(*value),
            DeValue::Integer(integer) => Kind::Number(number(&integer.to_string())?),
            DeValue::Float(float) => Kind::Number(number(float.as_str())?),
            DeValue::String(text) => Kind::Text(text.as_ref().into()),
            DeValue::Datetime(date) => Kind::Text(date.to_string().into()),
            DeValue::Array(items) => Kind::List(
                items.iter().map(|item| child(item.span().start, item)).collect::<Result<_>>()?,
            ),
            DeValue::Table(table) if table.len() > limits::KEYS => {
                return Err(origin.error(format!("this table has over {} keys", limits::KEYS)));
            }
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter().map(|(key, value)| {
                    Ok((key.get_ref().as_ref().into(), child(key.span().start, value)?))
                });
                Kind::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self::new(&origin, kind))
    }

    /// A table that stands where this node does.
    pub fn table(&self, entries: impl IntoIterator<Item = Entry>) -> Self {
        Self::new(&self.origin, Kind::Table(entries.into_iter().collect()))
    }

    /// A table of one key, with this node as its value.
    pub fn under(&self, key: &str) -> Self {
        self.table([(key.into(), self.clone())])
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, Kind::Table(_))
    }

    /// The entries of a table, and none of anything else.
    pub fn entries(&self) -> &[Entry] {
        if let Kind::Table(entries) = &self.kind { entries } else { &[] }
    }

    /// The items of a list, or else the node itself.
    pub fn items(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| **name == *key).map(|(_, value)| value)
    }

    /// The table with only the keys that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(&str) -> bool) -> Self {
        self.table(self.entries().iter().filter(|(key, _)| keep(key)).cloned())
    }

    /// The table without the key at a dotted path, if there is one.
    pub fn without(&self, path: &str) -> Option<Self> {
        if self.get(path).is_some() {
            return Some(self.filter(|key| key != path));
        }
        let (first, rest) = path.split_once('.')?;
        Some(self.with(first, &self.get(first)?.without(rest)?))
    }

    /// The keys of both tables, with `both` giving the value of a key that they share.
    pub fn merge(&self, top: &Self, both: impl Fn(&str, &Self, &Self) -> Self) -> Self {
        let old = self.entries().iter().map(|(key, base)| {
            (key.clone(), top.get(key).map_or_else(|| base.clone(), |top| both(key, base, top)))
        });
        top.table(
            old.chain(top.entries().iter().filter(|(key, _)| self.get(key).is_none()).cloned()),
        )
    }

    /// The table with one key set.
    pub fn with(&self, key: &str, value: &Self) -> Self {
        Self {
            origin: self.origin.clone(),
            ..self.merge(&value.under(key), |_, _, top| top.clone())
        }
    }

    /// Calls `visit` with whatever may be a name in the tree: each string, and each word in one.
    pub fn mentions<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match &self.kind {
            Kind::Text(text) => {
                visit(text);
                words(text).for_each(visit);
            }
            Kind::List(items) => items.iter().for_each(|item| item.mentions(visit)),
            Kind::Table(entries) => entries.iter().for_each(|(_, value)| value.mentions(visit)),
            Kind::Bool(_) | Kind::Number(_) => {}
        }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.origin.error(cause)
    }

    /// The value as it was written.
    pub fn spell(&self) -> String {
        match &self.kind {
            Kind::Bool(value) => value.to_string(),
            Kind::Number(number) => number.to_string(),
            Kind::Text(text) => text.to_string(),
            Kind::List(items) => {
                format!("[{}]", items.iter().map(Self::spell).collect::<Vec<_>>().join(" "))
            }
            Kind::Table(_) => "[]".into(),
        }
    }

    /// Says that something else should stand here.
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.kind {
            Kind::Bool(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::Text(_) => "a string",
            Kind::List(_) => "a list",
            Kind::Table(_) => "a table",
        };
        self.error(format!("expected {what}, found {found}"))
    }
}
