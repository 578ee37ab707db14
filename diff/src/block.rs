//! The inner loops.
//!
//! Pixels are taken a block at a time, small enough to stay in the first-level cache. One loop
//! measures every sample, and others reduce what it wrote. All are plain loops over arrays, shaped
//! for the compiler to vectorise, and they add in a fixed order on every processor.

use crate::{
    Background, Bin, ChannelStatistics, Comparison, Deviation, Sides, Statistics, tolerance::Limits,
};
use d3d11::Scalar;
use std::{array, ops::Range};

const PIXELS: usize = 64;
const SAMPLES: usize = 4 * PIXELS;
/// Partial results are kept for this many samples side by side: whole pixels, and whole vectors.
const LANES: usize = 16;

// A sample's flags are a byte, so a pixel's are a word.
const NOT_IDENTICAL: u8 = 1;
const OVER: u8 = 2;
const EXCLUDED: u8 = 4;
/// NaN or infinity on either side, or zeros of opposite sign.
const SPECIAL: u8 = 8;

/// The bytes of a pixel's flags that belong to colour and to alpha.
const GROUPS: [u32; 2] = [u32::from_ne_bytes([1, 1, 1, 0]), u32::from_ne_bytes([0, 0, 0, 1])];

const INFINITY: u32 = f32::INFINITY.to_bits();

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn statistics(comparison: &Comparison, pixels: Range<usize>) -> Statistics {
    // Each arm is compiled with its scalar type as a constant.
    match comparison.scalar {
        Scalar::Float => run(Scalar::Float, comparison, pixels),
        Scalar::Int => run(Scalar::Int, comparison, pixels),
        Scalar::Uint => run(Scalar::Uint, comparison, pixels),
    }
}

#[inline(always)]
fn run(scalar: Scalar, comparison: &Comparison, pixels: Range<usize>) -> Statistics {
    let mut block = Block::new(comparison);
    let mut tally = Tally::new(comparison);
    for start in pixels.clone().step_by(PIXELS) {
        let pixels = start..pixels.end.min(start + PIXELS);
        let sides = [comparison.original, comparison.port].map(|side| &side[pixels.clone()]);
        let [original, port] = sides.map(<[_]>::as_flattened);
        if let Some(backgrounds) = comparison.backgrounds {
            let [original, port] = [
                changed(scalar, original, backgrounds[0], start),
                changed(scalar, port, backgrounds[1], start),
            ];
            tally.add_changed(original, port);
        }
        if comparison.excluded.is_none() && is_plainly_identical(scalar, original, port) {
            continue;
        }
        let bounds = comparison.bounds.map(|all| all[pixels.clone()].as_flattened());
        let excluded = comparison.excluded.map(|all| all[pixels].as_flattened());
        block.measure(scalar, original, port, bounds, excluded);
        tally.add(&block, start);
    }
    tally.finish(pixels.len() as u64)
}

#[inline(always)]
fn is_finite(scalar: Scalar, word: u32) -> bool {
    !matches!(scalar, Scalar::Float) | f32::from_bits(word).is_finite()
}

/// Whether there is nothing to count but the samples. The first pixel settles most other blocks.
#[inline(always)]
fn is_plainly_identical(scalar: Scalar, original: &[u32], port: &[u32]) -> bool {
    let plain = |all, (&a, &b)| all & (a == b) & is_finite(scalar, a);
    original[..4] == port[..4] && original.iter().zip(port).fold(true, plain)
}

/// The pixels with colour, with alpha and with either changed from the background.
#[inline(always)]
fn changed(scalar: Scalar, words: &[u32], background: Background, start: usize) -> [u64; 3] {
    let uniform;
    let before = match background {
        Background::Pixels(pixels) => &pixels[start..],
        Background::Uniform(texel) => {
            uniform = [texel; PIXELS];
            &uniform
        }
    };
    let mut flags = [0; SAMPLES];
    for ((flag, &word), &before) in flags.iter_mut().zip(words).zip(before.as_flattened()) {
        *flag = u8::from(Deviation::between(scalar, before, word).absolute > 0.0);
    }
    [
        count_pixels(&flags, GROUPS[0]),
        count_pixels(&flags, GROUPS[1]),
        count_pixels(&flags, u32::MAX),
    ]
}

