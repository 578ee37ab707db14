//! Why a file gives no texture.

use d3d11::{FormatError, TextureError};
use std::fmt::Display;

/// A kind of image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
#[allow(missing_docs, reason = "the variants are the formats' names")]
pub enum FileKind {
    Dds,
    Ktx2,
    Png,
    Exr,
}

impl FileKind {
    /// The kind of file that starts with these bytes. Eight of them are enough.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'D', b'D', b'S', b' ', ..] => Some(Self::Dds),
            [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => Some(Self::Ktx2),
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0x76, 0x2F, 0x31, 0x01, ..] => Some(Self::Exr),
            _ => None,
        }
    }

    pub(crate) fn damaged(self, cause: impl Display) -> ImageError {
        ImageError::Damaged(self, cause.to_string())
    }

    pub(crate) fn unsupported(self, what: impl Display) -> ImageError {
        ImageError::Unsupported(self, what.to_string())
    }
}

/// Why a file gives no texture. Messages leave the file's name to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ImageError {
    #[error("not a DDS, KTX2, PNG or EXR file; convert it to one of those")]
    UnknownKind,
    #[error("damaged {0} file: {1}; export it again")]
    Damaged(FileKind, String),
    #[error("{0} files with {1} are not supported; export it another way")]
    Unsupported(FileKind, String),
    #[error(
        "layer {layer}, mip {mip} ends at byte {end}, but there are only {length}; \
         check the size, format, offset and alignments"
    )]
    Short { layer: u32, mip: u32, end: usize, length: usize },
    #[error("{found} offsets were given for {expected} subresources; give one for each")]
    Offsets { expected: usize, found: usize },
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Texture(#[from] TextureError),
}
