//! Says where a difference comes from.
//!
//! `passes` finds the first pass and sample that differ, and `inquiry` the stage. Its `trials` are some
//! `invocations` that the IR's evaluator can run in their `world`. [`analysis::explain`] blames a part
//! of the port for those, and `wording` puts that in the terms of the source. Two bare shaders have
//! trials of their own.

mod constants;
mod edits;
mod explanation;
mod inquiry;
mod invocations;
mod nan;
mod passes;
mod quote;
mod records;
mod shading;
mod state;
mod trials;
mod wording;
mod world;

pub(crate) use edits::changed_spans;
pub use explanation::*;
pub(crate) use wording::Wording;

use crate::engine::{self, Engine};
use crate::judge::{Ruling, Trial};
use inquiry::Inquiry;

/// The most suspects that are named.
const SUSPECTS: usize = 3;

/// Why a difference was not followed to its end.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Program(#[from] ir::Error),
    #[error("the sides have several thread groups, of different sizes")]
    OtherGroups,
    #[error("no pass writes that output on both sides")]
    NoWriter,
    #[error("one side has no {0} shader")]
    NoStage(d3d11::Stage),
    #[error("what a draw writes to a buffer is not followed")]
    BufferOfDraw,
}

impl Explanation {
    /// What the sides' constants tell, whether or not the sides differ.
    fn of_constants(trial: &Trial) -> Self {
        let near_misses = constants::near_misses(&trial.original.setup, &trial.port.setup);
        Self {
            near_misses,
            notes: constants::interval_notes(&trial.original.setup),
            ..Self::default()
        }
    }

    /// What the constants and the bindings of two bare shaders tell.
    pub(crate) fn of_pair(engine: &Engine, trial: &Trial, stage: d3d11::Stage) -> Self {
        let mut own = Self::of_constants(trial);
        let sides =
            [trial.original, trial.port].map(|it| shading::Shading::new(engine, it, 0, stage));
        if let [Ok(original), Ok(port)] = &sides {
            own.notes.extend(state::bindings([original, port]));
        }
        own
    }
}

/// Explains a judged trial. Where the sides agree, that is only their near-miss constants, and
/// nothing is run. What cannot be followed gets a note, so that the verdict never depends on this.
pub fn explain(engine: &Engine, trial: &Trial, ruling: &Ruling) -> Explanation {
    let mut explanation = Explanation::of_constants(trial);
    let Some(worst) = ruling.worst().filter(|_| ruling.differs()) else { return explanation };
    let followed = passes::first_difference(engine, trial, worst)
        .and_then(|difference| Inquiry::new(engine, trial, &difference)?.follow(&mut explanation));
    if let Err(error) = followed {
        explanation.notes.push(format!("The difference was not followed further: {error}."));
    }
    explanation
}
