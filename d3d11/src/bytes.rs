//! Shared, immutable bytes.

use std::{fmt, ops::Deref, sync::Arc};

/// Immutable bytes that are cheap to clone and can always be read as 32-bit words.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bytes {
    words: Arc<Vec<u32>>,
    len: usize,
}

impl Bytes {
    /// `len` bytes, zeroed and then written in place by `fill`.
    pub fn build(len: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        let mut words = vec![0; len.div_ceil(4)];
        fill(&mut bytemuck::cast_slice_mut(&mut words)[..len]);
        Self { words: Arc::new(words), len }
    }

    /// The bytes as words, the last one padded with zeros.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The same for all clones, and unique while any of them lives: a key for caching uploads.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.words).addr()
    }

    /// Whether another clone lives.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.words) > 1
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl From<Vec<u32>> for Bytes {
    fn from(words: Vec<u32>) -> Self {
        Self { len: words.len() * 4, words: Arc::new(words) }
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        match bytemuck::try_cast_slice(bytes) {
            Ok(words) => words.to_vec().into(),
            Err(_) => Self::build(bytes.len(), |to| to.copy_from_slice(bytes)),
        }
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Bytes({})", self.len)
    }
}
