//! The inner loops.
//!
//! Pixels are taken a block at a time. Every running total is an array with a slot for each sample
//! of a block, and the slots are added up only at the end. So each loop works element by element,
//! which compilers vectorise reliably, and sums come out the same on every processor.

use crate::{
    Background, Bin, ChannelStatistics, Comparison, Deviation, Sample, Sides, Statistics,
    tolerance::{Limits, is_same},
};
use d3d11::{Scalar, Texel};
use std::{array, cmp::Reverse, ops::Range};

const PIXELS: usize = 64;
const SAMPLES: usize = 4 * PIXELS;

/// The most pixels that [`statistics`] takes, so that no [`Counts`] overflow.
pub const MOST_PIXELS: usize = 1000 * PIXELS;

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn statistics(comparison: &Comparison, pixels: Range<usize>) -> Statistics {
    let mut tally = Tally::new(comparison);
    // Each arm is compiled with its scalar type as a constant.
    match comparison.scalar {
        Scalar::Float => tally.add(Scalar::Float, pixels.clone()),
        Scalar::Int => tally.add(Scalar::Int, pixels.clone()),
        Scalar::Uint => tally.add(Scalar::Uint, pixels.clone()),
    }
    tally.finish(pixels)
}

/// Three counts of up to 1023 in one word.
#[derive(Clone, Copy, Default)]
struct Counts(u32);

impl Counts {
    #[inline(always)]
    fn add(&mut self, [a, b, c]: [bool; 3]) {
        self.0 += u32::from(a) | u32::from(b) << 10 | u32::from(c) << 20;
    }

    #[inline(always)]
    fn total(all: impl Iterator<Item = Self> + Clone) -> [u64; 3] {
        [0, 10, 20].map(|shift| all.clone().map(|it| it.0 >> shift & 1023).sum::<u32>().into())
    }
}

/// Counts the pixels with a flag in colour, in alpha, and in either.
#[inline(always)]
fn count_pixels(counts: &mut [Counts; PIXELS], flags: &[u8]) {
    for (counts, &flags) in counts.iter_mut().zip(flags.as_chunks().0) {
        let flags = u32::from_le_bytes(flags);
        counts.add([flags << 8 != 0, flags >> 24 != 0, flags != 0]);
    }
}

/// The greatest value so far in each slot, and the first pixel of the block that first had it.
struct Peaks {
    /// The bits of floats, which sort as integers since none is negative or NaN.
    values: [u32; SAMPLES],
    starts: [u32; SAMPLES],
}

impl Peaks {
    const ZERO: Self = Self { values: [0; SAMPLES], starts: [0; SAMPLES] };

    #[inline(always)]
    fn raise(&mut self, slot: usize, value: f32, start: usize) {
        let is_new = value.to_bits() > self.values[slot];
        self.starts[slot] = if is_new { start as u32 } else { self.starts[slot] };
        self.values[slot] = self.values[slot].max(value.to_bits());
    }

    fn first(&self, comparison: &Comparison, slots: impl Iterator<Item = usize>) -> Option<Sample> {
        let slots = slots.filter(|&slot| self.values[slot] > 0);
        let slot = slots.min_by_key(|&slot| (Reverse(self.values[slot]), self.starts[slot]))?;
        Some(comparison.sample(self.starts[slot] as usize + slot / 4, slot % 4))
    }
}

/// Running totals. Those in slots cover finite deviations only.
#[repr(C, align(64))]
struct Tally<'a> {
    absolute: [f32; SAMPLES],
    relative: [f32; SAMPLES],
    allowed_ulps: [u32; SAMPLES],
    sums: [f64; SAMPLES],
    squares: [f64; SAMPLES],
    max_ulps: [u32; SAMPLES],
    max: Peaks,
    max_over_tolerance: Peaks,
    /// Samples not identical, over tolerance, and excluded.
    samples: [Counts; SAMPLES],
    pixels_over_tolerance: [Counts; PIXELS],
    pixels_changed: [[Counts; PIXELS]; 2],
    /// The deviations of the last block.
    deviations: [f32; SAMPLES],
    /// Samples of each channel, by their deviation's exponent field.
    exponents: Option<Box<[[u32; 4]; 256]>>,
    /// For colour and alpha, what is found among NaNs, infinities and zeros.
    special: [ChannelStatistics; 2],
    comparison: &'a Comparison<'a>,
}

