//! Texels without a header, padded as games and GPU readbacks pad them.

use crate::ImageError;
use d3d11::{Bytes, Subresource, Texture, TextureDesc};

/// Where the subresources lie in a file. The default is no padding at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RawLayout {
    /// Where the texture starts. Alignments and `offsets` count from here.
    pub offset: usize,
    /// Each row of texels or blocks takes a multiple of this many bytes; 0 is as 1.
    pub row_alignment: usize,
    /// Each subresource starts at a multiple of this many bytes; 0 is as 1.
    pub mip_alignment: usize,
    /// The start of each subresource in Direct3D's order, in place of `mip_alignment`.
    pub offsets: Option<Vec<usize>>,
}

/// A subresource's rows in the file.
struct Rows {
    part: Subresource,
    start: usize,
    length: usize,
    pitch: usize,
}

/// The texture that `bytes` hold in this layout. The last row needs no padding.
pub fn read_raw(
    bytes: &[u8],
    desc: TextureDesc,
    layout: &RawLayout,
) -> Result<Texture, ImageError> {
    desc.validate()?;
    let expected = desc.layers as usize * desc.mips as usize;
    if let Some(found) = layout.offsets.as_ref().map(Vec::len).filter(|&found| found != expected) {
        return Err(ImageError::Offsets { expected, found });
    }
    let mut next = 0;
    let mut places = Vec::new();
    for (index, part) in desc.subresources().enumerate() {
        let length = desc.format.row_bytes(part.size[0] * desc.samples);
        let (count, pitch) = (part.bytes.len() / length, align(length, layout.row_alignment));
        let stated = layout.offsets.as_ref().map(|offsets| offsets[index]);
        let start = stated.unwrap_or(align(next, layout.mip_alignment));
        next = start.saturating_add(pitch.saturating_mul(count));
        let start = start.saturating_add(layout.offset);
        let end = start.saturating_add(pitch.saturating_mul(count - 1)).saturating_add(length);
        if end > bytes.len() {
            let Subresource { layer, mip, .. } = part;
            return Err(ImageError::Short { layer, mip, end, length: bytes.len() });
        }
        places.push(Rows { part, start, length, pitch });
    }
    let bytes = Bytes::build(desc.byte_len(), |tight| {
        for Rows { part, start, length, pitch } in places {
            let rows = tight[part.bytes].chunks_mut(length).zip(bytes[start..].chunks(pitch));
            rows.for_each(|(to, from)| to.copy_from_slice(&from[..length]));
        }
    });
    Ok(Texture { desc, bytes })
}

fn align(bytes: usize, alignment: usize) -> usize {
    bytes.checked_next_multiple_of(alignment.max(1)).unwrap_or(usize::MAX)
}
