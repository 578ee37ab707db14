//! A picture as the page carries it: exact texels and masks.

use base64::{Engine, engine::general_purpose::STANDARD};
use images::Tone;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use verify::judge::Compared;

/// A larger picture is cut to this many pixels a side, around its worst one.
const LONGEST_SIDE: u32 = 1024;

/// Both sides of one output, or a window on them.
#[derive(Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    pub is_vertex: bool,
    pub differs: bool,
    pub scalar: String,
    pub exposure: f32,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub worst: Option<[u32; 2]>,
    /// Base64 of zlib of [`planes`].
    pub data: String,
}

impl Picture {
    pub fn new(compared: &Compared, tone: Tone) -> Self {
        let (plane, finding) = (&compared.original, &compared.finding);
        let worst = finding.statistics.max_over_tolerance().or(finding.statistics.max());
        let worst = worst.map(|sample| [sample.x, sample.y]);
        let [columns, rows] = [(0, plane.width), (1, plane.height())].map(|(axis, size)| {
            let (middle, length) = (worst.map_or(size / 2, |at| at[axis]), size.min(LONGEST_SIDE));
            let start = middle.saturating_sub(length / 2).min(size - length);
            start..start + length
        });
        let planes = planes(compared, &columns, &rows);
        Self {
            name: finding.name.clone(),
            is_vertex: finding.vertex,
            differs: !finding.statistics.is_within_tolerance(),
            scalar: plane.scalar.to_string(),
            exposure: tone.exposure,
            data: STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&planes, 1)),
            columns,
            rows,
            worst,
        }
    }
}

/// 34 planes of a byte for each pixel, which `viewer.js` unpacks. Like bytes lie together, so they
/// compress well.
///
/// | Planes | Contents |
/// |---|---|
/// | 0-15 | The original's words less those of the pixel before, little-endian |
/// | 16-31 | The port's words, XOR the original's |
/// | 32 | A bit for each channel over tolerance; above them, one for each that is excluded |
/// | 33 | A bit for each channel that is unstable; above them, one for each side that changed the pixel |
fn planes(compared: &Compared, columns: &Range<u32>, rows: &Range<u32>) -> Vec<u8> {
    const PLANES: usize = 34;
    let comparison = compared.comparison();
    let mut unstable = vec![0; comparison.original.len()];
    compared.set_apart.iter().for_each(|&(pixel, channel)| unstable[pixel] |= 1 << channel);
    let mut previous = [0; 4];
    let mut record = |pixel: usize| {
        let (original, port) = (comparison.original[pixel], comparison.port[pixel]);
        let step = [0, 1, 2, 3].map(|at| original[at].wrapping_sub(previous[at]).to_le_bytes());
        let change = [0, 1, 2, 3].map(|at| (original[at] ^ port[at]).to_le_bytes());
        previous = original;
        let over = bits([0, 1, 2, 3].map(|channel| !comparison.allows(pixel, channel)));
        let excluded = bits([0, 1, 2, 3].map(|channel| comparison.is_excluded(pixel, channel)));
        let masks = [over | excluded << 4, unstable[pixel] | bits(comparison.changed(pixel)) << 4];
        let mut record = [0; PLANES];
        record[..16].copy_from_slice(step.as_flattened());
        record[16..32].copy_from_slice(change.as_flattened());
        record[32..].copy_from_slice(&masks);
        record
    };
    let area = rows.len() * columns.len();
    let mut planes = vec![0; PLANES * area];
    for (row, y) in rows.clone().enumerate() {
        let start = y as usize * comparison.width as usize;
        let records: Vec<_> = columns.clone().map(|x| record(start + x as usize)).collect();
        for plane in 0..PLANES {
            let bytes = &mut planes[plane * area + row * records.len()..];
            bytes.iter_mut().zip(&records).for_each(|(byte, record)| *byte = record[plane]);
        }
    }
    planes
}

fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag))
}