impl<'a> Tally<'a> {
    #[inline(always)]
    fn new(comparison: &'a Comparison<'a>) -> Self {
        let limits: [Limits; 4] = array::from_fn(|at| comparison.tolerances.of(at).into());
        Self {
            absolute: bytemuck::cast([limits.map(|limits| limits.absolute); PIXELS]),
            relative: bytemuck::cast([limits.map(|limits| limits.relative); PIXELS]),
            allowed_ulps: bytemuck::cast([limits.map(|limits| limits.ulps); PIXELS]),
            sums: [0.0; SAMPLES],
            squares: [0.0; SAMPLES],
            max_ulps: [0; SAMPLES],
            max: Peaks::ZERO,
            max_over_tolerance: Peaks::ZERO,
            samples: [Counts(0); SAMPLES],
            pixels_over_tolerance: [Counts(0); PIXELS],
            pixels_changed: [[Counts(0); PIXELS]; 2],
            deviations: [0.0; SAMPLES],
            exponents: comparison.histogram.then(|| Box::new([[0; 4]; 256])),
            special: Default::default(),
            comparison,
        }
    }

    #[inline(always)]
    fn add(&mut self, scalar: Scalar, pixels: Range<usize>) {
        let Comparison { original, port, bounds, excluded, backgrounds, .. } = *self.comparison;
        let backgrounds = backgrounds.filter(|_| !pixels.is_empty());
        let uniform = backgrounds.map(|both| both.map(|it| [it.at(pixels.start); PIXELS]));
        for start in pixels.clone().step_by(PIXELS) {
            let block = start..pixels.end.min(start + PIXELS);
            let (original, port) = (&original[block.clone()], &port[block.clone()]);
            if excluded.is_some() || !is_plainly_identical(scalar, original, port) {
                let bounds = bounds.map_or(&[[0.0; 4]; PIXELS][..], |all| &all[start..]);
                let excluded = excluded.map_or(&[[false; 4]; PIXELS][..], |all| &all[start..]);
                if self.measure(scalar, start, [original, port], bounds, excluded) {
                    self.add_special(block);
                }
                self.add_exponents(4 * original.len());
            }
            let (Some(backgrounds), Some(uniform)) = (&backgrounds, &uniform) else { continue };
            for (side, after) in [original, port].into_iter().enumerate() {
                let before = match backgrounds[side] {
                    Background::Uniform(_) => &uniform[side],
                    Background::Pixels(pixels) => &pixels[start..],
                };
                count_changed(&mut self.pixels_changed[side], scalar, before, after);
            }
        }
    }