#[inline(always)]
fn count_pixels(flags: &[u8; SAMPLES], mask: u32) -> u64 {
    let pixels = flags.as_chunks().0.iter();
    pixels.map(|&flags| u32::from(u32::from_ne_bytes(flags) & mask != 0)).sum::<u32>().into()
}

/// The samples of colour and of alpha that have a flag.
#[inline(always)]
fn count_samples(flags: &[u8; SAMPLES], flag: u8) -> [u64; 2] {
    // A block's count fits a byte, so all four channels add up in one word.
    let ones = |&flags| (u32::from_ne_bytes(flags) / u32::from(flag)) & (GROUPS[0] | GROUPS[1]);
    let [r, g, b, a] = flags.as_chunks().0.iter().map(ones).sum::<u32>().to_ne_bytes();
    [u64::from(r) + u64::from(g) + u64::from(b), a.into()]
}

/// The measurements of a block's samples; zero for excluded ones and past the buffers' end.
struct Block {
    limits: ([f32; SAMPLES], [f32; SAMPLES], [u32; SAMPLES]),
    /// The bits of floats, which sort as integers since none is negative or NaN.
    deviations: [u32; SAMPLES],
    /// The same, but zero within tolerance.
    failures: [u32; SAMPLES],
    ulps: [u32; SAMPLES],
    flags: [u8; SAMPLES],
}

impl Block {
    #[inline(always)]
    fn new(comparison: &Comparison) -> Self {
        let limits: [Limits; 4] = array::from_fn(|at| comparison.tolerances.of(at).into());
        Self {
            limits: (
                bytemuck::cast([limits.map(|limits| limits.absolute); PIXELS]),
                bytemuck::cast([limits.map(|limits| limits.relative); PIXELS]),
                bytemuck::cast([limits.map(|limits| limits.ulps); PIXELS]),
            ),
            deviations: [0; SAMPLES],
            failures: [0; SAMPLES],
            ulps: [0; SAMPLES],
            flags: [0; SAMPLES],
        }
    }

    #[inline(always)]
    fn measure(
        &mut self,
        scalar: Scalar,
        original: &[u32],
        port: &[u32],
        bounds: Option<&[f32]>,
        excluded: Option<&[bool]>,
    ) {
        let count = original.len().min(SAMPLES);
        let (port, bounds) = (&port[..count], &bounds.unwrap_or(&[0.0; SAMPLES])[..count]);
        for at in 0..count {
            let (a, b) = (original[at], port[at]);
            let (absolute, relative, ulps) = &self.limits;
            let limits = Limits { absolute: absolute[at], relative: relative[at], ulps: ulps[at] };
            let deviation = Deviation::between(scalar, a, b);
            let over = !limits.allow(scalar, a, deviation, bounds[at]);
            let finite = is_finite(scalar, a) & is_finite(scalar, b);
            let special = !finite | ((a != b) & (deviation.ulps == 0));
            self.deviations[at] = deviation.absolute.to_bits();
            self.failures[at] = if over { deviation.absolute.to_bits() } else { 0 };
            self.ulps[at] = deviation.ulps;
            self.flags[at] = (u8::from(a != b) * NOT_IDENTICAL)
                | (u8::from(over) * OVER)
                | (u8::from(special) * SPECIAL);
        }
        for (at, &excluded) in excluded.unwrap_or_default().iter().take(count).enumerate() {
            if excluded {
                self.blank(at, EXCLUDED);
            }
        }
        (count..SAMPLES).for_each(|at| self.blank(at, 0));
    }

    #[inline(always)]
    fn blank(&mut self, at: usize, flags: u8) {
        (self.deviations[at], self.failures[at], self.ulps[at], self.flags[at]) = (0, 0, 0, flags);
    }
}

