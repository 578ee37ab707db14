//! Running totals that vectors can add to.

use super::{LANES, PIXELS};
use crate::{Comparison, Sample};
use std::{cmp::Reverse, ops::Range};

/// Three counts of up to 1023 in one word.
#[derive(Clone, Copy, Default)]
pub struct Counts(u32);

impl Counts {
    #[inline(always)]
    pub fn add(&mut self, [a, b, c]: [bool; 3]) {
        self.0 += u32::from(a) | u32::from(b) << 10 | u32::from(c) << 20;
    }

    #[inline(always)]
    pub fn total(all: impl Iterator<Item = Self> + Clone) -> [u64; 3] {
        [0, 10, 20].map(|shift| all.clone().map(|it| it.0 >> shift & 1023).sum::<u32>().into())
    }
}

/// For each pixel of a block, how often it had a flag in colour, in alpha, and in either.
pub type PixelCounts = [Counts; PIXELS];

#[inline(always)]
pub fn count_pixels(counts: &mut PixelCounts, flags: &[u8]) {
    for (counts, &flags) in counts.iter_mut().zip(flags.as_chunks().0) {
        let flags = u32::from_le_bytes(flags);
        counts.add([flags << 8 != 0, flags >> 24 != 0, flags != 0]);
    }
}

/// The greatest value so far in each lane, and the first pixel of the block that first had it.
pub struct Peaks {
    /// The bits of floats, which sort as integers since none is negative or NaN.
    values: [u32; LANES],
    starts: [u32; LANES],
}

impl Peaks {
    pub const ZERO: Self = Self { values: [0; LANES], starts: [0; LANES] };

    #[inline(always)]
    pub fn raise(&mut self, lane: usize, value: u32, start: usize) {
        // Blocks come in order, so the latest start is the greatest.
        let is_new = value > self.values[lane];
        self.starts[lane] = self.starts[lane].max(if is_new { start as u32 } else { 0 });
        self.values[lane] = self.values[lane].max(value);
    }

    /// The first sample of some channels that has their greatest value, and that `counts`.
    pub fn first(
        &self,
        comparison: &Comparison,
        channels: Range<usize>,
        counts: impl Fn(usize, usize) -> bool,
    ) -> Option<Sample> {
        let lanes = (0..LANES).filter(|lane| channels.contains(&(lane % 4)));
        let peaks = lanes.map(|lane| (Reverse(self.values[lane]), self.starts[lane] as usize));
        let (Reverse(value), start) = peaks.min().filter(|peak| peak.0.0 > 0)?;
        let mut samples = (start..).flat_map(|pixel| channels.clone().map(move |at| (pixel, at)));
        let (pixel, channel) = samples.find(|&(pixel, channel)| {
            comparison.deviation(pixel, channel).absolute.to_bits() == value
                && counts(pixel, channel)
        })?;
        Some(comparison.sample(pixel, channel))
    }
}
