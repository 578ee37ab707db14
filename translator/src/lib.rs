//! Reads, lists and assembles DXBC, and lifts it to SPIR-V with every constant's bits intact.

#![forbid(unsafe_code)]

mod container;
mod error;
pub mod lift;
mod opcode;
mod program;

pub use container::*;
pub use error::*;
pub use lift::{LiftError, LiftOptions, lift};
pub use opcode::*;
pub use program::*;
