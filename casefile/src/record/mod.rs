//! Typed records: what the bytes of a buffer mean.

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

/// One number of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// Its first bit, counted from the start of the record.
    pub first_bit: usize,
    /// How many bits it has.
    pub bits: u32,
    /// What they mean.
    pub encoding: Encoding,
}

/// What the bits of a component mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are DXGI's suffixes")]
pub enum Encoding {
    Float,
    Unorm,
    Snorm,
    Uint,
    Sint,
}

#[allow(unused)]
impl Component {
    /// Its bits in a record.
    pub fn get(self, record: &[u8]) -> u64 {
        todo!()
    }
    /// Writes its bits into a record.
    pub fn set(self, record: &mut [u8], bits: u64) {
        todo!()
    }
    /// The number that some bits stand for.
    pub fn decode(self, bits: u64) -> f64 {
        todo!()
    }
    /// The bits nearest to a number, or `None` if the format cannot hold it.
    pub fn encode(self, value: f64) -> Option<u64> {
        todo!()
    }
    /// The number that it holds in a record.
    pub fn read(self, record: &[u8]) -> f64 {
        self.decode(self.get(record))
    }
}

/// A formula of a record's fields that is true or false.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The formula as written.
    pub text: String,
}

#[allow(unused)]
impl Condition {
    /// Whether it is true of a record.
    pub fn holds(&self, record: &[u8]) -> crate::Result<bool> {
        todo!()
    }
}
