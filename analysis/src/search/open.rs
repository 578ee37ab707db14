//! Moves a trial until a change in a goal's node can reach an output.

use super::{
    Knob, Search, Trial,
    goals::Aim,
    needs::{Need, Rules, is_stepped},
    path::{ANOTHER_TURN, Plan, Planner, Site},
    relation::{Reading, Relation},
    side::{Kind, gap},
    trace::{Moment, Trace, Watch},
};
use ir::{Memory, Op, Value};
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;
use std::{mem, slice::from_ref};

/// The most moves of one attempt, and those of them that may fail.
const MOVES: usize = 60;
const FAILURES: usize = 5;
/// A relation that has to be mended this often is at odds with another.
const SWINGS: usize = 4;
/// The most relations, each behind the one before, that are looked at for a move.
const DEPTH: usize = 4;
/// The most moves that help a change which dies on an open path.
const RESCUES: usize = 3;
/// A large slip that has shrunk to fewer ULP than this would hide a small one.
const ALIVE_ULPS: f64 = 2048.0;
/// What it costs to start where the sides agree, before a loop, and besides if that only reads the node.
const AGREEING: f32 = 6.0;
const BEFORE_LOOP: f32 = 10.0;
const DETOUR: f32 = 100.0;
/// What planning costs for each step of a trace, in lanes.
const PLANNING_STEPS: u64 = 12;

/// How far the relations of a path were made to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Open,
    /// Each has held, but making the last few hold breaks others.
    Conflict,
    Blocked,
}

