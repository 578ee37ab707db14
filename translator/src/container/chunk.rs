//! The container's header and its table of chunks, and checked reads within a chunk.

use super::checksum::checksum;
use crate::{Fault, Named, ParseError, Place, limits};
use std::{iter::StepBy, ops::Range};

pub const MAGIC: &[u8; 4] = b"DXBC";
const CHECKSUM: Range<usize> = 4..20;
const HEADER_BYTES: usize = 32;

/// A tagged part of a container.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Its four-letter tag.
    pub tag: [u8; 4],
    /// Where its payload starts in the container.
    pub offset: usize,
    /// Its contents.
    pub payload: &'a [u8],
}

impl Chunk<'_> {
    /// Whether it holds the token stream.
    pub fn is_program(self) -> bool {
        matches!(&self.tag, b"SHDR" | b"SHEX")
    }

    pub(crate) fn fault(self, at: usize, fault: Fault) -> ParseError {
        fault.at(self.offset + at, Place::Chunk(self.tag))
    }

    pub(crate) fn words<const N: usize>(self, at: usize) -> Result<[u32; N], ParseError> {
        words(self.payload, at).ok_or_else(|| self.fault(at.min(self.payload.len()), Fault::Short))
    }

    pub(super) fn word(self, at: usize) -> Result<u32, ParseError> {
        self.words(at).map(|[word]| word)
    }

    pub(super) fn named<T: Named>(self, at: usize, what: &'static str) -> Result<T, ParseError> {
        let value = self.word(at)?;
        T::from_number(value).ok_or_else(|| self.fault(at, Fault::Invalid { what, value }))
    }

    /// The string whose offset is stored at `at`.
    pub(super) fn name(self, at: usize) -> Result<String, ParseError> {
        let rest = self.payload.get(self.word(at)? as usize..).unwrap_or_default();
        let limit = limits::NAME_BYTES;
        match rest.iter().take(limit + 1).position(|&byte| byte == 0).map(|end| &rest[..end]) {
            Some(name) => Ok(str::from_utf8(name)
                .map_or_else(|_| String::from_utf8_lossy(name).into(), String::from)),
            None if rest.len() > limit => {
                Err(self.fault(at, Fault::TooMany { what: "bytes in a name", limit }))
            }
            None => Err(self.fault(at, Fault::OutOfBounds)),
        }
    }

    /// The offset of each record of a table whose count and offset are stored at `at`.
    pub(super) fn records(
        self,
        at: usize,
        size: usize,
    ) -> Result<StepBy<Range<usize>>, ParseError> {
        let [count, start] = self.words(at)?;
        Ok(self.span(at, start, u64::from(count) * size as u64)?.step_by(size))
    }

    /// `len` bytes from `start`, as a field at `at` claims them.
    pub(super) fn span(self, at: usize, start: u32, len: u64) -> Result<Range<usize>, ParseError> {
        match u64::from(start) + len {
            _ if len == 0 => Ok(0..0),
            end if end <= self.payload.len() as u64 => Ok(start as usize..end as usize),
            _ => Err(self.fault(at, Fault::OutOfBounds)),
        }
    }
}

fn words<const N: usize>(bytes: &[u8], at: usize) -> Option<[u32; N]> {
    let (words, _) = bytes.get(at..)?.as_chunks();
    Some(words.first_chunk()?.map(u32::from_le_bytes))
}

/// A container whose header is sound, without any bytes that follow it.
#[derive(Clone, Copy)]
pub struct Container<'a> {
    pub bytes: &'a [u8],
    chunk_count: usize,
}

impl<'a> Container<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, ParseError> {
        let truncated = |needed| ParseError::Truncated { needed, actual: bytes.len() };
        match *bytes {
            [0..=4 | 0xFF, major @ 1..=3, 0xFE | 0xFF, 0xFF, ..] => {
                return Err(ParseError::Direct3d9 { major });
            }
            [b'B', b'C', 0xC0, 0xDE, ..] => return Err(ParseError::Dxil),
            _ if !bytes.starts_with(MAGIC) => return Err(ParseError::NotDxbc),
            _ => {}
        }
        let [version, size, count] = words(bytes, CHECKSUM.end).ok_or(truncated(HEADER_BYTES))?;
        let (chunk_count, limit) = (count as usize, limits::CHUNKS);
        let (offset, fault) = if version != 1 {
            (20, Fault::Invalid { what: "container version", value: version })
        } else if chunk_count > limit {
            (28, Fault::TooMany { what: "chunks", limit })
        } else if (size as usize) < HEADER_BYTES + 4 * chunk_count {
            (24, Fault::Invalid { what: "container size", value: size })
        } else {
            let bytes = bytes.get(..size as usize).ok_or(truncated(size as usize))?;
            return Ok(Self { bytes, chunk_count });
        };
        Err(fault.at(offset, Place::Header))
    }

    pub fn checksum_matches(self) -> bool {
        self.bytes[CHECKSUM] == checksum(&self.bytes[CHECKSUM.end..])
    }

    pub fn chunks(self) -> impl Iterator<Item = Result<Chunk<'a>, ParseError>> {
        (0..self.chunk_count).map(move |number| {
            let entry = HEADER_BYTES + 4 * number;
            self.chunk(entry).ok_or_else(|| Fault::OutOfBounds.at(entry, Place::Header))
        })
    }

    fn chunk(self, entry: usize) -> Option<Chunk<'a>> {
        let [start] = words(self.bytes, entry)?;
        let [tag, size] = words(self.bytes, start as usize)?;
        let offset = start as usize + 8;
        let payload = self.bytes[offset..].get(..size as usize)?;
        Some(Chunk { tag: tag.to_le_bytes(), offset, payload })
    }
}

/// The chunks of a container, without decoding any. What is no container has none.
pub fn chunks(bytes: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    Container::new(bytes).into_iter().flat_map(Container::chunks).flatten()
}

/// A container of these tags and payloads, with a right checksum.
pub(super) fn write(chunks: &[([u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = vec![0; HEADER_BYTES + 4 * chunks.len()];
    let mut header = vec![1, 0, chunks.len() as u32];
    for (tag, payload) in chunks {
        header.push(bytes.len() as u32);
        bytes.extend(tag);
        bytes.extend((payload.len() as u32).to_le_bytes());
        bytes.extend(payload);
    }
    header[1] = bytes.len() as u32;
    let header: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    bytes[..4].copy_from_slice(MAGIC);
    bytes[CHECKSUM.end..][..header.len()].copy_from_slice(&header);
    let sum = checksum(&bytes[CHECKSUM.end..]);
    bytes[CHECKSUM].copy_from_slice(&sum);
    bytes
}
