//! The machine around the tool: its files, its cache folder and its programs.

mod cache;
mod files;
mod installers;
mod tools;

pub use cache::{cache_folder, cached};
pub use files::{ReadError, decode_text, read_bytes, read_text};
pub use tools::ToolError;
pub(crate) use tools::*;
