//! Enum values, however Direct3D, a wrapper of it or this manual spells them.

use super::{Key, Node, Text};
use crate::Result;
use schemars::{Schema, SchemaGenerator, json_schema};
use std::fmt::Display;

/// A type whose values are written as words.
pub trait Vocabulary: Sized {
    /// What messages call one.
    const KIND: &str;
    /// What stands between `D3D11_` and the word in Direct3D's name.
    const PREFIX: &str = "";

    fn words() -> Vec<(String, Self)>;
}

/// Each variant under the name that it prints as.
pub fn variants<T: Copy + Display + strum::VariantArray>() -> Vec<(String, T)> {
    T::VARIANTS.iter().map(|&variant| (variant.to_string(), variant)).collect()
}

/// The word that a value is written as.
pub fn word_for<T: Vocabulary + PartialEq>(value: T) -> Option<String> {
    T::words().into_iter().find(|(_, own)| *own == value).map(|(word, _)| word)
}

/// The value that a word stands for.
pub fn meaning<T: Vocabulary>(text: &str) -> Option<T> {
    let text = plain(text);
    let prefixed = ["d3d11", "d3d10", "d3d12", "d3d"].iter().find_map(|api| text.strip_prefix(api));
    let word = prefixed.and_then(|rest| rest.strip_prefix(T::PREFIX)).unwrap_or(&text);
    T::words().into_iter().find(|(own, _)| plain(own) == word).map(|(_, value)| value)
}

fn plain(text: &str) -> String {
    let letters: String = text.chars().filter(|letter| !"_- ".contains(*letter)).collect();
    let short =
        [("inverse", "inv"), ("source", "src"), ("destination", "dest"), ("reverse", "rev")];
    short.iter().fold(letters.to_lowercase(), |text, (long, short)| text.replace(long, short))
}

impl<T: Vocabulary> Key for T {
    fn read(node: &Node) -> Result<Self> {
        let text = Text::read(node)?;
        meaning(&text).ok_or_else(|| text.unknown(T::KIND, T::words().into_iter().map(|it| it.0)))
    }

    // Examples rather than an enum, since other spellings are valid too.
    fn schema(_: &mut SchemaGenerator) -> Schema {
        let words: Vec<_> = T::words().into_iter().map(|(word, _)| word).collect();
        json_schema!({ "type": "string", "examples": words })
    }
}
