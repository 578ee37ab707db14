//! Loads shaders in any supported language, binds them to Direct3D registers and instruments them.

#![forbid(unsafe_code)]

mod bind;
mod error;
mod host;
pub mod instrument;
mod interface;
mod shader;
mod source;

pub use bind::{BindingReason, BindingRow, BindingTable, Leftovers};
pub use error::Error;
pub use host::{ReadError, cache_folder, cached, decode_text, read_bytes, read_text};
pub use interface::*;
pub use shader::{Shader, lower, validate};
pub use source::{Binds, Clip, Language, Source};

/// Bytes, such as a digest, in lower-case hexadecimal.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
