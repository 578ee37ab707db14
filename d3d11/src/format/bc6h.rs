//! A plain BC6H encoder, as the `dds` crate only decodes the format.
//!
//! Every block uses mode 11: one line between two 10-bit endpoints, with 4-bit indices.

use super::{Texel, small_float};
use std::array;

const MODE_11: u128 = 0b00011;

/// BC6H interpolates the bit patterns of halves, so colours are handled as those integers.
type Color = [i32; 3];

pub fn encode(texels: &[Texel], width: usize, signed: bool, out: &mut [u8]) {
    let (height, columns) = (texels.len() / width, width.div_ceil(4));
    for (index, block) in out.as_chunks_mut().0.iter_mut().enumerate() {
        let colors = array::from_fn(|at| {
            let x = (index % columns * 4 + at % 4).min(width - 1);
            let y = (index / columns * 4 + at / 4).min(height - 1);
            array::from_fn(|channel| half_pattern(texels[y * width + x][channel], signed))
        });
        *block = encode_block(&colors, signed).to_le_bytes();
    }
}

fn half_pattern(word: u32, signed: bool) -> i32 {
    let value = f32::from_bits(word);
    let magnitude = small_float::encode(value.abs(), 16).min(0x7BFF).cast_signed();
    match value {
        0.0.. => magnitude,
        ..0.0 if signed => -magnitude,
        _ => 0,
    }
}

fn encode_block(colors: &[Color; 16], signed: bool) -> u128 {
    let farthest = |from: Color| {
        *colors.iter().max_by_key(|&&color| dot(from, color, color)).expect("a block has texels")
    };
    // The first index has no top bit, so the line starts at the end nearer to the first texel.
    let end = farthest(colors[0]);
    let start = farthest(end);
    let step = if signed { 62 } else { 31 };
    let endpoints = start.into_iter().chain(end).map(|value| ((value / step) as u32 & 0x3FF, 10));
    let length = dot(start, end, end).max(1);
    let indices = colors.iter().enumerate().map(|(at, &color)| {
        let bits = if at == 0 { 3 } else { 4 };
        let index = (dot(start, end, color) * 15 + length / 2) / length;
        (index.clamp(0, (1 << bits) - 1) as u32, bits)
    });
    let append = |(block, used), (code, bits)| (block | u128::from(code) << used, used + bits);
    endpoints.chain(indices).fold((MODE_11, 5), append).0
}

/// The dot product of `a - origin` and `b - origin`.
fn dot(origin: Color, a: Color, b: Color) -> i64 {
    (0..3).map(|at| i64::from(a[at] - origin[at]) * i64::from(b[at] - origin[at])).sum()
}
