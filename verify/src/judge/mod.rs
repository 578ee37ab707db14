//! Decides whether two sides computed the same thing.
//!
//! [`observe`] runs sides and lays their outputs out as [`Plane`]s. [`judge`] compares them in pairs,
//! and measures the tolerance where none is stated. [`evidence()`] sums up any number of such
//! rulings, for [`decide`](crate::verdict::decide).

mod blending;
mod blind_spots;
mod driver_variance;
mod evidence;
mod measure;
mod observe;
mod plane;
mod registers;
mod ruling;

pub(crate) use blind_spots::unstated_input;
pub(crate) use driver_variance::depends_on_driver;
pub use evidence::{evidence, sum_up};
pub(crate) use measure::{Reruns, Simulator, Spot};
pub use observe::{Observed, observe};
pub use plane::{Plane, PlaneKind};
pub use ruling::{Compared, FLOOR_ULPS, Ruling};

use crate::engine::{self, Engine};
use casefile::{Setup, Tolerance};
use shaders::Shader;

/// What passes where only gross differences count, and no tolerance is measured.
pub const GLANCE: Tolerance = Tolerance { absolute: 1e-5, relative: 1e-3, ulps: 0 };

/// The terms of a comparison that a case does not state.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The loop turns after which an invocation is cut off.
    pub loop_limit: u32,
    /// Whether every sample of a trial that differs gets a measured bound, as its figures need.
    /// The verdict needs only one.
    pub bound_all: bool,
    /// Whether a difference that needs an overflow or an underflow is set apart instead of blamed.
    pub excuse_extremes: bool,
    /// Whether one confirmed difference is enough. Other trials are then left with the bounds of a
    /// few nudged runs, and [`Ruling::differs`] is false for them.
    pub stop_at_first: bool,
    /// Whether a difference must survive many nudged runs, and not just a few.
    pub confirm: bool,
    /// Whether the device measures what the CPU was asked to, and could not settle. If not, that is
    /// no difference.
    pub nudges_on_device: bool,
    /// Whether a proof stands behind the trials, so that no sample is needed as evidence.
    pub is_proved: bool,
    /// Whether to make error histograms.
    pub histogram: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            loop_limit: engine::LOOP_LIMIT,
            bound_all: true,
            excuse_extremes: false,
            stop_at_first: false,
            confirm: true,
            nudges_on_device: true,
            is_proved: false,
            histogram: false,
        }
    }
}

/// Two sides that should agree. The original's setup says what is compared, and how closely.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// The reference.
    pub original: &'a Observed,
    /// What is held against it.
    pub port: &'a Observed,
}

impl<'a> Trial<'a> {
    /// Each shader of the original with its port, if the sides have as many.
    fn shaders(self) -> impl Iterator<Item = [&'a Shader; 2]> {
        shader_pairs([&self.original.setup, &self.port.setup])
    }
}

fn shader_pairs(sides: [&Setup; 2]) -> impl Iterator<Item = [&Shader; 2]> {
    let shaders = |side: usize| sides[side].scene.stages().map(|bound| &*bound.shader);
    let are_alike = shaders(0).count() == shaders(1).count();
    let pairs = shaders(0).zip(shaders(1)).map(<[_; 2]>::from);
    pairs.filter(move |[original, port]| are_alike && original.stage() == port.stage())
}

/// Compares each trial.
pub fn judge(
    engine: &Engine,
    trials: &[Trial],
    options: &Options,
) -> Result<Vec<Ruling>, engine::Error> {
    judge_with(engine, trials, options, None)
}

/// The same, with the nudged runs that a simulator can make made by it. One confirmed difference is then enough.
pub(crate) fn judge_with(
    engine: &Engine,
    trials: &[Trial],
    options: &Options,
    simulator: Option<&mut dyn Simulator>,
) -> Result<Vec<Ruling>, engine::Error> {
    let mut rulings: Vec<_> =
        trials.iter().map(|trial| Ruling::at_first_sight(trial, options)).collect();
    measure::measure(engine, trials, &mut rulings, options, simulator)?;
    Ok(rulings)
}
