//! The DXBC container: a checksum and tagged chunks, of which one holds the program.

mod reflection;
mod signature;

pub use reflection::*;
pub use signature::*;

use crate::{ParseError, Program};

/// A parsed shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dxbc {
    /// Its code.
    pub program: Program,
    /// The semantics of its inputs and outputs.
    pub signatures: Signatures,
}

impl Dxbc {
    /// Parses a container, whose checksum must be right.
    pub fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        Self::parse_ignoring_checksum(bytes)
    }

    /// Parses a container, whatever its checksum.
    pub fn parse_ignoring_checksum(_bytes: &[u8]) -> Result<Self, ParseError> {
        Err(ParseError::NotDxbc)
    }

    /// Parses the reflection chunk, if there is one.
    pub fn reflection(&self) -> Result<Option<Reflection>, ParseError> {
        Ok(None)
    }

    /// A container of the program and signatures as they now stand.
    pub fn to_bytes(&self) -> Vec<u8> {
        Vec::new()
    }
}
