//! The statistics of one thread's share of the pixels.
//!
//! Pixels are taken a block at a time. Every running total is an array, whose elements are added up
//! only at the end. So each loop works element by element, which compilers vectorise, and sums come
//! out the same on every processor.

mod loops;
mod totals;

use crate::{
    Background, Bin, ChannelStatistics, Comparison, Sides, Statistics,
    tolerance::{Limits, is_same},
};
use d3d11::Scalar;
use loops::{count_changed, count_exponents, is_plainly_identical, measure};
use std::{array, ops::Range};
use totals::{Counts, Peaks, PixelCounts};

pub use loops::{MASK_PIXELS, further_apart};

const PIXELS: usize = 64;
const SAMPLES: usize = 4 * PIXELS;
/// Totals are kept for this many samples side by side. Fewer would be unrolled, not vectorised.
const LANES: usize = SAMPLES / 4;

/// The most pixels that [`statistics`] takes, so that no [`Counts`] overflow.
pub const MOST_PIXELS: usize = 1000 * PIXELS;

pub fn statistics(comparison: &Comparison, pixels: Range<usize>) -> Statistics {
    let mut tally = Tally::new(comparison);
    tally.add(pixels.clone());
    tally.finish(pixels)
}

/// Running totals. Those in lanes cover finite deviations only.
#[repr(C, align(64))]
struct Tally<'a> {
    absolute: [f32; SAMPLES],
    relative: [f32; SAMPLES],
    allowed_ulps: [u32; SAMPLES],
    sums: [f64; LANES],
    squares: [f64; LANES],
    max_ulps: [u32; LANES],
    max: Peaks,
    max_over_tolerance: Peaks,
    /// Samples not identical, over tolerance, and excluded.
    samples: [Counts; SAMPLES],
    pixels_over_tolerance: PixelCounts,
    pixels_changed: [PixelCounts; 2],
    /// The deviations of the last block.
    deviations: [f32; SAMPLES],
    /// The same, but 0 within tolerance.
    failures: [f32; SAMPLES],
    ulps: [u32; SAMPLES],
    over: [u8; SAMPLES],
    /// Samples in each lane, by their deviation's exponent field.
    exponents: Option<Vec<[u16; LANES]>>,
    /// For colour and alpha, what is found among NaNs, infinities and zeros.
    special: [ChannelStatistics; 2],
    comparison: &'a Comparison<'a>,
}

impl<'a> Tally<'a> {
    #[inline(always)]
    fn new(comparison: &'a Comparison<'a>) -> Self {
        let limits: [Limits; 4] =
            array::from_fn(|at| comparison.tolerances.of(at).applied_to(comparison.scalar).into());
        Self {
            absolute: bytemuck::cast([limits.map(|limits| limits.absolute); PIXELS]),
            relative: bytemuck::cast([limits.map(|limits| limits.relative); PIXELS]),
            allowed_ulps: bytemuck::cast([limits.map(|limits| limits.ulps); PIXELS]),
            sums: [0.0; LANES],
            squares: [0.0; LANES],
            max_ulps: [0; LANES],
            max: Peaks::ZERO,
            max_over_tolerance: Peaks::ZERO,
            samples: [Counts::default(); SAMPLES],
            pixels_over_tolerance: [Counts::default(); PIXELS],
            pixels_changed: [[Counts::default(); PIXELS]; 2],
            deviations: [0.0; SAMPLES],
            failures: [0.0; SAMPLES],
            ulps: [0; SAMPLES],
            over: [0; SAMPLES],
            exponents: comparison.histogram.then(Vec::new),
            special: Default::default(),
            comparison,
        }
    }

    fn add(&mut self, pixels: Range<usize>) {
        let Comparison { scalar, original, port, bounds, excluded, backgrounds, .. } =
            *self.comparison;
        let backgrounds = backgrounds.filter(|_| !pixels.is_empty());
        let uniform = backgrounds.map(|both| both.map(|it| [it.at(pixels.start); PIXELS]));
        for start in pixels.clone().step_by(PIXELS) {
            let block = start..pixels.end.min(start + PIXELS);
            let (original, port) = (&original[block.clone()], &port[block]);
            if excluded.is_some() || !is_plainly_identical(scalar, original, port) {
                let bounds = bounds.map_or(&[[0.0; 4]; PIXELS][..], |all| &all[start..]);
                let excluded = excluded.map_or(&[[false; 4]; PIXELS][..], |all| &all[start..]);
                measure(scalar, self, start, original, port, bounds, excluded);
                if let Some(exponents) = &mut self.exponents {
                    count_exponents(exponents, &self.deviations);
                }
            }
            let (Some(backgrounds), Some(uniform)) = (&backgrounds, &uniform) else { continue };
            for (side, after) in [original, port].into_iter().enumerate() {
                let before = match backgrounds[side] {
                    Background::Uniform(_) => &uniform[side],
                    Background::Pixels(pixels) => &pixels[start..],
                };
                count_changed(scalar, &mut self.pixels_changed[side], before, after);
            }
        }
    }

