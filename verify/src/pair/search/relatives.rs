//! Makes more failing trials out of one.
//!
//! A search leaves a trial or two that are full of zeros and equal values. Many wrong edits mend those
//! by chance. Their relatives keep what makes the sides differ, and have fresh values everywhere else.

use super::{Watched, space::Scenes};
use crate::pair::plan::PLACEMENT;
use analysis::{
    explain::Sieve,
    search::{Space, Trial, team},
};
use ir::Program;
use rand::RngExt;
use std::slice;

/// How often the latest failing relative gets relatives of its own.
const GENERATIONS: usize = 6;
/// The most trials of a generation, and the steps that a plain run of them should take.
const MOST_TRIALS: usize = 12;
const GENERATION_STEPS: u64 = 1 << 20;
/// No further generation starts after so many steps.
const MOST_STEPS: u64 = 100_000_000;

/// The latest generation comes first in each list.
#[derive(Default)]
pub struct Relatives {
    pub failing: Vec<Trial>,
    /// These mostly still run the code at fault, so they show an edit that spoils it.
    pub passing: Vec<Trial>,
}

pub fn of(ancestor: &Trial, scenes: &mut Scenes, programs: [&Program; 2]) -> Relatives {
    let (team, mut relatives) = (team(programs), Relatives::default());
    let mut sieve = Sieve::new(programs, &*scenes.world(slice::from_ref(ancestor), team));
    let count = ((GENERATION_STEPS / sieve.steps.max(1)) as usize).clamp(2, MOST_TRIALS);
    for _ in 0..GENERATIONS {
        if sieve.steps > MOST_STEPS {
            break;
        }
        let parent = Watched::from(relatives.failing.first().unwrap_or(ancestor));
        // The boldest come last, and so get to the front.
        let odds = (0..count).rev().map(|nth| 2 << (nth * 4 / count));
        let children = Vec::from_iter(odds.map(|it| crossed(&parent, scenes, it)));
        let fail = sieve.differ_clearly(&*scenes.world(&children, team), children.len());
        for (child, fails) in children.into_iter().zip(fail) {
            (if fails { &mut relatives.failing } else { &mut relatives.passing }).insert(0, child);
        }
    }
    relatives
}

/// A copy in which one in so many knobs has the words of a fresh trial.
fn crossed(parent: &Watched, scenes: &mut Scenes, odds: u32) -> Trial {
    let (plan, fresh) = (scenes.plan, scenes.draw_usual().inputs);
    let rng = &mut scenes.generator.rng;
    let knobs = Vec::from_iter(
        plan.knobs().filter(|it| it.source != PLACEMENT && rng.random_ratio(1, odds)),
    );
    let mut words = knobs.iter().flat_map(|&it| fresh.column(plan, it));
    let inputs = parent.inputs.with_each(plan, &knobs, |_, own| words.next().unwrap_or(own));
    Watched { inputs, focus: parent.focus }.into()
}
