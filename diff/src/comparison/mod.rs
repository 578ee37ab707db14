//! Two buffers and the terms on which they are compared.

mod block;

use crate::{
    Deviation, Real, Sample, Statistics, Tolerances, Value,
    tolerance::{Limits, is_same},
};
use block::{MASK_PIXELS, further_apart};
use d3d11::{Scalar, Texel};
use rayon::prelude::*;
use std::{array, iter};

/// The pixels in one thread's task. It is fixed, so that sums do not depend on the thread count.
const TASK_PIXELS: usize = block::MOST_PIXELS;

/// What a buffer held before it was drawn to.
#[derive(Clone, Copy, Debug)]
pub enum Background<'a> {
    /// The same in every pixel.
    Uniform(Texel),
    /// A value for each pixel.
    Pixels(&'a [Texel]),
}

impl Background<'_> {
    /// What one pixel held.
    #[inline]
    pub fn at(self, pixel: usize) -> Texel {
        match self {
            Self::Uniform(texel) => texel,
            Self::Pixels(pixels) => pixels[pixel],
        }
    }
}

/// Two buffers of RGBA words to compare. Start from [`Comparison::new`].
///
/// Its methods panic unless all slices have the same length.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<'a> {
    /// What the words hold.
    pub scalar: Scalar,
    /// Pixels in a row, which gives samples their coordinates.
    pub width: u32,
    /// The reference.
    pub original: &'a [Texel],
    /// What is held against it.
    pub port: &'a [Texel],
    /// How far the port may be off.
    pub tolerances: Tolerances,
    /// A further absolute allowance for each sample.
    pub bounds: Option<&'a [[f32; 4]]>,
    /// The samples to count but not compare.
    pub excluded: Option<&'a [[bool; 4]]>,
    /// The original's and the port's background, to count the pixels that each changed.
    pub backgrounds: Option<[Background<'a>; 2]>,
    /// Whether to make histograms.
    pub histogram: bool,
}

impl<'a> Comparison<'a> {
    /// An exact comparison of every sample.
    pub fn new(scalar: Scalar, width: u32, original: &'a [Texel], port: &'a [Texel]) -> Self {
        Self {
            scalar,
            width,
            original,
            port,
            tolerances: Tolerances::default(),
            bounds: None,
            excluded: None,
            backgrounds: None,
            histogram: false,
        }
    }

    /// Compares the buffers, on several threads if they are large.
    pub fn statistics(&self) -> Statistics {
        let pixels = self.pixels();
        if pixels <= TASK_PIXELS {
            return block::statistics(self, 0..pixels);
        }
        let starts = (0..pixels).into_par_iter().step_by(TASK_PIXELS);
        let parts: Vec<_> = starts
            .map(|start| block::statistics(self, start..pixels.min(start + TASK_PIXELS)))
            .collect();
        let mut total = Statistics::default();
        parts.iter().for_each(|part| total.merge(part));
        total
    }

    /// The pixel index and channel of each sample that is not excluded and whose bits differ.
    pub fn not_identical(&self) -> impl Iterator<Item = (usize, usize)> {
        self.further_apart_than(0)
    }

    /// The pixel index and channel of each sample over tolerance.
    pub fn over_tolerance(&self) -> impl Iterator<Item = (usize, usize)> {
        let ulps = [0, 3].map(|at| self.tolerances.of(at).applied_to(self.scalar).ulps);
        let candidates = self.further_apart_than(ulps[0].min(ulps[1]));
        candidates.filter(|&(pixel, channel)| !self.allows(pixel, channel))
    }

    /// Each sample that is not excluded, but for the finite ones whose words are at most so far apart.
    /// Most that differ do so by little, and this passes over those at a glance.
    fn further_apart_than(&self, steps: u32) -> impl Iterator<Item = (usize, usize)> {
        let blocks =
            self.original[..self.pixels()].chunks(MASK_PIXELS).zip(self.port.chunks(MASK_PIXELS));
        let samples = blocks.enumerate().flat_map(move |(nth, (original, port))| {
            let mut mask = further_apart(self.scalar, steps, original, port);
            iter::from_fn(move || {
                let slot = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
                mask &= mask - 1;
                Some((nth * MASK_PIXELS + slot / 4, slot % 4))
            })
        });
        samples.filter(|&(pixel, channel)| !self.is_excluded(pixel, channel))
    }

