//! Why a program could not be lifted.

use crate::OperandKind;
use d3d11::{Format, Register, Stage};
use std::fmt;

pub(super) type Result<T = ()> = std::result::Result<T, Fault>;

/// Why a shader could not be lifted, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LiftError {
    /// What is wrong.
    pub fault: Fault,
    /// The instruction at fault; `None` if a declaration or a signature is.
    pub place: Option<Place>,
}

/// An instruction of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its number.
    pub number: usize,
    /// Its position in the file that was parsed.
    pub byte_offset: Option<usize>,
    /// Its listing.
    pub text: String,
}

impl fmt::Display for LiftError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Place { number, byte_offset, text }) = &self.place {
            write!(f, "instruction {number}")?;
            if let Some(offset) = byte_offset {
                write!(f, " at byte {offset:#x}")?;
            }
            write!(f, " (`{text}`): ")?;
        }
        self.fault.fmt(f)
    }
}

/// What is wrong with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// A register is used without a declaration.
    #[error("{0}{1} is not declared")]
    Undeclared(OperandKind, u32),
    /// An index lies outside what was declared, or what Direct3D allows.
    #[error("index {1} of `{0}` is out of range")]
    OutOfRange(OperandKind, u32),
    /// An operand is of a kind that its instruction, or this stage, does not take.
    #[error("a `{0}` operand of this form cannot stand here")]
    Operand(OperandKind),
    /// An instruction has too many operands or too few.
    #[error("the instruction takes {0} operands")]
    OperandCount(usize),
    /// The list of instructions holds a declaration, or the start of a phase.
    #[error("it is not an instruction")]
    NotExecutable,
    /// An instruction belongs to another stage.
    #[error("the instruction cannot run in a {0} shader")]
    Stage(Stage),
    /// An instruction cannot use a resource as it was declared.
    #[error("the instruction needs {0}")]
    Resource(&'static str),
    /// The view in a slot cannot be read as the shader declares it.
    #[error("the shader cannot load from {0} in the format {1}")]
    Format(Register, Format),
    /// Flow control is not properly nested.
    #[error("{0}")]
    Nesting(&'static str),
    /// A subroutine calls itself.
    #[error("the call is recursive")]
    Recursion,
    /// A declaration that the stage needs is missing, or holds an impossible value.
    #[error("{0} is missing or out of range")]
    Declaration(&'static str),
    /// A program has two of what it can have once.
    #[error("the shader has more than one {0}")]
    Repeated(&'static str),
    /// A signature puts an element where it cannot be.
    #[error("the signature's elements in register {0} overlap, or do not fit the stage")]
    Signature(u32),
    /// Direct3D allows it, but Vulkan has no such thing.
    #[error("Vulkan cannot express {0}")]
    Unsupported(&'static str),
    /// The program is past a limit.
    #[error("the shader has more than {0} {1}")]
    Limit(usize, &'static str),
}

/// A cap on the size of a program, and what it counts.
#[derive(Clone, Copy)]
pub(super) struct Limit(usize, &'static str);

impl Limit {
    pub const TEMPS: Self = Self(4096, "temporary registers");
    pub const INDEXABLE_TEMPS: Self = Self(4096, "elements of indexable temporaries");
    pub const IMMEDIATE_CONSTANTS: Self = Self(4096, "elements in its immediate constant buffer");
    pub const SHARED_BYTES: Self = Self(65536, "bytes of shared memory");
    pub const BINDINGS: Self = Self(1024, "bindings");
    pub const CHOICES: Self = Self(128, "bound slots for one operand to choose from");
    pub const NESTING: Self = Self(256, "levels of flow control");
    pub const CASES: Self = Self(16383, "cases in one switch");
    pub const CALL_DEPTH: Self = Self(32, "levels of calls");
    pub const INLINED: Self = Self(1 << 20, "instructions once its calls are inlined");
    pub const PHASES: Self = Self(256, "instances of hull phases");
    pub const VARIABLES: Self = Self(60_000, "SPIR-V variables");
    pub const IDS: Self = Self(0x3F_FFFF, "SPIR-V results");

    #[inline]
    pub fn check(self, count: usize) -> Result {
        if count > self.0 { Err(Fault::Limit(self.0, self.1)) } else { Ok(()) }
    }
}
