//! Loads shaders in any supported language, binds them to Direct3D registers and instruments them.
//!
//! A [`Source`] is compiled to DXBC or SPIR-V (`compile`, `spirv`) and bound (`bind`), which gives a
//! [`Shader`] with an [`Interface`] in Direct3D's terms. [`lower`] then makes modules that a Vulkan
//! driver can run (`link`). No step changes what a shader computes.

#![forbid(unsafe_code)]

mod bind;
mod compile;
mod effects;
mod error;
pub mod feeder;
mod host;
pub mod instrument;
mod interface;
mod known;
mod link;
mod members;
pub mod program;
mod shader;
mod source;
mod spirv;

pub use bind::{
    BindError, BindingReason, BindingRow, BindingTable, Leftovers, MEMBER, nearest, suggestion,
};
pub use compile::{NameHints, Outline, changes_meaning, crc_hashes, holds_listing};
pub use effects::{Access, Derivative, Effects, Memory};
pub use error::{Cause, Error};
pub use host::{ReadError, ToolError, cache_folder, cached, decode_text, read_bytes, read_text};
pub use interface::*;
pub use known::Known;
pub use link::{lower, lower_with, moved_inputs};
pub use members::{Block, Formula, Given, Operation, Term, Typed, constants, constants_read};
pub use program::{
    Arrays, Names, Pin, input_lanes, pinned, programs, programs_to_test, programs_with_arrays,
};
pub use shader::Shader;
pub use source::{Binds, Clip, Language, Preset, Source};
pub use spirv::{ValidateError, validate};

use sha2::{Digest, Sha256};

/// Bytes, such as a digest, in lower-case hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The SHA-256 of some bytes, in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}
