//! Why bytes could not be read as a shader.

use crate::{Opcode, OperandKind, limits};
use std::fmt;

/// Why bytes could not be read as a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message covers its fields")]
pub enum ParseError {
    #[error(
        "not a DXBC shader: no container was found in it; give the compiled shader, and unpack \
         it first if it is compressed"
    )]
    NotDxbc,
    #[error(
        "this is DXIL (shader model 6), not Direct3D 11 bytecode; take the shader from the \
         game's Direct3D 11 renderer, or compile its source with fxc for model 5"
    )]
    Dxil,
    #[error(
        "this is Direct3D 9 bytecode (shader model {major}), and only models 4.0 to 5.1 are \
         read; take the shader from a Direct3D 11 renderer, or compile its source with fxc for \
         model 4 or 5"
    )]
    Direct3d9 { major: u8 },
    #[error(
        "the container is truncated: it needs {needed} bytes and ends at byte {actual}; extract \
         or copy it again"
    )]
    Truncated { needed: usize, actual: usize },
    #[error(
        "the checksum at byte 4 does not match the contents, so the file was damaged or edited; \
         extract it again, or pass --ignore-checksum if the edit was meant"
    )]
    Checksum,
    #[error(
        "the container holds no program (no SHDR or SHEX chunk); it may be an effect, a library \
         or a signature, so extract the shader itself"
    )]
    NoProgram,
    #[error("at byte {offset}, in {place}: {fault}")]
    Malformed { offset: usize, place: Place, fault: Fault },
}

/// The part of a container that is malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The header or the table of chunks.
    Header,
    /// The chunk with this tag.
    Chunk([u8; 4]),
    /// A declaration.
    Declaration(Opcode),
    /// The instruction of this number, with its opcode if that is known.
    Instruction(usize, Option<Opcode>),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Header => f.write_str("the container's header"),
            Self::Chunk(tag) => write!(f, "the {} chunk", tag.escape_ascii()),
            Self::Declaration(opcode) => write!(f, "the declaration {opcode}"),
            Self::Instruction(number, None) => write!(f, "instruction {number}"),
            Self::Instruction(number, Some(opcode)) => write!(f, "instruction {number} ({opcode})"),
        }
    }
}

/// What is wrong at a [`Place`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message covers its fields")]
pub enum Fault {
    #[error("it ends before its contents do")]
    Short,
    #[error("an offset or a length points past the end")]
    OutOfBounds,
    #[error("{value} is not a valid {what}")]
    Invalid { what: &'static str, value: u32 },
    #[error("it has more than {limit} {what}")]
    TooMany { what: &'static str, limit: usize },
    #[error("operand {position} cannot be `{kind}`")]
    WrongOperand { position: usize, kind: OperandKind },
    #[error("indices are nested more than {} deep", limits::INDEX_DEPTH)]
    DeepIndex,
    #[error("only a hull shader has phases")]
    PhaseOutsideHull,
}

impl Fault {
    pub(crate) fn at(self, offset: usize, place: Place) -> ParseError {
        ParseError::Malformed { offset, place, fault: self }
    }
}
