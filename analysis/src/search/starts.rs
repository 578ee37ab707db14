//! Picks the trial that an attempt starts from.

use super::{
    Knob, Lack, Search, Trial,
    exact::propose_tie,
    goals::Goal,
    needs::Need,
    parting::knobs_around,
    path::Plan,
    relation::Relation,
    solve::slice,
    trace::{Trace, Watch},
};
use rand::{RngExt, seq::IndexedRandom};

/// The trials of the pool that are looked at for a start.
const STARTS: usize = 6;
/// The knobs that are turned at random, so that an attempt does not end where the last did.
const SHAKES: usize = 4;
/// The ways to an exact tie that are tried together.
const PROPOSALS: usize = 24;

impl Search<'_> {
    pub(super) fn some_of_pool(&mut self, count: usize) -> Vec<Trial> {
        self.pool.sample(&mut self.random, count).cloned().collect()
    }

    /// Whether an attempt leaves the team out at first. A lone pixel has no derivatives, and a lone thread
    /// lacks what the others share, which some paths need.
    fn goes_solo(&self, round: usize) -> bool {
        round % 4 != 3 && self.team > 1 && !self.has_derivatives
    }

    /// The plan of the nearest of some trials of the pool.
    pub(super) fn start(&mut self, goal: usize, round: usize) -> Option<Plan> {
        let (side, is_solo) = (self.goals[goal].side, self.goes_solo(round));
        if round % 3 == 2
            && let Some(alike) = self.made_alike(goal, Watch::new(side, 0))
        {
            return self.plan(goal, &alike, Watch::new(side, 0));
        }
        let recent = self.pool.last().filter(|_| round.is_multiple_of(2)).cloned();
        let resumed = (round % 3 != 2).then(|| self.resumed(goal)).flatten();
        let drawn = self.some_of_pool(STARTS);
        let mut best = None::<(f64, Plan)>;
        for mut trial in resumed.into_iter().chain(recent).chain(drawn).take(if round % 3 == 2 {
            2
        } else {
            STARTS
        }) {
            // Knobs set what the first lane reads, but another may have a task of its own.
            let lane = if self.random.random_ratio(1, 3) {
                self.random.random_range(0..self.team)
            } else {
                0
            };
            let watch = Watch { side, lane, is_solo };
            if self.goals[goal].is_at_step() && round % 2 == 1 {
                trial = self.with_simple_values(trial, goal, watch);
            }
            let is_fresh = !self.goals[goal].rejected.contains(&trial);
            let Some(plan) = is_fresh.then(|| self.plan(goal, &trial, watch)).flatten() else {
                continue;
            };
            let price =
                2 * u8::from(self.space.is_costly(&trial)) + 16 * u8::from(plan.path.is_flat);
            let cost =
                f64::from(plan.path.cost) + f64::from(price) + 3.0 * self.length(&plan.trace);
            if best.as_ref().is_none_or(|it| cost < it.0) {
                best = Some((cost, plan));
            }
        }
        best.map(|it| it.1)
    }

    /// A trial like that at which work on a goal's place was left. Most of the way is then open already.
    fn resumed(&mut self, goal: usize) -> Option<Trial> {
        let Goal { place, side, node, .. } = self.goals[goal];
        let (mut trial, _) = self.footholds[place].clone()?;
        let knobs = knobs_around(&self.trace(&trial, Watch::new(side, 0))?, node);
        for _ in 0..SHAKES {
            trial = self.mutants(&trial, &knobs, 1).pop().unwrap_or(trial);
        }
        Some(trial)
    }

    /// The floats that a goal's node depends on.
    fn float_knobs(&self, trace: &Trace, goal: usize) -> Vec<Knob> {
        let knobs = slice(trace, trace.of(self.goals[goal].node)).into_iter();
        knobs.filter(|&it| self.space.is_float(it) && !matches!(it, Knob::Corner(..))).collect()
    }

    /// A copy with each of some knobs at one of a few values.
    fn with_few_values(&mut self, trial: &Trial, knobs: &[Knob], values: &[f32]) -> Trial {
        let any =
            |&knob: &Knob| (knob, values[self.random.random_range(0..values.len())].to_bits());
        let turns = Vec::from_iter(knobs.iter().map(any));
        self.turned(trial, &turns, false).unwrap_or_else(|| trial.clone())
    }

    /// A copy in which little on the way to a goal's node needs rounding.
    fn with_simple_values(&mut self, trial: Trial, goal: usize, watch: Watch) -> Trial {
        let knobs = self.trace(&trial, watch).map(|it| self.float_knobs(&it, goal));
        self.with_few_values(&trial, &knobs.unwrap_or_default(), &[0.0, 0.5, 0.5, 1.0, 1.0, 2.0])
    }

    /// The plan of a copy in which the comparison that a path starts at ties, with no rounding before
    /// it. The knobs that make it so are frozen.
    pub(super) fn tied_exactly(
        &mut self,
        goal: usize,
        Plan { trace, path }: &Plan,
    ) -> Option<Plan> {
        let step = Some(path.nodes[0]).filter(|&it| trace.program[it].op.is_test())?;
        let tie = Relation::tie(&trace.program[step])?;
        let proposals = (0..self.batch_size(PROPOSALS)).filter_map(|_| {
            let turns = propose_tie(trace, step, &mut self.random);
            Some((self.turned(&trace.trial, &turns, false)?, turns))
        });
        let (trials, turns): (Vec<_>, Vec<_>) = proposals.unzip();
        let steps = Vec::from_iter(path.relations.iter().chain([&tie]).flat_map(Relation::reads));
        let broken = self.replay(trace, (&steps, &[]), &trials, |replay| {
            let is_broken = |it: &&Relation| replay.check(it).is_none_or(|it| !it.0);
            (!is_broken(&&tie)).then(|| path.relations.iter().filter(is_broken).count())
        });
        let best = (0..trials.len()).filter_map(|it| Some((broken[it]??, it))).min()?.1;
        self.frozen.extend(turns[best].iter().map(|it| it.0));
        self.plan(goal, &trials[best], trace.watch)
    }

    /// A trial that is in a goal's case because its inputs are much alike: points then meet, and
    /// vectors are parallel. A solver only creeps towards such an extreme.
    fn made_alike(&mut self, goal: usize, watch: Watch) -> Option<Trial> {
        let base =
            self.some_of_pool(1).pop().filter(|_| self.goals[goal].lack() != Some(Lack::Effect))?;
        let trace = self.trace(&base, watch)?;
        let step = trace.of(self.goals[goal].node).next()?;
        let relations = self.goals[goal].needs.iter().filter_map(|it| match it {
            Need::Relation(relation) => relation.map(|node| trace.near(step, node)),
            _ => None,
        });
        let relations = Some(Vec::from_iter(relations)).filter(|it| !it.is_empty())?;
        let knobs = self.float_knobs(&trace, goal);
        let trials = Vec::from_iter((0..self.batch_size(4096 / knobs.len().max(16))).map(|_| {
            let value = self.random.random_range(0.1..3.0);
            self.with_few_values(&base, &knobs, &[0.0, value])
        }));
        let steps = Vec::from_iter(relations.iter().flat_map(|it| it.reads()));
        let hold = self.replay(&trace, (&steps, &[]), &trials, |replay| {
            relations.iter().all(|it| replay.check(it).is_some_and(|it| it.0))
        });
        let mut found = Vec::from_iter(
            trials.into_iter().zip(hold).filter(|it| it.1 == Some(true)).map(|it| it.0),
        );
        // Opening a path from so narrow a case tends to leave it.
        self.compare(&found[..found.len().min(STARTS)]);
        found.pop()
    }
}
