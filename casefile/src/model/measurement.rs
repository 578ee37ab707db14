//! Named measurements.

use crate::{Channels, Side, Sides};
use d3d11::Texture;

/// A named figure for the report.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// Its key under `measure`.
    pub name: String,
    /// What the case says about it.
    pub description: Option<String>,
    /// The runs that it is taken in, as indices into [`Case::runs`](crate::Case::runs).
    pub runs: Vec<usize>,
    /// The sides that it is taken on.
    pub sides: Sides,
}

/// What a measurement reads on one side of one run.
#[derive(Clone, Debug)]
pub enum Quantity {
    /// Numbers that follow from the inputs alone.
    Known(Vec<f64>),
    /// A statistic of a texture among [`Setup::outputs`](crate::Setup::outputs).
    Texture {
        /// The name of the output.
        output: String,
        /// The channels that count.
        channels: Channels,
        /// What is taken from them.
        statistic: Statistic,
    },
    /// Some components of one record of a buffer among the outputs.
    Field {
        /// The name of the output.
        output: String,
        /// The byte offset of the record.
        offset: usize,
        /// The components.
        components: Vec<crate::Component>,
    },
}

/// A figure taken from a texture.
#[derive(Clone, Debug)]
pub enum Statistic {
    /// Pixels that differ from what the texture first held.
    ChangedPixels,
    /// NaN and infinite components.
    NonFinite,
    /// The channels of the pixel at x and y.
    Pixel([u32; 2]),
    /// The largest absolute difference.
    MaxDifference(Against),
    /// The mean absolute difference.
    MeanDifference(Against),
    /// Pixels that differ at all.
    DifferingPixels(Against),
}

/// What a difference is taken to.
#[derive(Clone, Debug)]
pub enum Against {
    /// The output of the same name in a run, by index, on a side.
    Output(usize, Side),
    /// An image from a file.
    Image(Texture),
}

/// The range that each number of a measurement must lie in. NaN lies in none.
#[derive(Clone, Debug, PartialEq)]
pub struct Limits {
    /// The least and greatest value of each component, or one pair for all of them.
    pub ranges: Vec<[f64; 2]>,
    /// The expectation in words, such as `26` or `at most 0.005`.
    pub text: String,
}

impl Limits {
    /// Whether a result meets the expectation.
    pub fn admit(&self, result: &[f64]) -> bool {
        let mut pairs = result.iter().zip(self.ranges.iter().cycle());
        [1, result.len()].contains(&self.ranges.len())
            && pairs.all(|(value, [min, max])| (min..=max).contains(&value))
    }
}
