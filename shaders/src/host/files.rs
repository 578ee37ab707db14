//! Reads users' files.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

/// The largest text or shader file that is read.
const MAX_BYTES: u64 = 256 << 20;

/// Why a file was not read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The system refused.
    #[error("cannot read {0}: {1}")]
    Io(PathBuf, io::Error),
    /// It is past the limit.
    #[error("{0} is larger than the limit of {limit} MiB", limit = MAX_BYTES >> 20)]
    TooLarge(PathBuf),
}

/// A whole file of at most 256 MiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let failed = |error| ReadError::Io(path.to_owned(), error);
    let file = File::open(path).map_err(failed)?;
    let length = file.metadata().map_err(failed)?.len();
    let mut bytes = Vec::with_capacity(if length > MAX_BYTES { 0 } else { length as usize });
    // A pipe or a device states no length, so the limit holds while reading too.
    if length > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > MAX_BYTES
    {
        return Err(ReadError::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

/// A whole text file, decoded by [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    read_bytes(path).map(|bytes| decode_text(&bytes))
}

/// UTF-8, or whatever a byte-order mark announces, with `\n` for line ends. Bytes of another code
/// page, which comments often hold, become U+FFFD. The NUL with which 3Dmigoto ends a file is dropped.
pub fn decode_text(bytes: &[u8]) -> String {
    let mut text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    let tail = text.split_off(text.trim_end_matches(['\0', '\n', ' ']).len());
    text + &tail.replace('\0', "")
}
