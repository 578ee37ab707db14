//! Traces a difference to the instruction at fault.
//!
//! `passes` finds the first pass and sample that differ. `inquiry` finds the invocation behind that
//! sample and has each side's `shading` trace it, and `align` finds where those part.

mod align;
mod bytecode;
mod constants;
mod describe;
mod edits;
mod explanation;
mod inquiry;
mod nan;

mod passes;
mod places;
mod quote;
mod records;

mod shading;
mod state;
mod threads;

pub use explanation::*;
pub use places::Case;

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
    Interpreter(#[from] interpreter::Error),
    #[error("no pass writes that output on both sides")]
    NoWriter,
    #[error("one side has no {0} shader")]
    NoStage(d3d11::Stage),
    #[error("what a draw writes to a buffer is not traced")]
    BufferOfDraw,
}

/// Where the sides part on inputs that have not been simplified. Zeros and ones make values agree
/// by chance, and give many faults the same effect.
#[derive(Default)]
pub struct Guide(Option<align::Alignment>);

impl Guide {
    /// That of a trial which differs.
    pub fn new(engine: &Engine, trial: &Trial, ruling: &Ruling) -> Self {
        let align = || {
            let difference = passes::first_difference(engine, trial, ruling.worst()?).ok()?;
            Some(Inquiry::new(engine, trial, &difference).ok()?.trace(None).ok()?.ok()?.alignment)
        };
        Self(align())
    }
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
}

/// Explains a judged trial. Where the sides agree, that is only their near-miss constants, and
/// nothing is run. What cannot be traced gets a note, so that the verdict never depends on this.
pub fn explain(engine: &Engine, trial: &Trial, ruling: &Ruling) -> Explanation {
    explain_simplified(engine, trial, ruling, &Guide::default())
}

/// [`explain`], with the suspects of a guide and the values of this trial.
pub fn explain_simplified(
    engine: &Engine,
    trial: &Trial,
    ruling: &Ruling,
    guide: &Guide,
) -> Explanation {
    let mut explanation = Explanation::of_constants(trial);
    let Some(worst) = ruling.worst().filter(|_| ruling.differs()) else { return explanation };
    let followed = passes::first_difference(engine, trial, worst).and_then(|difference| {
        Inquiry::new(engine, trial, &difference)?.effects(guide.0.as_ref(), &mut explanation)
    });
    if let Err(error) = followed {
        explanation.notes.push(format!("The difference was not traced further: {error}."));
    }
    explanation
}