    /// Adds one block, and says whether it has samples for [`Self::add_special`].
    #[inline(always)]
    fn measure(
        &mut self,
        scalar: Scalar,
        start: usize,
        [original, port]: [&[Texel]; 2],
        bounds: &[[f32; 4]],
        excluded: &[[bool; 4]],
    ) -> bool {
        let count = 4 * original.len().min(PIXELS);
        let (original, port) = (&original.as_flattened()[..count], &port.as_flattened()[..count]);
        let (bounds, excluded) =
            (&bounds.as_flattened()[..count], &excluded.as_flattened()[..count]);
        let (mut over, mut special) = ([0; SAMPLES], 0);
        for slot in 0..count {
            let (a, b) = if excluded[slot] { (0, 0) } else { (original[slot], port[slot]) };
            let (absolute, relative) = (self.absolute[slot], self.relative[slot]);
            let limits = Limits { absolute, relative, ulps: self.allowed_ulps[slot] };
            let deviation = Deviation::between(scalar, a, b);
            let is_over = !limits.allow(scalar, a, deviation, bounds[slot]);
            let is_finite = is_finite(scalar, a) & is_finite(scalar, b);
            let size = if is_finite { deviation.absolute } else { 0.0 };
            self.deviations[slot] = size;
            self.sums[slot] += f64::from(size);
            self.squares[slot] += f64::from(size) * f64::from(size);
            self.max_ulps[slot] = self.max_ulps[slot].max(deviation.ulps);
            self.max.raise(slot, size, start);
            self.max_over_tolerance.raise(slot, if is_over { size } else { 0.0 }, start);
            self.samples[slot].add([a != b, is_over, excluded[slot]]);
            over[slot] = u8::from(is_over);
            special |= if deviation.ulps == 0 { (a ^ b) | u32::from(!is_finite) } else { 0 };
        }
        count_pixels(&mut self.pixels_over_tolerance, &over);
        special != 0
    }

    fn add_special(&mut self, pixels: Range<usize>) {
        let comparison = self.comparison;
        for (pixel, channel) in pixels.flat_map(|pixel| (0..4).map(move |at| (pixel, at))) {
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
            if !same && found.max.is_none() {
                found.max = Some(comparison.sample(pixel, channel));
            }
        }
    }

    #[inline(always)]
    fn add_exponents(&mut self, count: usize) {
        let Some(exponents) = &mut self.exponents else { return };
        for (slot, &deviation) in self.deviations[..count].iter().enumerate() {
            let exponent = (deviation.to_bits() >> 23) as u8;
            exponents[usize::from(exponent)][slot % 4] += u32::from(deviation > 0.0);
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
        let mean = |sums: &[f64]| slots.clone().map(|slot| sums[slot]).sum::<f64>() / finite;
        let max = self.max.first(self.comparison, slots.clone());
        let max_over_tolerance = self.max_over_tolerance.first(self.comparison, slots.clone());
        let exponents = (-127..128).zip(self.exponents.iter().flat_map(|all| all.iter()));
        let bins = exponents.map(|(exponent, counts)| Bin {
            exponent,
            count: counts[channels.clone()].iter().sum::<u32>().into(),
        });
        ChannelStatistics {
            not_identical,
            over_tolerance,
            max: special.max.or(max),
            max_over_tolerance: special.max.or(max_over_tolerance),
            max_finite: max.map_or(0.0, |sample| sample.deviation.0),
            mean: mean(&self.sums),
            rmse: mean(&self.squares).sqrt(),
            max_ulps: slots.clone().map(|slot| self.max_ulps[slot]).fold(0, u32::max),
            histogram: bins.filter(|bin| bin.count > 0).collect(),
            ..counted
        }
    }
}

#[inline(always)]
fn is_finite(scalar: Scalar, word: u32) -> bool {
    !matches!(scalar, Scalar::Float) | f32::from_bits(word).is_finite()
}

/// Whether there is nothing to count but the samples. The first pixel settles most other blocks.
#[inline(always)]
fn is_plainly_identical(scalar: Scalar, original: &[Texel], port: &[Texel]) -> bool {
    let words = original.as_flattened().iter().zip(port.as_flattened());
    let odd = |all, (&a, &b)| all | (a ^ b) | u32::from(!is_finite(scalar, a));
    original[0] == port[0] && words.fold(0, odd) == 0
}

#[inline(always)]
fn count_changed(counts: &mut [Counts; PIXELS], scalar: Scalar, before: &[Texel], after: &[Texel]) {
    let mut flags = [0; SAMPLES];
    let words = before.as_flattened().iter().zip(after.as_flattened());
    for (flag, (&before, &after)) in flags.iter_mut().zip(words) {
        *flag = u8::from(!is_same(scalar, before, after));
    }
    count_pixels(counts, &flags);
}
