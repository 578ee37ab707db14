//! Typed records: what the bytes of a buffer mean.

mod component;
mod field_type;
mod packing;

pub use component::{Component, Encoding};
pub(crate) use field_type::FieldType;
pub(crate) use packing::{Packer, Packing};

use d3d11::{Bytes, Format};
use std::sync::Arc;

/// The contents of a buffer, with their layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    /// What each record holds.
    pub layout: Arc<Layout>,
    /// The records.
    pub bytes: Bytes,
}

impl Records {
    /// The bytes of each record.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.layout.stride)
    }

    /// How many records there are.
    pub fn count(&self) -> usize {
        self.iter().len()
    }
}

/// The fields of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Bytes from one record to the next; never zero.
    pub stride: usize,
    /// The fields, in the order written.
    pub fields: Vec<Field>,
}

impl Layout {
    /// The field with a name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }
}

/// A named part of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its byte offset within a record.
    pub offset: usize,
    /// Its DXGI format, if it is one vector that has one.
    pub format: Option<Format>,
    /// Its numbers.
    pub components: Vec<Component>,
}

impl Field {
    /// What one of its numbers is called, such as `uv.y`.
    pub fn component_name(&self, index: usize) -> String {
        component_name(&self.name, index, self.components.len())
    }
}

/// The component that a letter of a swizzle stands for.
pub(crate) fn lane(letter: char) -> Option<usize> {
    "xyzw".find(letter).or("rgba".find(letter))
}

/// Splits `name.x` or `name[5]` into the name and the component.
pub(crate) fn split_component(text: &str) -> Option<(&str, usize)> {
    if let Some((name, index)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
        return Some((name, index.parse().ok()?));
    }
    let (name, letter) = text.rsplit_once('.')?;
    Some((name, lane(letter.parse::<char>().ok()?.to_ascii_lowercase())?))
}

/// The inverse of [`split_component`], for something with `count` components.
pub(crate) fn component_name(name: &str, index: usize, count: usize) -> String {
    match count {
        1 => name.to_owned(),
        ..=4 => format!("{name}.{}", &"xyzw"[index..=index]),
        _ => format!("{name}[{index}]"),
    }
}

/// Bytes from two hexadecimal digits each.
pub(crate) fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok())
        .collect()
}
