//! What steering needs to see of a shader.

use crate::pair::{
    Error,
    inputs::{Inputs, Knob},
};
use d3d11::Scalar;
use diff::Value;
pub use shaders::instrument::Test;
use std::cmp::Ordering;

/// One lane of one comparison in the code.
pub type Site = u32;

/// Marks the twin of a site that stands for its last turn in a loop. On that threshold, the loop
/// ends at the very last moment, as a ray does that hits in its last step.
pub const LAST_TURN: Site = 1 << 31;

/// Where in a side's code a comparison is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Whereabouts {
    #[strum(to_string = "instruction {0}")]
    Instruction(u32),
    #[strum(to_string = "line {0}")]
    Line(u32),
    /// Counted from 1, where SPIR-V has no lines.
    #[strum(to_string = "comparison {0}")]
    Comparison(u32),
}

/// A comparison that an invocation made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    pub site: Site,
    pub test: Test,
    pub scalar: Scalar,
    /// Its left and right operands, the first time that it ran.
    pub operands: [u32; 2],
    /// Each way that it went, as a set of [`bit`]s.
    pub outcomes: u8,
}

/// The comparisons of one run, by site.
#[derive(Clone, Debug, Default)]
pub struct Sighting(Vec<Seen>);

/// Runs one side and reports its comparisons.
pub trait Watcher {
    /// An invocation that does not end has made none.
    fn sight(&mut self, inputs: &[Inputs]) -> Result<Vec<Sighting>, Error>;

    /// The knobs that may bear on the comparisons of a run.
    fn knobs(&mut self, inputs: &Inputs) -> Vec<Knob>;

    /// Whether the outcome of a comparison bears on the results. An `exact` one must not hang on rounding.
    fn is_telling(&mut self, _: &Inputs, _: &Seen, _exact: bool) -> bool {
        true
    }

    /// Whether its share of the time is used up.
    fn is_spent(&self) -> bool;

    fn whereabouts(&self, site: Site) -> Whereabouts;
}

pub fn bit(outcome: Ordering) -> u8 {
    1 << (outcome as i8 + 1)
}

impl Seen {
    pub fn new(site: Site, test: Test, scalar: Scalar, operands: [u32; 2]) -> Self {
        let seen = Self { site, test, scalar, operands, outcomes: 0 };
        Self { outcomes: seen.outcome().map_or(0, bit), ..seen }
    }

    /// The left operand less the right, unless either is not finite.
    pub fn gap(&self) -> Option<f64> {
        let [left, right] = self.operands.map(|bits| Value { scalar: self.scalar, bits }.number());
        Some(left - right).filter(|gap| gap.is_finite())
    }

    pub fn outcome(&self) -> Option<Ordering> {
        self.gap()?.partial_cmp(&0.0)
    }
}

impl Sighting {
    pub fn get(&self, site: Site) -> Option<&Seen> {
        self.0.binary_search_by_key(&site, |seen| seen.site).ok().map(|at| &self.0[at])
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Seen> {
        self.0.iter()
    }

    pub fn add(&mut self, seen: Seen) {
        // Sites mostly come in order, and each once.
        if self.0.last().is_none_or(|last| last.site < seen.site) {
            return self.0.push(seen);
        }
        match self.0.binary_search_by_key(&seen.site, |it| it.site) {
            Ok(at) if seen.site >= LAST_TURN => self.0[at] = seen,
            Ok(at) => {
                self.0[at].outcomes |= seen.outcomes;
                if (seen.test, seen.scalar) == (Test::Order, Scalar::Float) {
                    self.add(Seen { site: seen.site | LAST_TURN, ..seen });
                }
            }
            Err(at) => self.0.insert(at, seen),
        }
    }
}
