//! Makes the two sides differ at a place, and follows that very difference to an output.
//!
//! That a slip in a node would show says nothing of a difference that the node really has on other
//! inputs. So once the sides are seen to part, their place has no evidence until the difference has
//! decided a judged output. The sides agree there only if the port makes up for it further on.

use super::{
    CLEAR, Knob, ORIGINAL, PORT, Search, Trial,
    goals::{Aim, Progress},
    heads::Log,
    needs::is_stepped,
    open::Reach,
    path::Plan,
    side::{Kind, Side, gap},
    slips::{changed, stands_out},
    solve::slice,
    trace::{Trace, Watch},
};
use crate::rounding::Run;
use ir::{Op, Value};
use rand::{RngExt, seq::IndexedRandom};
use std::{ops::Range, slice::from_ref};

/// The batches of mutants that try to part two values, and to widen the difference of two results.
const CLIMBS: usize = 3;
/// The nudged runs. Two errors cancel in half of them, so a few only rule a difference out.
const NUDGES: [Range<u8>; 2] = [0..6, 6..40];
/// The part of a gap between two floats that each of them has to leave, and its ULP.
const LASTING: f64 = 0.4;
const BEYOND_ROUNDING: f64 = 64.0;
/// How far before a head a NaN or an infinity is taken to be the cause of a difference.
const WILD_DEPTH: usize = 3;
/// How many operations after a node are around it.
const AROUND: u32 = 6;

