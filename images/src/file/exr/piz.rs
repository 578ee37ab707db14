//! PIZ compression, which the `exr` crate decodes several times slower for 32-bit samples.
//!
//! A chunk's 16-bit words are numbered by rank, put through a Haar wavelet for each channel, and
//! Huffman coded. This undoes the three steps.

use super::huffman;
use exr::{math::Vec2, meta::attribute::ChannelDescription};

/// What is wrong with a chunk.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Damage {
    #[error("a PIZ chunk ends too soon")]
    Short,
    #[error("a PIZ chunk has an invalid table")]
    Table,
    #[error("a PIZ chunk holds more or fewer samples than its pixels")]
    Words,
}

/// The lines of a chunk, each with every channel's samples in turn.
pub fn decode(
    mut bytes: &[u8],
    channels: &[ChannelDescription],
    Vec2(width, height): Vec2<usize>,
) -> Result<Vec<u8>, Damage> {
    let (by_rank, ranks) = ranked_words(&mut bytes)?;
    let length = u32::from_le_bytes(take(&mut bytes)?) as usize;
    let sizes = channels.iter().map(|channel| channel.sample_type.bytes_per_sample() / 2);
    let line = width * sizes.clone().sum::<usize>();
    let mut words = huffman::decode(bytes.get(..length).ok_or(Damage::Short)?, line * height)?;

    let (mut lines, mut start) = (vec![0; 2 * words.len()], 0);
    for size in sizes {
        let plane = &mut words[start * height..][..size * width * height];
        match (size, ranks <= 1 << 14) {
            (1, true) => undo_wavelet::<1>(plane, width, undo_14_bits),
            (1, false) => undo_wavelet::<1>(plane, width, undo_16_bits),
            (_, true) => undo_wavelet::<2>(plane, width, undo_14_bits),
            (_, false) => undo_wavelet::<2>(plane, width, undo_16_bits),
        }
        for (line, row) in lines.as_chunks_mut().0.chunks_mut(line).zip(plane.chunks(size * width))
        {
            for (word, &rank) in line[start..].iter_mut().zip(row) {
                *word = by_rank[usize::from(rank)].to_le_bytes();
            }
        }
        start += size * width;
    }
    Ok(lines)
}

/// Removes the next bytes.
pub fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Damage> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(Damage::Short)?;
    *bytes = rest;
    Ok(*taken)
}

/// The words that a bitmap marks, in order and padded with zeros, and their count. 0 is always first.
fn ranked_words(bytes: &mut &[u8]) -> Result<([u16; 1 << 16], usize), Damage> {
    let first = u16::from_le_bytes(take(bytes)?);
    let last = u16::from_le_bytes(take(bytes)?);
    if last > u16::MAX / 8 {
        return Err(Damage::Table);
    }
    let (mut words, mut count) = ([0; 1 << 16], 1);
    for place in first..=last {
        let [marks] = take(bytes)?;
        for word in (0..8).filter(|bit| marks >> bit & 1 == 1).map(|bit| 8 * place + bit) {
            words[count] = word;
            count += usize::from(word > 0);
        }
    }
    Ok((words, count))
}

/// Works from the coarsest level to the finest, on samples of `N` words that are each on their own.
fn undo_wavelet<const N: usize>(
    plane: &mut [u16],
    width: usize,
    undo: impl Fn(u16, u16) -> [u16; 2],
) {
    let samples = plane.as_chunks_mut::<N>().0;
    let pair = |a: &mut [u16; N], b: &mut [u16; N]| {
        a.iter_mut().zip(b).for_each(|(a, b)| [*a, *b] = undo(*a, *b));
    };
    for level in (0..width.min(samples.len() / width).ilog2()).rev() {
        // A constant step lets the finest level, which is three quarters of the work, vectorise.
        match level {
            0 => undo_level(samples, width, 1, pair),
            _ => undo_level(samples, width, 1 << level, pair),
        }
    }
}

/// Pairs the samples that are `step` apart: down, then across. Each stands for a whole square of that size.
#[inline(always)]
fn undo_level<T>(samples: &mut [T], width: usize, step: usize, pair: impl Fn(&mut T, &mut T)) {
    for band in samples.chunks_exact_mut(2 * step * width) {
        let (top, bottom) = band.split_at_mut(step * width);
        let columns = top[..width].chunks_exact_mut(step).zip(bottom.chunks_exact_mut(step));
        columns.for_each(|(top, bottom)| pair(&mut top[0], &mut bottom[0]));
    }
    for band in samples.chunks_exact_mut(step * width) {
        for span in band[..width].chunks_exact_mut(2 * step) {
            let (left, right) = span.split_at_mut(step);
            pair(&mut left[0], &mut right[0]);
        }
    }
}

/// Two words from their mean and difference, as signed numbers.
fn undo_14_bits(mean: u16, difference: u16) -> [u16; 2] {
    let second = mean.wrapping_sub((difference.cast_signed() >> 1).cast_unsigned());
    let first = second.wrapping_add(difference);
    [first, second]
}

/// The same modulo 2¹⁶, for ranks whose differences would not fit.
fn undo_16_bits(mean: u16, difference: u16) -> [u16; 2] {
    let second = mean.wrapping_sub(difference >> 1);
    [second.wrapping_add(difference) ^ 0x8000, second]
}