impl Search<'_> {
    /// What has to hold for a goal on a trial.
    pub(super) fn plan(&mut self, goal: usize, trial: &Trial, watch: Watch) -> Option<Plan> {
        let trace = self.trace(trial, watch)?;
        let sites = self.sites(goal, &trace);
        let path = self.with_planner(goal, &trace, |planner, _, random| {
            planner.path(&sites, random).or_else(|| planner.visit(&sites, random))
        })?;
        Some(Plan { trace, path })
    }

    fn with_planner<T>(
        &mut self,
        goal: usize,
        trace: &Trace,
        work: impl FnOnce(&Planner, Reading, &mut super::Random) -> T,
    ) -> T {
        self.steps += PLANNING_STEPS * trace.steps.len() as u64;
        let (grudges, shuns_steps) =
            (mem::take(&mut self.grudges[trace.watch.side]), self.shuns_steps);
        let rules = Rules { trace, wants_numbers: self.goals[goal].aim != Aim::Hazard };
        let result = self.read(trace, |reading, random| {
            work(&Planner::new(rules, reading, &grudges, shuns_steps), reading, random)
        });
        self.grudges[trace.watch.side] = grudges;
        result
    }

    /// Each turn of a goal's node, and each step that could give it one more.
    fn sites(&mut self, goal: usize, trace: &Trace) -> Vec<Site> {
        let (node, aim, watch) = (self.goals[goal].node, self.goals[goal].aim, trace.watch);
        let steps = Vec::from_iter(trace.of(node));
        let gaps = match aim {
            Aim::Parting(theirs) if steps.len() > 1 => {
                self.partings([theirs, node], &trace.trial, watch.lane)
            }
            _ => Vec::new(),
        };
        let own = steps.into_iter().enumerate().filter_map(|(turn, step)| {
            let needs =
                self.goals[goal].needs.iter().map(|it| it.map(|node| trace.near(step, node)));
            let cost = if gaps.is_empty() || gaps.contains(&turn) { 0.0 } else { AGREEING };
            Some(Site { step, needs: needs.collect::<Option<_>>()?, cost })
        });
        let program = self.pair.sides[watch.side].program;
        let mut follows = vec![false; program.nodes.len()];
        for (value, it) in program.iter().skip(node.index()) {
            follows[value.index()] =
                value == node || it.operands.iter().any(|it| follows[it.index()]);
        }

        let detours = Vec::from_iter(program.loops.iter().map(|it| {
            let is_reader = follows[it.running.index()..=it.repeat.index()].contains(&true);
            is_reader.then_some(if it.running <= node { 0.0 } else { DETOUR })
        }));
        let further =
            trace.program.iter().filter(|it| trace.word(it.0) == 0).filter_map(|(step, it)| {
                let cost = match it.op {
                    Op::Running(id) => BEFORE_LOOP + detours[id.0 as usize]?,
                    Op::Repeat(id) => ANOTHER_TURN + detours[id.0 as usize]?,
                    _ => return None,
                };
                Some(Site { step, needs: vec![Need::Holds(step, true)], cost })
            });
        own.chain(further).collect()
    }

    /// Moves a trial until all holds on the goal's path, or no move helps.
    pub(super) fn open_path(&mut self, goal: usize, plan: Plan) -> (Plan, Reach) {
        let (plan, reach) = self.make_moves(goal, plan, 0);
        let Watch { side, lane, is_solo } = plan.trace.watch;
        // What has resisted alone gets one more try.
        let failures = if reach == Reach::Open { 0 } else { FAILURES - 1 };
        match is_solo.then(|| self.plan(goal, &plan.trace.trial, Watch::new(side, lane))).flatten()
        {
            Some(whole) => match self.make_moves(goal, whole, failures) {
                (plan, Reach::Open) => (plan, Reach::Open),
                (plan, last) => (plan, if reach == Reach::Open { last } else { reach }),
            },
            None => (plan, reach),
        }
    }

    fn make_moves(&mut self, goal: usize, mut plan: Plan, mut failures: usize) -> (Plan, Reach) {
        let (mut rescues, mut conflicts) = (0, 0);
        let mut mended = FxHashMap::<Vec<Moment>, usize>::default();
        for _ in 0..MOVES {
            if failures == FAILURES || self.is_spent() {
                break;
            }
            self.is_thrifty = failures < FAILURES / 2;
            // A knob that sets a whole channel would make a texture flat that has to vary.
            let channels = plan
                .path
                .varied
                .iter()
                .flat_map(|&view| (0..4).map(move |it| Knob::Column(Memory::View(view), it)));
            match self.is_thrifty {
                true => self.frozen.extend(channels.filter(|_| !plan.path.is_flat)),
                false => self.frozen.retain(|it| !matches!(it, Knob::Column(..))),
            }
            let moved = match self.target(goal, &mut plan, failures) {
                Some(target) => {
                    let swings = mended
                        .entry(target.nodes().map(|it| plan.trace.moment(it)).collect())
                        .or_default();
                    let is_conflict = *swings >= SWINGS
                        || plan.path.relations.iter().any(|it| it.contradicts(&target));
                    let made = if is_conflict {
                        None
                    } else {
                        self.improve(&plan, &plan.path.relations, &target, false)
                    };
                    *swings += usize::from(made.as_ref().is_some_and(|it| it.holds));
                    if made.is_none() {
                        (failures, conflicts) =
                            (failures + 1, conflicts + usize::from(is_conflict));
                        let nodes = target.nodes().map(|it| plan.trace.moment(it).node);
                        nodes.for_each(|it| self.grudges[plan.trace.watch.side][it.index()] += 2.0);
                    }
                    made.map_or_else(|| plan.trace.trial.clone(), |it| it.trial)
                }
                None => {
                    rescues += 1;
                    match (rescues <= RESCUES).then(|| self.rescue(&plan)).flatten() {
                        Some(trial) => trial,
                        None => return (plan, Reach::Open),
                    }
                }
            };
            let Some(next) = self.plan(goal, &moved, plan.trace.watch) else { break };
            plan = next;
        }
        (plan, if 2 * conflicts > FAILURES { Reach::Conflict } else { Reach::Blocked })
    }

    /// The relation to work on next, if any does not hold. What it waits for joins the plan.
    fn target(
        &mut self,
        goal: usize,
        Plan { trace, path }: &mut Plan,
        failures: usize,
    ) -> Option<Relation> {
        self.with_planner(goal, trace, |planner, reading, random| {
            let pick = |relations: &[Relation], random: &mut _| {
                let unmet =
                    Vec::from_iter(relations.iter().copied().filter(|it| !it.holds(reading)));
                // What comes later in the program tends to depend on what comes earlier.
                let earliest = unmet.iter().min_by_key(|it| it.nodes().max());
                if failures.is_multiple_of(2) { earliest } else { unmet.choose(random) }.copied()
            };
            let mut target = pick(&path.relations, random)?;
            for _ in 0..if failures == 1 { 0 } else { DEPTH } {
                let mut behind = planner.behind(&target, random);
                behind.retain(|it| path.relations.iter().all(|own| !own.contradicts(it)));
                path.relations.extend(&behind);
                let Some(first) = pick(&behind, random) else { break };
                target = first;
            }
            Some(target)
        })
    }

    /// A trial on which a change gets further along a path that is open. It may cancel out where it has
    /// come by two ways, or fade by degrees.
    fn rescue(&mut self, plan: &Plan) -> Option<Trial> {
        let trial = &plan.trace.trial;
        let (reached, _) = self.follow(plan, from_ref(trial)).pop()??;
        let dead = *plan.path.nodes.get(reached)?;
        self.grudges[plan.trace.watch.side][plan.trace.moment(dead).node.index()] += 1.0;
        let knobs = super::solve::slice(&plan.trace, [dead]);
        let mutants = self.mutants(trial, &knobs, 16);
        let outcomes = self.keeping_short(&plan.trace, |it| it.follow(plan, &mutants));
        let better = mutants.into_iter().zip(outcomes).filter_map(|it| Some((it.0, it.1?)));
        let better = better.filter(|(_, (further, _))| *further > reached);
        better.min_by_key(|&(_, (further, broken))| (broken, usize::MAX - further)).map(|it| it.0)
    }

    /// For each trial, how many steps of a path a large slip moves, and how many relations do not hold.
    fn follow(
        &mut self,
        Plan { trace, path }: &Plan,
        trials: &[Trial],
    ) -> Vec<Option<(usize, usize)>> {
        let op = |step: Value| trace.program[step].op;
        let has_word = |step: Value| trace.kind(step) != Kind::State;
        let jumps =
            path.nodes[1..].iter().filter(|&&it| is_stepped(op(it)) || path.step == Some(it));
        let slipping = Vec::from_iter(path.nodes[..1].iter().chain(jumps).copied());
        let steps = Vec::from_iter(
            path.relations.iter().flat_map(Relation::reads).chain(path.nodes.clone()),
        );
        if !has_word(path.nodes[0]) {
            return Vec::new();
        }
        let twice = Vec::from_iter(trials.iter().flat_map(|it| [it.clone(), it.clone()]));
        let runs = self.replay(trace, (&steps, &slipping), &twice, |it| {
            let broken = path.relations.iter().filter(|own| it.check(own).is_some_and(|it| !it.0));
            (Vec::from_iter(path.nodes.iter().map(|&step| it.word(step))), broken.count())
        });
        let each = runs.as_chunks().0.iter().map(|[plain, slipped]| {
            let ((plain, broken), (slipped, _)) = (plain.as_ref()?, slipped.as_ref()?);
            let is_alive = |&(&step, words): &(&Value, (&Option<u32>, &Option<u32>))| match words {
                _ if !has_word(step) || matches!(op(step), Op::Sample(_) | Op::Load(_)) => true,
                (&Some(a), &Some(b)) if trace.kind(step) == Kind::Float => {
                    gap(a, b).abs() >= ALIVE_ULPS
                }
                (a, b) => a.is_some() && a != b,
            };
            Some((
                path.nodes.iter().zip(plain.iter().zip(slipped)).take_while(is_alive).count(),
                *broken,
            ))
        });
        each.collect()
    }
}