impl Search<'_> {
    /// Opens a path from the port's head, on a trial where it parts from the original's if one is found.
    pub(super) fn open_parted(
        &mut self,
        goal: usize,
        heads: [Value; 2],
        round: usize,
    ) -> Option<(Plan, Reach)> {
        let lane = if round.is_multiple_of(2) { 0 } else { self.random.random_range(0..self.team) };
        let watch = Watch::new(PORT, lane);
        let start = match self.part(self.goals[goal].place, heads, watch, round) {
            Some(parted) => self.plan(goal, &parted, watch)?,
            None if round < 2 || self.goals[goal].has_parted => self.start(goal, round)?,
            None => return None,
        };
        // The easiest way to open a path is often to undo what made the sides part.
        self.frozen = self.knobs_behind(heads, &start.trace.trial, lane).into_iter().collect();
        let (plan, reach) = self.open_path(goal, start);
        self.frozen.clear();
        if reach == Reach::Open {
            return Some((plan, reach));
        }
        self.compare(from_ref(&plan.trace.trial));
        Some(self.open_path(goal, plan))
    }

    /// A trial on which two heads differ, or else one on which the results nearly do.
    fn part(
        &mut self,
        place: usize,
        heads: [Value; 2],
        watch: Watch,
        round: usize,
    ) -> Option<Trial> {
        let mut witnesses = self.witnesses[place].clone();
        let opened = self.footholds[place].iter().filter(|it| it.1 == Reach::Open);
        witnesses.extend(opened.map(|it| it.0.clone()));
        witnesses.retain(|_| round % 4 != 2);
        let (mut trials, mut nearest) = (Vec::new(), (0.0, None));
        for _ in 0..=CLIMBS {
            // Near a witness the place still decides an output, so a difference may show at once.
            let witness = witnesses.choose(&mut self.random);
            let words = match witness.or(trials.choose(&mut self.random)).cloned() {
                _ if self.is_spent() => break,
                Some(base) => {
                    let Some(trace) = self.trace(&base, watch) else { continue };
                    // No input moves a loop's counter, but inputs decide whether its last turn shows.
                    let knobs = Some(self.knobs_behind(heads, &base, watch.lane))
                        .filter(|it| !it.is_empty());
                    trials =
                        self.mutants(&base, &knobs.unwrap_or_else(|| knobs_of_results(&trace)), 24);
                    trials.insert(0, base);
                    if witness.is_some() {
                        let scores = self.keeping_short(&trace, |it| it.compare(&trials));
                        let best =
                            scores.into_iter().zip(&trials).max_by(|a, b| a.0.total_cmp(&b.0));
                        if let Some((score, trial)) = best.filter(|it| it.0 > nearest.0) {
                            nearest = (score, Some(trial.clone()));
                        }
                        if nearest.0 > 1.0 {
                            break;
                        }
                    }
                    self.keeping_short(&trace, |it| {
                        it.words_of(heads, &trials, &vec![Run::Plain; trials.len()])
                    })
                }
                None => {
                    trials = self.some_of_pool(self.batch_size(32));
                    self.words_of(heads, &trials, &vec![Run::Plain; trials.len()])
                }
            };
            let words = words.iter().skip(watch.lane).step_by(self.team);
            let parted = trials
                .iter()
                .zip(words)
                .filter(|it| it.1.iter().any(|&it| self.are_apart(heads, it)));
            let parted = Vec::from_iter(parted.map(|it| it.0));
            let cheap =
                Vec::from_iter(parted.iter().copied().filter(|it| !self.space.is_costly(it)));
            if let Some(&trial) = cheap.choose(&mut self.random).or(parted.first()) {
                return Some(trial.clone());
            }
        }
        nearest.1
    }

    /// The nearest of both sides come first.
    fn knobs_behind(&mut self, heads: [Value; 2], trial: &Trial, lane: usize) -> Vec<Knob> {
        let knobs = [ORIGINAL, PORT].map(|side| {
            let trace = self.trace(trial, Watch::new(side, lane));
            trace.map(|it| slice(&it, it.of(heads[side]))).into_iter().flatten().enumerate()
        });
        let mut knobs = Vec::from_iter(knobs.into_iter().flatten());
        knobs.sort_by_key(|it| it.0);
        knobs.into_iter().map(|it| it.1).collect()
    }

    /// Notes whether the sides part at a place on a trial, and whether that decides an output.
    pub(super) fn note_parting(&mut self, place: usize, trial: &Trial, lane: usize) {
        let own = self.goals.iter().enumerate().find_map(|(at, it)| match it.aim {
            Aim::Parting(theirs) if it.place == place && it.is_open() && !it.is_excused => {
                Some((at, [theirs, it.node]))
            }
            _ => None,
        });
        let Some((goal, heads)) = own else { return };
        let turns = self.partings(heads, trial, lane);
        if turns.is_empty() || self.goals[goal].rejected.contains(trial) {
            return;
        }
        self.goals[goal].has_parted =
            self.goals[goal].has_parted || self.parts_clearly(heads, trial, lane, turns);
        if self.goals[goal].has_parted {
            self.try_graft(goal, heads, trial);
        }
    }

    /// Whether two heads differ however they are rounded, in one of some turns that uses both.
    fn parts_clearly(
        &mut self,
        heads: [Value; 2],
        trial: &Trial,
        lane: usize,
        mut turns: Vec<usize>,
    ) -> bool {
        let traces = [ORIGINAL, PORT].map(|side| self.trace(trial, Watch::new(side, lane)));
        let [Some(theirs), Some(ours)] = &traces else { return false };
        let steps = [(theirs, ORIGINAL), (ours, PORT)].map(|(trace, side)| {
            let is_used = trace.used();
            // What no input moves parts on every trial, as a loop's count does.
            let counts = |&it: &Value| {
                (is_used[it.index()] || !trace.is_free(it)) && !is_near_wild(trace, it, WILD_DEPTH)
            };
            Vec::from_iter(trace.of(heads[side]).map(|it| Some(it).filter(counts)))
        });
        turns.retain(|&turn| match steps.each_ref().map(|it| *it.get(turn)?) {
            [Some(own), Some(step)] => !is_forgotten(ours, step, theirs.word(own)),
            _ => false,
        });
        let is_float = self.pair.sides[PORT].kind(heads[PORT]) == Kind::Float;
        for nudges in NUDGES {
            if turns.is_empty() {
                break;
            }
            let runs = Vec::from_iter([Run::Plain].into_iter().chain(nudges.map(Run::Nudged)));
            let words = self.words_of(heads, &vec![trial.clone(); runs.len()], &runs);
            turns.retain(|&turn| {
                let runs = words.iter().skip(lane).step_by(self.team).filter_map(|it| it.get(turn));
                stays_apart(words[lane][turn], runs.copied(), is_float)
            });
        }
        !turns.is_empty()
    }

    /// Gives the port the original's values at a place. If that takes a result away from the original's,
    /// the port makes up for the difference. If it mends a clear difference, the device has the last word.
    fn try_graft(&mut self, goal: usize, heads: [Value; 2], trial: &Trial) {
        let is_clear = self.compare(from_ref(trial))[0] > CLEAR;
        let trials = [trial.clone(), trial.clone()];
        let (world, [original, port]) =
            (self.space.world(&trials, self.team), &mut self.pair.sides);
        let (mut theirs, mut ours) =
            (Log::new(original, heads[ORIGINAL], 2), Log::new(port, heads[PORT], 2));
        self.steps += original.run(&*world, 2, None, &mut theirs);
        ours.grafts = theirs.words;
        ours.grafts[..self.team].fill(Vec::new());
        self.steps += port.run(&*world, 2, None, &mut ours);
        let mut samples = changed(port, 1);
        samples.retain(|&it| is_clear || stands_out(port, 1, original, it));
        if !samples.is_empty() {
            self.goals[goal].progress = Progress::Shown(trial.clone(), samples);
        }
    }

    /// Looks around a trial on which the results differ a little for one on which they differ clearly.
    /// Where the sides `have_parted`, it looks even if the results are alike: a format may round it away.
    pub(super) fn widen(&mut self, mut trial: Trial, node: Value, watch: Watch, have_parted: bool) {
        let mut best = self.compare(from_ref(&trial))[0];
        for climb in 0..=CLIMBS {
            if (best == 0.0 && !have_parted) || best > CLEAR || self.is_spent() {
                return;
            }
            let Some(trace) = self.trace(&trial, watch) else { return };
            let near = if climb % 2 == 1 { Vec::new() } else { knobs_around(&trace, node) };
            let knobs = if near.is_empty() { knobs_of_results(&trace) } else { near };
            let (mutants, before) = (self.mutants(&trial, &knobs, 24), best);
            for (score, mutant) in
                self.keeping_short(&trace, |it| it.compare(&mutants)).into_iter().zip(mutants)
            {
                if score > best {
                    (best, trial) = (score, mutant);
                }
            }
            // Mere rounding stays below what it is measured against.
            if best < 0.6 && best < 2.0 * before {
                return;
            }
        }
    }
}

