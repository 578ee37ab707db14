//! What was found on one output.

use diff::{Statistics, Tolerances};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What was found on one output, in one trial or in many.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The output.
    pub name: String,
    /// Whether it is an output of the vertex shader.
    pub vertex: bool,
    /// Whether it is a field of a buffer, with a row for each record.
    pub field: bool,
    /// The tolerance used.
    pub tolerance: Basis,
    /// How the sides differ. Unstable, extreme and undefined samples are among the excluded.
    pub statistics: Statistics,
    /// The greatest part of its own bound that a sample takes up, from 0 to 1. It is 0 if the output
    /// differs, or if all samples are within the 2 ULP that need no measurement.
    #[serde(default)]
    pub share_of_bound: f32,
    /// For each channel, the samples that either side wrote, and that count.
    pub written: [u64; 4],
    /// For each channel, the samples that differ by what rounding can explain, though more than a
    /// thousandth: a branch or a texel flipped, or nearly everything cancelled.
    pub unstable: [u64; 4],
    /// For each channel, the samples whose difference needs an overflow or an underflow.
    pub extreme: [u64; 4],
    /// The samples that Direct3D leaves undefined.
    pub undefined: u64,
}

/// Where a tolerance came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The case states it.
    Stated(Tolerances),
    /// It is measured for each sample, beyond a floor of two ULP.
    Measured {
        /// The nudged runs of each side behind the best-measured sample; 0 if none needed any.
        runs: u32,
        /// The widest bound given to a stable sample, as a part of its value.
        widest: f64,
    },
}

impl Finding {
    /// Adds what another trial found on the same output.
    pub fn merge(&mut self, other: &Self) {
        self.statistics.merge(&other.statistics);
        self.share_of_bound = self.share_of_bound.max(other.share_of_bound);
        self.undefined += other.undefined;
        for channel in 0..4 {
            self.written[channel] += other.written[channel];
            self.unstable[channel] += other.unstable[channel];
            self.extreme[channel] += other.extreme[channel];
        }
        if let (Basis::Measured { runs, widest }, Basis::Measured { runs: more, widest: wider }) =
            (&mut self.tolerance, other.tolerance)
        {
            (*runs, *widest) = (more.max(*runs), wider.max(*widest));
        }
    }

    /// The channels in which most samples are neither identical nor closely bounded.
    pub fn unsettled_channels(&self) -> impl Iterator<Item = usize> {
        (0..4).filter(|&channel| {
            (self.unstable[channel] + self.extreme[channel]) * 2 > self.written[channel]
        })
    }
}
