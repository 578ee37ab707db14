//! What a comparison finds.

use crate::{Real, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How two buffers differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Statistics {
    /// Pixels in each buffer.
    pub pixels: u64,
    /// Pixels with any channel over tolerance.
    pub pixels_over_tolerance: u64,
    /// Pixels with any channel changed from the background; 0 if none was given.
    pub pixels_changed: Sides,
    /// Red, green and blue together.
    pub rgb: ChannelStatistics,
    /// Alpha.
    pub alpha: ChannelStatistics,
}

/// How colour, or alpha, differs. A sample is one channel of one pixel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChannelStatistics {
    /// Samples compared.
    pub samples: u64,
    /// Samples left out of everything but `pixels_changed`.
    pub excluded: u64,
    /// Samples whose bits differ.
    pub not_identical: u64,
    /// Samples over tolerance.
    pub over_tolerance: u64,
    /// Pixels with such a sample.
    pub pixels_over_tolerance: u64,
    /// Pixels changed from the background; 0 if none was given.
    pub pixels_changed: Sides,
    /// The first sample with the greatest deviation, unless that is 0.
    pub max: Option<Sample>,
    /// The same among the samples over tolerance.
    pub max_over_tolerance: Option<Sample>,
    /// The greatest finite deviation.
    pub max_finite: f64,
    /// The mean of the finite deviations. `nan.disagree` and `infinity.disagree` count the others.
    pub mean: f64,
    /// Their root mean square.
    pub rmse: f64,
    /// The greatest distance between finite values, in representable steps.
    pub max_ulps: u32,
    /// Samples that are NaN.
    pub nan: Census,
    /// Samples that are infinite. One that faces NaN disagrees under `nan`, not here.
    pub infinity: Census,
    /// Samples that are −0 on one side and +0 on the other, which count as equal.
    pub signed_zeros: u64,
    /// The finite deviations above 0, in ascending bins, if asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub histogram: Vec<Bin>,
}

/// A count for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sides {
    /// In the original.
    pub original: u64,
    /// In the port.
    pub port: u64,
}

/// Counts of samples that are NaN, or of those that are infinite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Census {
    /// In the original.
    pub original: u64,
    /// In the port.
    pub port: u64,
    /// Alike on both sides, which counts as equal.
    pub agree: u64,
    /// Facing something else, which is over every tolerance.
    pub disagree: u64,
}

/// The deviations from 2^`exponent` up to twice that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bin {
    /// The bin's lower end, as a power of two. The bin at −127 holds all smaller deviations too.
    pub exponent: i32,
    /// Samples in the bin.
    pub count: u64,
}

/// One channel of one pixel, on both sides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    /// The pixel's column.
    pub x: u32,
    /// The pixel's row.
    pub y: u32,
    /// 0 to 3 for red, green, blue and alpha.
    pub channel: usize,
    /// The original's value.
    pub original: Value,
    /// The port's value.
    pub port: Value,
    /// The size of their difference; infinite if NaN or infinity faces something else.
    pub deviation: Real,
    /// Their distance in representable steps; 0 unless both are finite.
    pub ulps: u32,
}

impl Sample {
    /// `r`, `g`, `b` or `a`.
    pub fn channel_name(&self) -> &'static str {
        ["r", "g", "b", "a"].get(self.channel).unwrap_or(&"?")
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { x, y, original, port, deviation, .. } = self;
        write!(f, "{deviation} at ({x}, {y}).{}: {original} against {port}", self.channel_name())
    }
}

impl Statistics {
    /// Whether no sample is over tolerance.
    pub fn is_within_tolerance(&self) -> bool {
        self.pixels_over_tolerance == 0
    }

    /// Whether all compared samples have the same bits.
    pub fn is_identical(&self) -> bool {
        self.rgb.not_identical == 0 && self.alpha.not_identical == 0
    }

    /// The sample with the greatest deviation in any channel.
    pub fn max(&self) -> Option<Sample> {
        greater(self.rgb.max, self.alpha.max)
    }

    /// The sample over tolerance with the greatest deviation in any channel.
    pub fn max_over_tolerance(&self) -> Option<Sample> {
        greater(self.rgb.max_over_tolerance, self.alpha.max_over_tolerance)
    }

    /// The same statistics for a buffer that lies this many rows down a larger one.
    pub fn moved_down(mut self, rows: u32) -> Self {
        for group in [&mut self.rgb, &mut self.alpha] {
            group.max.iter_mut().chain(&mut group.max_over_tolerance).for_each(|at| at.y += rows);
        }
        self
    }

    /// Adds the statistics of further pixels. Samples keep their own coordinates.
    pub fn merge(&mut self, other: &Self) {
        self.pixels += other.pixels;
        self.pixels_over_tolerance += other.pixels_over_tolerance;
        self.pixels_changed.merge(other.pixels_changed);
        self.rgb.merge(&other.rgb);
        self.alpha.merge(&other.alpha);
    }
}

impl ChannelStatistics {
    /// The greatest deviation, which is infinite if NaN or infinity faces something else.
    pub fn max_deviation(&self) -> f64 {
        self.max.map_or(0.0, |sample| sample.deviation.0)
    }

    /// The samples with a finite deviation, over which `mean` and `rmse` are taken.
    pub fn finite(&self) -> u64 {
        self.samples - self.nan.disagree - self.infinity.disagree
    }

    /// Adds the statistics of further samples.
    pub fn merge(&mut self, other: &Self) {
        let share = other.finite() as f64 / (self.finite() + other.finite()).max(1) as f64;
        let blend = |own: f64, other: f64| own * (1.0 - share) + other * share;
        self.mean = blend(self.mean, other.mean);
        self.rmse = blend(self.rmse * self.rmse, other.rmse * other.rmse).sqrt();
        self.samples += other.samples;
        self.excluded += other.excluded;
        self.not_identical += other.not_identical;
        self.over_tolerance += other.over_tolerance;
        self.pixels_over_tolerance += other.pixels_over_tolerance;
        self.pixels_changed.merge(other.pixels_changed);
        self.max = greater(self.max, other.max);
        self.max_over_tolerance = greater(self.max_over_tolerance, other.max_over_tolerance);
        self.max_finite = self.max_finite.max(other.max_finite);
        self.max_ulps = self.max_ulps.max(other.max_ulps);
        self.nan.merge(other.nan);
        self.infinity.merge(other.infinity);
        self.signed_zeros += other.signed_zeros;
        for bin in &other.histogram {
            match self.histogram.binary_search_by_key(&bin.exponent, |bin| bin.exponent) {
                Ok(at) => self.histogram[at].count += bin.count,
                Err(at) => self.histogram.insert(at, *bin),
            }
        }
    }
}

impl Sides {
    pub(crate) fn merge(&mut self, other: Self) {
        self.original += other.original;
        self.port += other.port;
    }
}

impl Census {
    fn merge(&mut self, other: Self) {
        self.original += other.original;
        self.port += other.port;
        self.agree += other.agree;
        self.disagree += other.disagree;
    }

    pub(crate) fn count(&mut self, [original, port]: [bool; 2], agree: bool, disagree: bool) {
        self.original += u64::from(original);
        self.port += u64::from(port);
        self.agree += u64::from(original && agree);
        self.disagree += u64::from((original || port) && disagree);
    }
}

/// The sample with the greater deviation; of equals, the first.
fn greater(first: Option<Sample>, second: Option<Sample>) -> Option<Sample> {
    let deviation = |sample: Option<Sample>| sample.map(|sample| sample.deviation);
    if deviation(second) > deviation(first) { second } else { first }
}
