//! Textures from files and generated patterns, and pictures of results.
//!
//! [`read`] takes DDS, KTX2, PNG and EXR files, and [`read_raw`] padded texels without a header.
//! A [`Generator`] fills a texture of any shape and format. Writers return bytes.

#![forbid(unsafe_code)]

mod error;
mod file;
mod pattern;
mod picture;

pub use error::{FileKind, ImageError};
pub use file::{ExrFile, RawLayout, read, read_raw, write_dds, write_exr, write_png};
pub use pattern::{Generator, Pattern};
pub use picture::{Tone, heat_map};