/// The greatest value so far in each lane, and the first pixel of the block that first held it.
#[derive(Default)]
struct Peak {
    values: [u32; LANES],
    starts: [u32; LANES],
}

impl Peak {
    #[inline(always)]
    fn add(&mut self, values: &[u32; SAMPLES], start: u32) {
        let mut greatest = [0; LANES];
        raise(&mut greatest, values, |value| value);
        for lane in 0..LANES {
            let is_new = greatest[lane] > self.values[lane];
            self.starts[lane] = if is_new { start } else { self.starts[lane] };
            self.values[lane] = self.values[lane].max(greatest[lane]);
        }
    }
}

#[inline(always)]
fn raise(greatest: &mut [u32; LANES], values: &[u32; SAMPLES], map: impl Fn(u32) -> u32) {
    for row in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            greatest[lane] = greatest[lane].max(map(row[lane]));
        }
    }
}

#[inline(always)]
fn finite_or_zero(deviation: u32) -> u32 {
    if deviation < INFINITY { deviation } else { 0 }
}

/// 0 for a sample of colour, 1 for one of alpha.
fn group_of(sample: usize) -> usize {
    usize::from(sample % 4 == 3)
}

/// Running totals over blocks.
struct Tally<'a> {
    comparison: &'a Comparison<'a>,
    statistics: Statistics,
    sums: [f64; LANES],
    squares: [f64; LANES],
    max_finite: [u32; LANES],
    max_ulps: [u32; LANES],
    max: Peak,
    max_over_tolerance: Peak,
    /// Counts for each channel, by the deviation's exponent field.
    exponents: Option<Box<[[u32; 4]; 256]>>,
}

impl<'a> Tally<'a> {
    fn new(comparison: &'a Comparison<'a>) -> Self {
        Self {
            comparison,
            statistics: Statistics::default(),
            sums: [0.0; LANES],
            squares: [0.0; LANES],
            max_finite: [0; LANES],
            max_ulps: [0; LANES],
            max: Peak::default(),
            max_over_tolerance: Peak::default(),
            exponents: comparison.histogram.then(|| Box::new([[0; 4]; 256])),
        }
    }

    #[inline(always)]
    fn group(&mut self, group: usize) -> &mut ChannelStatistics {
        if group == 0 { &mut self.statistics.rgb } else { &mut self.statistics.alpha }
    }

    #[inline(always)]
    fn add_changed(&mut self, original: [u64; 3], port: [u64; 3]) {
        let Statistics { rgb, alpha, pixels_changed, .. } = &mut self.statistics;
        let totals = [&mut rgb.pixels_changed, &mut alpha.pixels_changed, pixels_changed];
        for (at, total) in totals.into_iter().enumerate() {
            total.merge(Sides { original: original[at], port: port[at] });
        }
    }

