//! TOML text with comments and exact numbers, neither of which a serialiser keeps.

use crate::Component;
use std::{
    collections::BTreeSet,
    fmt::Display,
    path::{self, Path, PathBuf},
};

/// A case file in the making.
#[derive(Default)]
pub struct Toml(String);

impl Toml {
    pub fn case() -> Self {
        Self("version = 1\n".into())
    }

    /// Starts a table.
    pub fn table(&mut self, path: &[&str]) -> &mut Self {
        self.0 +=
            &format!("\n[{}]\n", path.iter().map(|name| key(name)).collect::<Vec<_>>().join("."));
        self
    }

    /// Adds a comment. No character in it can start a line of TOML, or break the file.
    pub fn comment(&mut self, text: impl Display) -> &mut Self {
        for line in text.to_string().split('\n') {
            self.0 += format!("# {}", line.replace(char::is_control, " ")).trim_end();
            self.0.push('\n');
        }
        self
    }

    pub fn gap(&mut self) -> &mut Self {
        self.0.push('\n');
        self
    }

    pub fn append(&mut self, more: &Self) -> &mut Self {
        self.0 += &more.0;
        self
    }

    /// Adds a key and a value, both of which are TOML already.
    pub fn set(&mut self, key: impl Display, value: impl Display) -> &mut Self {
        self.0 += &format!("{key} = {value}\n");
        self
    }

    pub fn set_some(&mut self, key: impl Display, value: Option<impl Display>) -> &mut Self {
        self.set_all(value.map(|value| (key, value)))
    }

    pub fn set_all(
        &mut self,
        entries: impl IntoIterator<Item = (impl Display, impl Display)>,
    ) -> &mut Self {
        entries.into_iter().fold(self, |toml, (key, value)| toml.set(key, value))
    }
}

impl From<Toml> for String {
    fn from(toml: Toml) -> Self {
        toml.0
    }
}

/// The keys of a table, in order, with values that are TOML already.
#[derive(Default)]
pub struct Keys(pub Vec<(&'static str, String)>);

impl Keys {
    pub fn with(self, key: &'static str, value: impl Display) -> Self {
        self.with_some(key, Some(value))
    }

    pub fn with_some(mut self, key: &'static str, value: Option<impl Display>) -> Self {
        self.0.extend(value.map(|value| (key, value.to_string())));
        self
    }

    /// Adds a key unless its value is the default.
    pub fn unless<T: PartialEq, S: Display>(
        self,
        key: &'static str,
        value: T,
        default: T,
        spell: impl FnOnce(T) -> S,
    ) -> Self {
        self.with_some(key, (value != default).then(|| spell(value)))
    }

    /// Adds a number or a boolean unless it is zero or false.
    pub fn nonzero<T: PartialEq + Default + Display>(self, key: &'static str, value: T) -> Self {
        self.unless(key, value, T::default(), |value| value)
    }

    /// An inline table, or just the value of a first key that stands alone.
    pub fn short(mut self) -> String {
        if self.0.len() == 1 { self.0.remove(0).1 } else { inline(self.0) }
    }
}

/// A name that is not `taken` yet, and is from now on.
pub fn distinct(name: &str, taken: &mut BTreeSet<String>) -> String {
    let mut candidates =
        (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") });
    candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default()
}

pub fn quote(text: impl Display) -> String {
    toml::Value::String(text.to_string()).to_string()
}

pub fn key(name: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    match !name.is_empty() && name.chars().all(is_bare) {
        true => name.to_owned(),
        false => format!("\"{}\"", name.chars().map(escape).collect::<String>()),
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn inline(entries: impl IntoIterator<Item = (impl AsRef<str>, impl Display)>) -> String {
    let entries =
        entries.into_iter().map(|(name, value)| format!("{} = {value}", key(name.as_ref())));
    format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
}

pub fn float(value: f32) -> String {
    Component::FLOAT.literal(value.to_bits().into())
}

pub fn floats<const N: usize>(values: [f32; N]) -> String {
    list(values.map(float))
}

/// How a case in `folder`, which need not exist yet, names a file; in quotes.
pub fn path_from(folder: &Path, file: &Path) -> String {
    let (folder, file) = (real(folder), real(file));
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    // With nothing but the root in common, the two are unlikely to move together.
    if !folder.components().take(shared).any(|part| matches!(part, path::Component::Normal(_))) {
        return quote(dunce::simplified(&file).display());
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    match up.chain(down).collect::<Vec<_>>().join("/") {
        path if path.is_empty() || path.starts_with('$') => quote(format!("./{path}")),
        path => quote(path),
    }
}

/// An absolute path without links, as far as it exists, so that `..` leads where it seems to.
fn real(path: &Path) -> PathBuf {
    let path = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let resolve =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone()).components().collect()
}