/// Whether two heads are dot products whose literal weights differ by more than rounding. Their products
/// part then, though a small one hardly ever shows in the sum.
pub(super) fn weigh_differently(sides: &[Side; 2], heads: [Value; 2]) -> bool {
    let [theirs, ours] = [ORIGINAL, PORT].map(|side| {
        let (program, node) = (sides[side].program, &sides[side].program[heads[side]]);
        let operands = node.operands.iter().filter(|_| node.op == Op::Dot);
        let mut sizes =
            Vec::from_iter(operands.filter_map(|&it| Some(program.literal(it)? << 1 >> 1)));
        sizes.sort_unstable();
        sizes
    });
    theirs.len() == ours.len()
        && theirs.into_iter().zip(ours).any(|(a, b)| gap(a, b).abs() > BEYOND_ROUNDING)
}

/// Whether the gap between two words lasts in the nudged `runs`. The values themselves may be unstable,
/// as after a hash noise, and then their gap varies.
fn stays_apart(plain: [u32; 2], runs: impl Iterator<Item = [u32; 2]>, is_float: bool) -> bool {
    // A run that takes both sides elsewhere, as to another triangle, says nothing of it.
    let telling = runs.filter(|[a, b]| a != b || plain.contains(a));
    let (gaps, plain) = (Vec::from_iter(telling.map(|[a, b]| gap(a, b))), gap(plain[0], plain[1]));
    let lasts = |&it: &f64| match is_float {
        true => it / plain > LASTING && it.abs() > BEYOND_ROUNDING,
        false => it != 0.0,
    };
    gaps.len() > 2 && gaps.iter().all(lasts)
}

/// Those that move a node, and what it is next combined with.
pub fn knobs_around(trace: &Trace, node: Value) -> Vec<Knob> {
    let mut distances = vec![u32::MAX; trace.steps.len()];
    for (step, own) in trace.program.iter() {
        let nearest = own.operands.iter().map(|it| distances[it.index()].saturating_add(1)).min();
        let is_own = trace.moment(step).node == node;
        distances[step.index()] = if is_own { 0 } else { nearest.unwrap_or(u32::MAX) };
    }
    slice(trace, trace.program.iter().map(|it| it.0).filter(|it| distances[it.index()] <= AROUND))
}

fn knobs_of_results(trace: &Trace) -> Vec<Knob> {
    slice(trace, trace.program.outputs.values().map(|it| it.0))
}

/// Whether a step, or one shortly before it, is wild.
fn is_near_wild(trace: &Trace, step: Value, depth: usize) -> bool {
    trace.is_wild(step)
        || (depth > 0 && trace.sources(step).iter().any(|&it| is_near_wild(trace, it, depth - 1)))
}

/// Whether each user of a step would give the same for another word, whatever the inputs, as a tighter
/// clamp does. One that changes in steps does not count, since a word nearby may cross them.
fn is_forgotten(trace: &Trace, step: Value, other: u32) -> bool {
    let mut users = trace.program.iter().filter(|it| it.1.operands.contains(&step));
    let forgets = |(user, node): (Value, &ir::Node)| {
        let operands = &node.operands;
        let word = |at: usize| if operands[at] == step { other } else { trace.word(operands[at]) };
        !(is_stepped(node.op) || matches!(node.op, Op::And | Op::UShr | Op::IShr | Op::UDiv))
            && operands.iter().all(|&it| it == step || !trace.is_free(it))
            && node.op.apply(operands.len(), word) == Some(trace.word(user))
    };
    trace.program.outputs.values().all(|it| it.0 != step) && users.all(forgets)
}