    #[inline(always)]
    fn add(&mut self, block: &Block, start: usize) {
        for row in block.deviations.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                let deviation = f64::from(f32::from_bits(finite_or_zero(row[lane])));
                self.sums[lane] += deviation;
                self.squares[lane] += deviation * deviation;
            }
        }
        raise(&mut self.max_finite, &block.deviations, finite_or_zero);
        raise(&mut self.max_ulps, &block.ulps, |ulps| ulps);
        self.max.add(&block.deviations, start as u32);
        self.max_over_tolerance.add(&block.failures, start as u32);
        self.add_flags(&block.flags, start);
        if let Some(exponents) = &mut self.exponents {
            for (at, &deviation) in block.deviations.iter().enumerate() {
                exponents[(deviation >> 23) as usize % 256][at % 4] += u32::from(deviation > 0);
            }
        }
    }

    #[inline(always)]
    fn add_flags(&mut self, flags: &[u8; SAMPLES], start: usize) {
        let not_identical = count_samples(flags, NOT_IDENTICAL);
        let over = count_samples(flags, OVER);
        let excluded = count_samples(flags, EXCLUDED);
        let masks = GROUPS.map(|group| group * u32::from(OVER));
        for (at, mask) in masks.into_iter().enumerate() {
            let group = self.group(at);
            group.not_identical += not_identical[at];
            group.over_tolerance += over[at];
            group.excluded += excluded[at];
            group.pixels_over_tolerance += count_pixels(flags, mask);
        }
        self.statistics.pixels_over_tolerance += count_pixels(flags, masks[0] | masks[1]);
        if flags.iter().fold(0, |all, flags| all | flags) & SPECIAL != 0 {
            let special = (0..SAMPLES).filter(|&at| flags[at] & SPECIAL != 0);
            special.for_each(|at| self.add_special(start + at / 4, at % 4));
        }
    }

    fn add_special(&mut self, pixel: usize, channel: usize) {
        let sides = [self.comparison.original, self.comparison.port];
        let [a, b] = sides.map(|side| f32::from_bits(side[pixel][channel]));
        let group = self.group(group_of(channel));
        group.nan.count(a.is_nan(), b.is_nan(), a.is_nan() && b.is_nan());
        group.infinity.count(a.is_infinite(), b.is_infinite(), a == b);
        let infinity_faces_nan = a.is_infinite() && b.is_nan() || a.is_nan() && b.is_infinite();
        group.infinity.disagree -= u64::from(infinity_faces_nan);
        group.signed_zeros += u64::from(a == 0.0 && b == 0.0);
    }

    /// Finds a peak's first sample again, which is cheaper than keeping track of it.
    fn locate(&self, peak: &Peak, group: usize, only_over: bool) -> Option<crate::Sample> {
        let lanes = (0..LANES).filter(|&lane| group_of(lane) == group && peak.values[lane] > 0);
        let lane = lanes.min_by_key(|&lane| (!peak.values[lane], peak.starts[lane]))?;
        let (comparison, wanted) = (self.comparison, f32::from_bits(peak.values[lane]));
        let samples = (4 * peak.starts[lane] as usize..).take(SAMPLES);
        let mut samples = samples.filter(|&at| group_of(at) == group).map(|at| (at / 4, at % 4));
        let (pixel, channel) = samples.find(|&(pixel, channel)| {
            comparison.deviation(pixel, channel).absolute == wanted
                && !comparison.is_excluded(pixel, channel)
                && !(only_over && comparison.allows(pixel, channel))
        })?;
        Some(comparison.sample(pixel, channel))
    }

    fn finish(mut self, pixels: u64) -> Statistics {
        self.statistics.pixels = pixels;
        for (at, channels) in [0..3, 3..4].into_iter().enumerate() {
            let lanes = || (0..LANES).filter(move |&lane| group_of(lane) == at);
            let total = |sums: &[f64; LANES]| lanes().map(|lane| sums[lane]).sum::<f64>();
            let greatest = |all: &[u32; LANES]| lanes().map(|lane| all[lane]).fold(0, u32::max);
            let mut group = std::mem::take(self.group(at));
            group.samples = pixels * channels.len() as u64 - group.excluded;
            group.max = self.locate(&self.max, at, false);
            group.max_over_tolerance = self.locate(&self.max_over_tolerance, at, true);
            group.max_finite = f32::from_bits(greatest(&self.max_finite)).into();
            group.max_ulps = greatest(&self.max_ulps);
            group.mean = total(&self.sums) / group.finite().max(1) as f64;
            group.rmse = (total(&self.squares) / group.finite().max(1) as f64).sqrt();
            let exponents = (-127..128).zip(self.exponents.iter().flat_map(|all| all.iter()));
            let bins = exponents.map(|(exponent, counts)| Bin {
                exponent,
                count: counts[channels.clone()].iter().map(|&count| u64::from(count)).sum(),
            });
            group.histogram = bins.filter(|bin| bin.count > 0).collect();
            *self.group(at) = group;
        }
        self.statistics
    }
}