    /// Counts NaNs, infinities and zeros of opposite sign, in the block that was just measured.
    #[inline(never)]
    fn add_special(&mut self, pixels: Range<usize>) {
        let comparison = self.comparison;
        for slot in 0..4 * pixels.len() {
            let (pixel, channel) = (pixels.start + slot / 4, slot % 4);
            let words = [comparison.original[pixel][channel], comparison.port[pixel][channel]];
            let [a, b] = words.map(f32::from_bits);
            if a.is_finite() && b.is_finite() && a != b || comparison.is_excluded(pixel, channel) {
                continue;
            }
            let found = &mut self.special[channel / 3];
            let same = is_same(Scalar::Float, words[0], words[1]);
            found.signed_zeros += u64::from(a == b && words[0] != words[1]);
            let has_nan = a.is_nan() || b.is_nan();
            found.nan.count([a, b].map(f32::is_nan), same, !same);
            found.infinity.count([a, b].map(f32::is_infinite), same, !same && !has_nan);
            if !same {
                found.max.get_or_insert_with(|| comparison.sample(pixel, channel));
                self.samples[slot].add([false, true, false]);
                self.over[slot] = 1;
            }
        }
    }

    fn finish(&self, pixels: Range<usize>) -> Statistics {
        let over = Counts::total(self.pixels_over_tolerance.iter().copied());
        let [original, port] =
            self.pixels_changed.each_ref().map(|it| Counts::total(it.iter().copied()));
        let changed = |at: usize| Sides { original: original[at], port: port[at] };
        let [rgb, alpha] = [(0, 0..3), (1, 3..4)].map(|(at, channels)| ChannelStatistics {
            pixels_over_tolerance: over[at],
            pixels_changed: changed(at),
            ..self.samples_of(pixels.len(), channels, &self.special[at])
        });
        let pixels = pixels.len() as u64;
        Statistics {
            pixels,
            pixels_over_tolerance: over[2],
            pixels_changed: changed(2),
            rgb,
            alpha,
        }
    }

    fn samples_of(
        &self,
        pixels: usize,
        channels: Range<usize>,
        special: &ChannelStatistics,
    ) -> ChannelStatistics {
        let slots = (0..4 * pixels.min(PIXELS)).filter(|slot| channels.contains(&(slot % 4)));
        let [not_identical, over_tolerance, excluded] =
            Counts::total(slots.clone().map(|slot| self.samples[slot]));
        let samples = (pixels * channels.len()) as u64 - excluded;
        let counted = ChannelStatistics { samples, excluded, ..special.clone() };
        if not_identical == 0 {
            return counted;
        }
        let finite = counted.finite().max(1) as f64;
        let (lanes, comparison) = (slots.take_while(|&slot| slot < LANES), self.comparison);
        let mean = |sums: &[f64]| lanes.clone().map(|lane| sums[lane]).sum::<f64>() / finite;
        let is_compared = |pixel, channel| !comparison.is_excluded(pixel, channel);
        let is_over = |pixel, channel| !comparison.allows(pixel, channel);
        let max = self.max.first(comparison, channels.clone(), is_compared);
        let max_over_tolerance =
            self.max_over_tolerance.first(comparison, channels.clone(), is_over);
        let exponents = (-127..).zip(self.exponents.iter().flatten());
        let exponents = exponents.filter(|(_, counts)| **counts != [0; LANES]);
        let bins = exponents.map(|(exponent, counts)| Bin {
            exponent,
            count: lanes.clone().map(|lane| u64::from(counts[lane])).sum(),
        });
        ChannelStatistics {
            not_identical,
            over_tolerance,
            max: special.max.or(max),
            max_over_tolerance: special.max.or(max_over_tolerance),
            max_finite: max.map_or(0.0, |sample| sample.deviation.0),
            mean: mean(&self.sums),
            rmse: mean(&self.squares).sqrt(),
            max_ulps: lanes.clone().map(|lane| self.max_ulps[lane]).fold(0, u32::max),
            histogram: bins.filter(|bin| bin.count > 0).collect(),
            ..counted
        }
    }
}
