//! Looks for inputs that tell the original from its rivals: a port that is bytecode too, and each
//! small fault that could be planted in the original.
//!
//! An input that shows a planted fault makes that instruction bear on the results, so it also shows
//! most other faults that a port in any language could have there.

use super::{
    Pool,
    bytecode::knobs_read,
    substitutes::{Substitutes, substitutes},
};
use crate::{
    mutate::{self, Kind, Mutation},
    pair::{
        Error,
        inputs::{Generator, Inputs},
        model::{Model, Nudger, Results},
        plan::Plan,
    },
};
use interpreter::Step;
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use translator::Dxbc;

/// A difference is clear if it is this many times what nudges move it by, and this many ULP.
const CLEAR_OF_NUDGES: f64 = 3.5;
const CLEAR_ULPS: f64 = 4.0;
const NUDGED_RUNS: u32 = 3;
/// For each pass over the faults that are left: the inputs of the pool to try, and then the
/// changes to try on the best of them.
const PASSES: [(usize, usize); 6] = [(5, 0), (40, 0), (400, 24), (24, 100), (24, 300), (24, 300)];
/// The changes that are tried against a port.
const PORT_CHANGES: usize = 400;
/// The most uses of a constant that are tried as hard as a port is.
const SUSPECTS: usize = 8;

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
}

struct Arena<'a, 'p> {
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
}

/// Marks or adds the inputs that show faults as kept, and returns one that shows the port to differ.
pub fn distinguish(
    plan: &Plan,
    original: &Dxbc,
    port: Option<&Dxbc>,
    generator: &mut Generator,
    pool: &mut Pool,
    budget: u64,
) -> Result<Vec<Inputs>, Error> {
    let mut order: Vec<_> = (0..pool.entries.len()).collect();
    order.sort_by_key(|&at| !pool.entries[at].is_kept);
    let runs = order.iter().map(|_| None).collect();
    let mut arena = Arena {
        original: Model::for_search(plan, original)?,
        length: original.program.instructions.len(),
        generator,
        pool,
        runs,
        order,
        budget,
    };
    arena.original.limit(budget / 32);

    if let Some(port) = port
        && let Some(at) = arena.besiege(port, first_change(original, port))?
    {
        return Ok(vec![arena.pool.entries[at].inputs.clone()]);
    }
    arena.budget = arena.original.steps + budget;

    // The subtle kinds come first, in case time runs out. Faults of one instruction stay together,
    // since the same inputs tend to show them.
    let mut faults = mutate::mutations(original);
    let salt = arena.generator.rng.random::<u32>() | 1;
    faults.sort_by_key(|it| {
        (
            !matches!(it.kind, Kind::Constant | Kind::Comparison),
            (it.instruction as u32 / 8).wrapping_mul(salt),
        )
    });
    let Substitutes { suspects, others } = substitutes(original, &faults, &arena.generator.floats);
    let mut mutant = original.clone();
    // A constant that is nearly the original's is likely a slip, and gets a port's patience.
    for Mutation { instruction, before, after, .. } in suspects.iter().take(SUSPECTS) {
        mutant.program.instructions[*instruction] = after.clone();
        let shown = arena.besiege(&mutant, Some(*instruction))?;
        shown.into_iter().for_each(|at| arena.pool.entries[at].is_kept = true);
        mutant.program.instructions[*instruction] = before.clone();
    }
    arena.budget = arena.original.steps + budget;
    faults.splice(0..0, suspects.into_iter().skip(SUSPECTS).chain(others));
    let meaning = mutate::meaning(original);
    for (pass, effort) in PASSES.into_iter().enumerate() {
        let mut left = Vec::new();
        for fault in faults {
            if arena.is_spent() {
                return Ok(Vec::new());
            }
            let Mutation { instruction, before, after, .. } = &fault;
            mutant.program.instructions[*instruction] = after.clone();
            let shown = arena.contest(&mutant, Some(*instruction), effort)?;
            // This takes as long as a dozen runs, so it waits until the easy faults are gone.
            let is_inert = pass == 1 && shown.is_none() && mutate::meaning(&mutant) == meaning;
            mutant.program.instructions[*instruction] = before.clone();
            match shown {
                Some(at) => arena.pool.entries[at].is_kept = true,
                None if is_inert => {}
                None => left.push(fault),
            }
        }
        faults = left;
    }
    Ok(Vec::new())
}

/// Where two programs first differ, if they have the same length and so can be held side by side.
fn first_change(original: &Dxbc, port: &Dxbc) -> Option<usize> {
    let [original, port] = [original, port].map(|it| &it.program.instructions);
    original.iter().zip(port).position(|(a, b)| a != b).filter(|_| original.len() == port.len())
}

impl Arena<'_, '_> {
    fn is_spent(&self) -> bool {
        self.original.steps > self.budget
    }

    /// A contest with the whole pool; and if the rival is the original's own code with a change,
    /// several more.
    fn besiege(&mut self, rival: &Dxbc, changed: Option<usize>) -> Result<Option<usize>, Error> {
        let further = std::iter::repeat_n(32, changed.map_or(0, |_| 6));
        for tries in std::iter::once(self.order.len()).chain(further) {
            if let found @ Some(_) = self.contest(rival, changed, (tries, PORT_CHANGES))? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The entry of the pool that shows a rival to differ. `changed` is where its code first does.
    fn contest(
        &mut self,
        rival: &Dxbc,
        changed: Option<usize>,
        (tries, changes): (usize, usize),
    ) -> Result<Option<usize>, Error> {
        let mut rival = Model::for_search(self.original.plan, rival)?;
        // Preparing an instruction costs about as much as running it six times.
        rival.steps = 6 * self.length as u64;
        let found = self.try_pool(&mut rival, changed, tries, changes);
        self.budget = self.budget.saturating_sub(rival.steps);
        if let Some(at) = found {
            self.order.retain(|&other| other != at);
            self.order.insert(0, at);
        }
        Ok(found)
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
            let run =
                self.runs[at].get_or_insert_with(|| run(&mut self.original, self.length, inputs));
            let Some(run) =
                run.as_ref().filter(|run| changed.is_none_or(|it| run.digests[it] != 0))
            else {
                continue;
            };
            tried += 1;
            let floor = best.map_or_else(Score::default, |(score, _)| score);
            let score = score(&mut self.original, rival, inputs, run, floor, changed.is_some());
            if score.clarity >= 1.0 {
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
            let run = run(&mut self.original, self.length, &candidate);
            let Some(run) = run.filter(|run| changed.is_none_or(|it| run.digests[it] != 0)) else {
                continue;
            };
            let score = score(&mut self.original, rival, &candidate, &run, best, changed.is_some());
            if score.clarity >= 1.0 {
                return Some(candidate);
            } else if score >= best {
                (inputs, best) = (candidate, score);
            }
        }
        None
    }
}

fn run(model: &mut Model, length: usize, inputs: &Inputs) -> Option<Run> {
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
    is_aligned: bool,
) -> Score {
    let Some(theirs) = run(rival, ours.digests.len(), inputs) else { return Score::default() };
    let reach = ours
        .digests
        .iter()
        .zip(&theirs.digests)
        .rposition(|(a, b)| a != b)
        .filter(|_| is_aligned)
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
    Score { clarity: clarity(&gaps), reach }
}
