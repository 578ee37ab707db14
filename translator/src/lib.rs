//! Reads, lists and assembles DXBC, and lifts it to SPIR-V with every constant's bits intact.
//!
//! It covers shader models 4.0 to 5.1, does no I/O and needs no Vulkan driver.
//!
//! ```text
//!  bytes ── Dxbc::parse ──▶ Dxbc ── lift ──▶ SPIR-V
//!    ▲ ◀── Dxbc::to_bytes ───┘│
//!    └──── assemble ── text ◀─┘ Display
//! ```
//!
//! A [`Dxbc`] is plain data: signatures, and a [`Program`] of declarations and instructions. Edit
//! it and write it back, or list it:
//!
//! ```
//! use dxparity_translator::{Dxbc, Operand, assemble};
//!
//! let bytes = assemble(
//!     "ps_5_0
//!      dcl_input_ps linear v0.x
//!      dcl_output o0.x
//!      mul o0.x, v0.x, l(0x38000100)
//!      ret",
//! )?;
//! let mut shader = Dxbc::parse(&bytes)?;
//! let multiply = &mut shader.program.instructions[0];
//! assert_eq!(multiply.to_string(), "mul o0.x, v0.x, l(3.051851e-5)");
//!
//! multiply.operands[2] = Operand::scalar(0.5_f32.to_bits());
//! assert!(Dxbc::parse(&shader.to_bytes())?.to_string().contains("l(0.5)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod assembler;
mod constants;
mod container;
mod decode;
mod encode;
mod error;
pub mod lift;
pub mod limits;
mod listing;
mod opcode;
mod program;
mod scan;

pub use assembler::{
    AssembleError, Assembly, Doubt, Interval, Problem, Warning, assemble, assemble_with_warnings,
};
pub use constants::*;
pub use container::*;
pub use error::*;
pub use lift::{LiftError, LiftOptions, lift};
pub use listing::Literal;
pub use opcode::*;
pub use program::*;
pub use scan::{byte_arrays, find_containers};
