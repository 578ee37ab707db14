//! Holds a rival against the original, and climbs towards an input on which they differ.

use super::{Pool, bytecode::knobs_read, sites::comparisons, watcher::Test};
use crate::pair::{
    Error,
    inputs::{Generator, Inputs},
    model::{Model, Nudger, Results},
    plan::Plan,
};
use interpreter::{Observer, Step};
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::BTreeMap;
use translator::Dxbc;

/// A difference is clear if it is this many times what nudges move it by, and this many ULP.
const CLEAR_OF_NUDGES: f64 = 3.5;
const CLEAR_ULPS: f64 = 4.0;
const NUDGED_RUNS: u32 = 3;
/// The changes that are tried at a time against a rival that is likely to differ.
const SIEGE_CHANGES: usize = 400;
/// A difference that is this many times clear is one that the judge is sure to confirm.
const SURE: f64 = 4.0;

/// What the original did with an input.
struct Run {
    results: Results,
    /// A digest of each instruction's results, which is 0 only if it never ran.
    digests: Vec<u32>,
}

/// How close an input comes to showing a difference.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Score {
    /// The clearest difference in the results; 1 or more is clear.
    clarity: f64,
    /// The last instruction whose result differs, plus one.
    reach: usize,
    /// How near the changed instruction's operands are to each other, if it compares them.
    nearness: f64,
}

pub struct Arena<'a, 'p> {
    original: Model<'a>,
    length: usize,
    generator: &'a mut Generator<'p>,
    pool: &'a mut Pool,
    /// Of each entry of the pool, once it is needed; `Some(None)` if the run does not end.
    runs: Vec<Option<Option<Run>>>,
    /// The entries of the pool, with those that last showed a fault first.
    order: Vec<usize>,
    /// The steps left to the original, which rivals use up too.
    budget: u64,
    /// The clarity that ends a contest.
    enough: f64,
}

/// How hard a rival is tried.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The inputs of the pool to try.
    pub tries: usize,
    /// The changes to try on the best of them.
    pub changes: usize,
}

impl<'a, 'p> Arena<'a, 'p> {
    pub fn new(
        plan: &'a Plan,
        original: &Dxbc,
        generator: &'a mut Generator<'p>,
        pool: &'a mut Pool,
        budget: u64,
    ) -> Result<Self, Error> {
        let mut order: Vec<_> = (0..pool.entries.len()).collect();
        order.sort_by_key(|&at| !pool.entries[at].is_kept);
        let runs = order.iter().map(|_| None).collect();
        let (mut model, length) =
            (Model::for_search(plan, original)?, original.program.instructions.len());
        model.limit(budget / 32);
        Ok(Self { original: model, length, generator, pool, runs, order, budget, enough: 1.0 })
    }

    pub fn is_spent(&self) -> bool {
        self.original.steps > self.budget
    }

    /// Allows so many more steps.
    pub fn refill(&mut self, steps: u64) {
        self.budget = self.original.steps + steps;
    }

    /// A contest with the whole pool; and if the rival is the original's own code with a change,
    /// several more. A difference is then made as clear as it can be.
    pub fn besiege(&mut self, rival: &Dxbc, changed: Option<usize>) -> Result<(), Error> {
        let [first, further] =
            [usize::MAX, 32].map(|tries| Effort { tries, changes: SIEGE_CHANGES });
        for effort in
            std::iter::once(first).chain(std::iter::repeat_n(further, changed.map_or(0, |_| 6)))
        {
            if self.contest(rival, changed, effort)? {
                self.pool.entries[self.order[0]].is_urgent = true;
                self.enough = SURE;
                self.contest(rival, changed, first)?;
                self.pool.entries[self.order[0]].is_urgent = true;
                self.enough = 1.0;
                break;
            }
        }
        Ok(())
    }

    /// Keeps an input that shows a rival to differ, if it finds one. `changed` is where its code first does.
    pub fn contest(
        &mut self,
        rival: &Dxbc,
        changed: Option<usize>,
        Effort { tries, changes }: Effort,
    ) -> Result<bool, Error> {
        let mut rival = Model::for_search(self.original.plan, rival)?;
        // Preparing an instruction costs about as much as running it six times.
        rival.steps = 6 * self.length as u64;
        let found = self.try_pool(&mut rival, changed, tries, changes);
        self.budget = self.budget.saturating_sub(rival.steps);
        if let Some(at) = found {
            self.order.retain(|&other| other != at);
            self.order.insert(0, at);
            self.pool.entries[at].is_kept = true;
        }
        Ok(found.is_some())
    }

