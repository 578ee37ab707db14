//! The DXBC container: a checksum and tagged chunks, of which one holds the program.

mod checksum;
mod chunk;
mod features;
mod reflection;
mod signature;

pub use chunk::{Chunk, chunks};
pub use reflection::*;
pub use signature::*;

use crate::{ParseError, Program, decode, encode};
pub(crate) use chunk::{Container, MAGIC};
use std::sync::Arc;

/// A parsed shader. Its `Display` is its listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dxbc {
    /// Its code.
    pub program: Program,
    /// The semantics of its inputs and outputs.
    pub signatures: Signatures,
    /// The container that it was parsed from, for the chunks that are read only on request.
    source: Option<Arc<[u8]>>,
}

impl Dxbc {
    /// A shader with no reflection.
    pub fn new(program: Program, signatures: Signatures) -> Self {
        Self { program, signatures, source: None }
    }

    /// Parses a container, whose checksum must be right.
    pub fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        let container = Container::new(bytes)?;
        match Self::read(container) {
            Err(ParseError::Dxil) => Err(ParseError::Dxil),
            _ if !container.checksum_matches() => Err(ParseError::Checksum),
            parsed => parsed,
        }
    }

    /// Parses a container, whatever its checksum.
    pub fn parse_ignoring_checksum(bytes: &[u8]) -> Result<Self, ParseError> {
        Self::read(Container::new(bytes)?)
    }

    fn read(container: Container) -> Result<Self, ParseError> {
        let mut code = None;
        for chunk in container.chunks() {
            let chunk = chunk?;
            if &chunk.tag == b"DXIL" {
                return Err(ParseError::Dxil);
            }
            code = code.or(chunk.is_program().then_some(chunk));
        }
        let program = decode::program(code.ok_or(ParseError::NoProgram)?)?;
        let mut signatures = Signatures::default();
        for chunk in container.chunks() {
            signatures.read(chunk?, program.stage)?;
        }
        Ok(Self { program, signatures, source: Some(container.bytes.into()) })
    }

    fn container(&self) -> Option<Container<'_>> {
        Container::new(self.source.as_ref()?).ok()
    }

    /// The chunks of the container that it was parsed from.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        chunks(self.source.as_deref().unwrap_or_default())
    }

    /// Whether the container that it was parsed from has the right checksum.
    pub fn checksum_matches(&self) -> bool {
        self.container().is_none_or(Container::checksum_matches)
    }

    /// The byte at which an instruction starts in the container that it was parsed from.
    pub fn instruction_offset(&self, number: usize) -> Option<usize> {
        decode::instruction_offset(self.chunks().find(|chunk| chunk.is_program())?, number)
    }

    /// Parses the reflection chunk, if there is one.
    pub fn reflection(&self) -> Result<Option<Reflection>, ParseError> {
        self.chunks().find(|chunk| &chunk.tag == b"RDEF").map(reflection::parse).transpose()
    }

    /// A container of the program and signatures as they now stand. Reflection and class linkage
    /// are carried over; statistics and debug information, which edits would falsify, are not.
    pub fn to_bytes(&self) -> Vec<u8> {
        let carried = |tag: &[u8; 4]| {
            let chunk = self.chunks().find(|chunk| &chunk.tag == tag);
            chunk.map(|chunk| (chunk.tag, chunk.payload.to_vec()))
        };
        let code = encode::program(&self.program).into_iter().flat_map(u32::to_le_bytes).collect();
        let required = features::required(&self.program);
        let is_extended = self.program.model.major >= 5 || required != 0;
        let features = (required != 0).then(|| (*b"SFI0", required.to_le_bytes().to_vec()));

        let mut chunks = Vec::from_iter(carried(b"RDEF"));
        chunks.extend(self.signatures.chunks(&self.program));
        chunks.extend(carried(b"IFCE"));
        chunks.push((if is_extended { *b"SHEX" } else { *b"SHDR" }, code));
        chunks.extend(carried(b"SFI0").or(features));
        chunk::write(&chunks)
    }
}