    /// The greatest part of its own limit that a sample within tolerance takes up, from 0 to 1.
    /// Those within `least_ulps` take up none.
    pub fn share_of_tolerance(&self, least_ulps: u32) -> f32 {
        let limits = [0, 3].map(|at| Limits::from(self.tolerances.of(at).applied_to(self.scalar)));
        let shares = self.further_apart_than(least_ulps).map(|(pixel, channel)| {
            let bound = self.bounds.map_or(0.0, |bounds| bounds[pixel][channel]);
            let (original, deviation) =
                (self.original[pixel][channel], self.deviation(pixel, channel));
            match deviation.ulps <= least_ulps {
                true => 0.0,
                false => limits[channel / 3].share(self.scalar, original, deviation, bound),
            }
        });
        shares.filter(|&it| it <= 1.0).fold(0.0, f32::max)
    }

    /// Whether one sample is within tolerance, or excluded.
    #[inline]
    pub fn allows(&self, pixel: usize, channel: usize) -> bool {
        let (original, port) = (self.original[pixel][channel], self.port[pixel][channel]);
        let bound = self.bounds.map_or(0.0, |bounds| bounds[pixel][channel]);
        original == port
            || self.is_excluded(pixel, channel)
            || self.tolerances.of(channel).allows(self.scalar, original, port, bound)
    }

    /// One sample, with its coordinates and deviation.
    pub fn sample(&self, pixel: usize, channel: usize) -> Sample {
        let [original, port] = [self.original, self.port]
            .map(|side| Value { scalar: self.scalar, bits: side[pixel][channel] });
        let Deviation { absolute, ulps } = self.deviation(pixel, channel);
        let width = self.width.max(1) as usize;
        let (x, y) = ((pixel % width) as u32, (pixel / width) as u32);
        Sample { x, y, channel, original, port, deviation: Real(absolute.into()), ulps }
    }

    /// The absolute deviation of every sample, excluded ones too.
    pub fn deviations(&self) -> Vec<[f32; 4]> {
        let pixels = (0..self.pixels()).into_par_iter().with_min_len(TASK_PIXELS);
        pixels.map(|pixel| array::from_fn(|at| self.deviation(pixel, at).absolute)).collect()
    }

    /// The deviation of one sample.
    #[inline]
    pub fn deviation(&self, pixel: usize, channel: usize) -> Deviation {
        Deviation::between(self.scalar, self.original[pixel][channel], self.port[pixel][channel])
    }

    /// Whether the original and the port changed a pixel from their backgrounds, if they have any.
    #[inline]
    pub fn changed(&self, pixel: usize) -> [bool; 2] {
        let Some(backgrounds) = self.backgrounds else { return [false; 2] };
        let differ = |before: Texel, after: Texel| {
            (0..4).any(|at| !is_same(self.scalar, before[at], after[at]))
        };
        [
            differ(backgrounds[0].at(pixel), self.original[pixel]),
            differ(backgrounds[1].at(pixel), self.port[pixel]),
        ]
    }

    /// Whether one sample is excluded.
    #[inline]
    pub fn is_excluded(&self, pixel: usize, channel: usize) -> bool {
        self.excluded.is_some_and(|excluded| excluded[pixel][channel])
    }

    fn pixels(&self) -> usize {
        let backgrounds = self.backgrounds.iter().flatten().map(|background| match background {
            Background::Uniform(_) => None,
            Background::Pixels(pixels) => Some(pixels.len()),
        });
        let others = [Some(self.port.len()), self.bounds.map(<[_]>::len)];
        let others = others.into_iter().chain([self.excluded.map(<[_]>::len)]).chain(backgrounds);
        for length in others.flatten() {
            assert_eq!(length, self.original.len(), "the slices of a comparison differ in length");
        }
        self.original.len()
    }
}