    fn try_pool(
        &mut self,
        rival: &mut Model,
        changed: Option<usize>,
        tries: usize,
        changes: usize,
    ) -> Option<usize> {
        let mut order = self.order.clone();
        if changes > tries {
            order.shuffle(&mut self.generator.rng);
        }
        let (mut best, mut tried) = (None, 0);
        for at in order {
            if tried == tries || self.original.steps + rival.steps > self.budget {
                break;
            }
            let inputs = &self.pool.entries[at].inputs;
            let run = self.runs[at]
                .get_or_insert_with(|| run(&mut self.original, self.length, inputs, &mut ()));
            let Some(run) =
                run.as_ref().filter(|run| changed.is_none_or(|it| run.digests[it] != 0))
            else {
                continue;
            };
            tried += 1;
            let floor = best.map_or_else(Score::default, |(score, _)| score);
            let score = score(&mut self.original, rival, inputs, run, floor, changed);
            if score.clarity >= self.enough {
                return Some(at);
            } else if best.is_none() || score > floor {
                best = Some((score, at));
            }
        }
        let (best, at) = best.filter(|_| changes > 0)?;
        let inputs =
            self.climb(rival, changed, self.pool.entries[at].inputs.clone(), best, changes)?;
        self.pool.add(inputs, false);
        self.runs.push(None);
        Some(self.runs.len() - 1)
    }

    /// Changes a few knobs at a time, and keeps each change that is no worse.
    fn climb(
        &mut self,
        rival: &mut Model,
        changed: Option<usize>,
        mut inputs: Inputs,
        mut best: Score,
        changes: usize,
    ) -> Option<Inputs> {
        let mut knobs = Vec::new();
        for change in 0..changes {
            if self.original.steps + rival.steps > self.budget {
                break;
            } else if change % 32 == 0 {
                knobs = knobs_read(&mut self.original, &inputs);
            }
            let mut candidate = inputs.clone();
            let most = [1, 2, 1 + knobs.len() / 6, 1 + knobs.len() / 16][change % 4];
            for _ in 0..most {
                let knob = *knobs.choose(&mut self.generator.rng)?;
                candidate = self.generator.varied(&candidate, knob);
            }
            let run = run(&mut self.original, self.length, &candidate, &mut ());
            let Some(run) = run.filter(|run| changed.is_none_or(|it| run.digests[it] != 0)) else {
                continue;
            };
            let score = score(&mut self.original, rival, &candidate, &run, best, changed);
            if score.clarity >= self.enough {
                return Some(candidate);
            } else if score >= best {
                (inputs, best) = (candidate, score);
            }
        }
        (best.clarity >= 1.0).then_some(inputs)
    }
}

fn run(model: &mut Model, length: usize, inputs: &Inputs, more: &mut dyn Observer) -> Option<Run> {
    let mut digests = vec![0; length];
    let results = model.probe(inputs, &mut |step: &mut Step| {
        if let Some(digest) = digests.get_mut(step.instruction as usize) {
            let words = step
                .results()
                .iter()
                .flat_map(|it| it.mask.lanes().map(|lane| it.vector.bits[lane]));
            // The sign of a zero is no difference.
            let mix = |digest: u32, word: u32| {
                (digest.rotate_left(7) ^ if word << 1 == 0 { 0 } else { word })
                    .wrapping_mul(0x9E37_79B9)
            };
            *digest = words.fold(*digest, mix) | 1;
        }
        more.observe(step);
    })?;
    Some(Run { results, digests })
}

/// Nudged runs are made only if the score could otherwise beat `floor`.
fn score(
    original: &mut Model,
    rival: &mut Model,
    inputs: &Inputs,
    ours: &Run,
    floor: Score,
    changed: Option<usize>,
) -> Score {
    let mut gap = f64::INFINITY;
    let measure = &mut |step: &mut Step| {
        if changed == Some(step.instruction as usize) && !step.helper {
            comparisons(step, &BTreeMap::new(), |seen| {
                let own = seen.gap().filter(|_| matches!(seen.test, Test::Order | Test::Choice));
                gap = own.map_or(gap, |own| gap.min(own.abs()));
            });
        }
    };
    let Some(theirs) = run(rival, ours.digests.len(), inputs, measure) else {
        return Score::default();
    };
    let reach = ours
        .digests
        .iter()
        .zip(&theirs.digests)
        .rposition(|(a, b)| a != b)
        .filter(|_| changed.is_some())
        .map_or(0, |last| last + 1);
    // The sides' differences, by word, and how far nudges move them.
    let mut gaps: Vec<_> = ours
        .results
        .gaps(&theirs.results)
        .enumerate()
        .filter(|it| it.1 != 0.0)
        .map(|(word, gap)| (word, gap, 0f64))
        .collect();
    let clarity = |gaps: &[(usize, f64, f64)]| {
        let each = gaps.iter().map(|&(_, gap, moved)| {
            if moved.is_infinite() {
                1e-3
            } else {
                gap.abs() / (moved * CLEAR_OF_NUDGES).max(CLEAR_ULPS)
            }
        });
        each.fold(0.0, f64::max)
    };
    for seed in 1..=NUDGED_RUNS {
        if clarity(&gaps) <= floor.clarity {
            break;
        }
        let nudged =
            original.probe(inputs, &mut Nudger(seed)).zip(rival.probe(inputs, &mut Nudger(seed)));
        let again: Vec<_> = nudged.iter().flat_map(|(ours, theirs)| ours.gaps(theirs)).collect();
        for (word, gap, moved) in &mut gaps {
            let again = again.get(*word).copied().unwrap_or(0.0);
            *moved = moved.max(if again == *gap { 0.0 } else { (again - *gap).abs() });
        }
    }
    // Once the instruction differs, the climb is free to wander.
    Score { clarity: clarity(&gaps), reach, nearness: if reach == 0 { gap.recip() } else { 0.0 } }
}
