//! Computes samples of trials in the IR's evaluator, for the judge.

use super::{Watched, space::Scenes, spots};
use crate::{
    judge::{self, Reruns, Ruling, Spot},
    pair::{
        inputs::{Generator, Inputs},
        plan::Plan,
        proof::Attempt,
        scene::{self, SIDE},
    },
};
use analysis::{
    rounding::{Pair, Run},
    search::{Sample, Space, Trial, team},
};
use casefile::Setup;
use d3d11::Stage;
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, sync::Arc};

/// The most nodes of all invocations of a trial that is simulated, and of one batch.
const TRIAL_WORDS: usize = 1 << 24;
const BATCH_WORDS: usize = 1 << 21;

/// The steps of plain runs beyond which the device is the quicker at a round, for a program of so many
/// nodes. The device must first compile a pipeline, which takes a time that grows with their square.
/// It does so only once, so no round gets over ten times as many.
const ROUND_STEPS: u64 = 100_000_000;
const ROUND_NODES: u64 = 1_300;

/// For each sample: the focus of the team that computes it, which of its results it is, and that
/// result on each side.
type Sources = FxHashMap<Spot, ([u32; 3], Sample, [u32; 2])>;

/// The two programs of a plan, ready to run.
pub struct Simulator<'a> {
    scenes: Scenes<'a>,
    pair: Pair<'a>,
    team: usize,
    nodes: usize,
    is_exact: bool,
    /// Those of a plain run of one team of the last trial.
    team_steps: u64,
    /// Those that it has taken. A step is one node in one lane.
    pub steps: u64,
}

/// A simulator, with the trials that are being judged.
pub struct Simulation<'s, 'a> {
    simulator: &'s mut Simulator<'a>,
    trials: &'s [(&'s Inputs, Arc<Setup>)],
    /// Those of the last trial that was asked for.
    sources: Option<(usize, Sources)>,
}

impl<'a> Simulator<'a> {
    /// `None` unless the programs round wherever the shaders do. A case's wiring is folded into them,
    /// and a listing's six decimals are more than a rounding error.
    pub fn new(plan: &'a Plan, attempt: &'a Attempt) -> Option<Self> {
        let Attempt::Made(made) = attempt else { return None };
        let is_faithful = plan.harness.is_none() && plan.sides[0].intervals().is_empty();
        let programs =
            is_faithful.then(|| made.unpinned.as_ref().unwrap_or(&made.programs).each_ref())?;
        let (generator, team) = (Generator::new(plan, &BTreeSet::new(), 0), team(programs));
        let pair = Pair::new(programs, team);
        let is_exact = pair.is_exact();
        Some(Self {
            scenes: Scenes::new(plan, generator, Some(programs)),
            pair,
            team,
            is_exact,
            team_steps: 0,
            nodes: programs.iter().map(|it| it.nodes.len()).fold(1, usize::max),
            steps: 0,
        })
    }

    /// For some trials, each with the original's setup.
    pub fn of<'s>(&'s mut self, trials: &'s [(&'s Inputs, Arc<Setup>)]) -> Simulation<'s, 'a> {
        Simulation { simulator: self, trials, sources: None }
    }

    /// That of each team of a trial, or none if they are too many.
    fn foci(&self, inputs: &Inputs) -> Vec<[u32; 3]> {
        let plan = self.scenes.plan;
        let (ends, team) = match plan.stage {
            Stage::Pixel => ([SIDE, SIDE, plan.samples], [2, 2, 1]),
            Stage::Vertex => ([plan.vertices(), plan.instances(inputs), 1], [1; 3]),
            _ => {
                let (groups, threads) = (scene::groups(inputs), plan.threads());
                ([0, 1, 2].map(|axis| groups[axis] * threads[axis]), threads)
            }
        };
        if ends.iter().fold(self.nodes, |words, &it| words.saturating_mul(it as usize))
            > TRIAL_WORDS
        {
            return Vec::new();
        }
        let along = move |axis: usize| {
            (0..ends[axis]).step_by(if self.team > 1 { team[axis] as usize } else { 1 })
        };
        let rows = along(2).flat_map(|z| along(1).map(move |y| (y, z)));
        rows.flat_map(|(y, z)| along(0).map(move |x| [x, y, z])).collect()
    }

    /// Makes each run of each team, and has the results read.
    fn run(
        &mut self,
        inputs: &Inputs,
        work: &[([u32; 3], Run)],
        mut read: impl FnMut(&Pair, usize, [u32; 3]),
    ) {
        for batch in work.chunks((BATCH_WORDS / self.nodes / self.team).max(1)) {
            let watch = |&(focus, _): &_| Trial::from(Watched { inputs: inputs.clone(), focus });
            let (trials, runs): (Vec<_>, Vec<_>) = batch.iter().map(|it| (watch(it), it.1)).unzip();
            self.steps += self.pair.run(&*self.scenes.world(&trials, self.team), &runs);
            batch.iter().enumerate().for_each(|(nth, it)| read(&self.pair, nth, it.0));
        }
    }
}

impl judge::Simulator for Simulation<'_, '_> {
    fn run(
        &mut self,
        trial: usize,
        ruling: &Ruling,
        spots: &[Spot],
        runs: &[Run],
    ) -> Vec<Option<Reruns>> {
        let (simulator, (inputs, setup)) = (&mut *self.simulator, &self.trials[trial]);
        let (plan, is_quad, cleared) =
            (simulator.scenes.plan, simulator.team > 1, scene::UNTOUCHED.to_bits());
        self.sources.take_if(|it| it.0 != trial);
        let (_, sources) = self.sources.get_or_insert_with(|| {
            let (mut sources, layout) =
                (FxHashMap::default(), spots::Layout { plan, inputs, setup, ruling, is_quad });
            let work =
                Vec::from_iter(simulator.foci(inputs).into_iter().map(|it| (it, Run::Plain)));
            let before = simulator.steps;
            simulator.run(inputs, &work, |pair, nth, focus| {
                sources.extend(pair.samples(nth).filter_map(|sample| {
                    let spot = layout.spot(focus, sample)?;
                    Some((spot, (focus, sample, pair.words(nth, sample, cleared)?)))
                }));
            });
            simulator.team_steps = (simulator.steps - before) / work.len().max(1) as u64;
            (trial, sources)
        });
        if runs == [Run::Plain] || simulator.is_exact {
            return spots
                .iter()
                .map(|it| Some(vec![Some(sources.get(it)?.2); runs.len()]))
                .collect();
        }
        let mut wanted = FxHashMap::<_, Vec<_>>::default();
        for (at, &(focus, sample, _)) in
            spots.iter().enumerate().filter_map(|(at, it)| Some((at, sources.get(it)?)))
        {
            wanted.entry(focus).or_default().push((at, sample));
        }
        let work = Vec::from_iter(
            wanted.keys().flat_map(|&focus| runs.iter().map(move |&run| (focus, run))),
        );
        let mut reruns = vec![None::<Reruns>; spots.len()];
        let worth = ROUND_STEPS * (simulator.nodes as u64 / ROUND_NODES).pow(2).clamp(1, 10);
        if simulator.team_steps * work.len() as u64 > worth {
            return reruns;
        }
        simulator.run(inputs, &work, |pair, nth, focus| {
            for &(at, sample) in &wanted[&focus] {
                reruns[at].get_or_insert_default().push(pair.words(nth, sample, cleared));
            }
        });
        reruns
    }
}
