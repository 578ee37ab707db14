//! Lets the search of `analysis` choose among the trials of a plan, and puts them on the device.

mod device;
mod explain;
mod knobs;
mod relatives;
mod simulator;
mod space;
mod spots;
mod world;

pub use explain::explain;
pub use simulator::Simulator;

use super::{
    Error, Options,
    inputs::{Generator, Inputs},
    plan::Plan,
    proof::Attempt,
    series::{Failure, Series},
};
use crate::{
    describe,
    limits::Values,
    verdict::{Doubt, Note, Party},
};
use analysis::{
    prove::Place,
    search::{Findings, Lack, Trial, Untested},
};
use device::Bench;
use ir::{Op, Program, Value};
use shaders::Names;
use space::Scenes;
use std::{iter::successors, ops::ControlFlow};

/// The most by which a number differs from how it prints with six decimals.
const SIX_DECIMALS: f32 = 5e-7;
/// The places that reasons name. The report of the proof marks them all.
const NAMED_PLACES: usize = 4;
/// The trials of unusual sizes that run where the code cannot be analysed.
const BLIND_TRIALS: usize = 8;

/// A trial's inputs, and which invocation of it is watched: a pixel of the square and its sample, a
/// vertex and its instance, or a thread.
#[derive(Clone)]
struct Watched {
    inputs: Inputs,
    focus: [u32; 3],
}

impl From<&Trial> for Watched {
    fn from(trial: &Trial) -> Self {
        let (focus, sources) = trial.sources.split_last().expect("a trial ends with its focus");
        let focus = focus.words();
        Self { inputs: Inputs { sources: sources.to_vec() }, focus: [focus[0], focus[1], focus[2]] }
    }
}

impl From<Watched> for Trial {
    fn from(Watched { inputs: Inputs { mut sources }, focus }: Watched) -> Self {
        sources.push(focus.to_vec().into());
        Self { sources }
    }
}

/// What a search leaves when no trial differs.
#[derive(Default)]
pub struct Searched {
    /// For each open place, whether it has its evidence.
    pub is_tested: Vec<bool>,
    pub doubts: Vec<Doubt>,
    pub note: Option<Note>,
}

/// Searches what an attempt at a proof left open. The trials that pass join the series.
pub fn search(
    series: &mut Series,
    generator: Generator,
    attempt: &Attempt,
    options: &Options,
) -> Result<ControlFlow<Failure, Searched>, Error> {
    let (plan, deadline) = (series.runner.plan, series.deadline);
    let loose =
        matches!(attempt, Attempt::Impossible(_)).then(|| Attempt::to_test(&plan.sides, options));
    let (programs, proof) = match loose.as_ref().unwrap_or(attempt) {
        Attempt::Made(made) => (made.programs.each_ref(), &made.proof),
        Attempt::Identical => return Ok(ControlFlow::Continue(Searched::default())),
        Attempt::Impossible(error) => {
            let mut scenes = Scenes::new(plan, generator, None);
            let trials = (0..BLIND_TRIALS).map(|_| scenes.draw_large().inputs).collect();
            let searched =
                Searched { doubts: vec![Doubt::Unanalysed(error.clone())], ..Searched::default() };
            return Ok(series
                .try_all(trials, false)?
                .map_or(ControlFlow::Continue(searched), ControlFlow::Break));
        }
    };
    let mut scenes = Scenes::new(plan, generator, Some(programs));
    let known = Vec::from_iter(series.inputs().into_iter().map(|it| scenes.watch(it).into()));
    let mut bench = Bench::new(series, analysis::search::team(programs));
    let terms = analysis::search::Options {
        seed: options.seed,
        strict: options.policy.strict,
        deadline,
        skips_evidence: false,
    };
    let findings =
        analysis::search::search(programs, proof, (&mut scenes, &mut bench), &known, terms);
    Ok(match bench.finish()? {
        Some(failure) => ControlFlow::Break(failure),
        None => {
            let mut findings = findings.expect("only a failure or an error ends a search");
            findings.untested.retain(|it| !is_ruled_out(it, programs[it.side], plan, options));
            let mut searched = conclude(plan, programs, &proof.open, &findings);
            let is_precise = programs.map(|it| it.nodes.iter().any(|it| it.is_precise));
            searched
                .doubts
                .extend((terms.strict && is_precise == [true, false]).then_some(Doubt::NotPrecise));
            ControlFlow::Continue(searched)
        }
    })
}

/// Whether a missing arm is one that the terms of the check leave no way to see: that of a clamp which
/// states an input's domain, or of an epsilon which a listing with six decimals shows as zero.
fn is_ruled_out(untested: &Untested, program: &Program, plan: &Plan, options: &Options) -> bool {
    use Op::*;
    // What a minimum or maximum limits, and its literal bound.
    let bounded = |value: Value| match (program[value].op, &program[value].operands[..]) {
        (Min | Max | IMin | IMax | UMin | UMax, &[own, bound]) => {
            Some((own, program.literal(bound)?))
        }
        _ => None,
    };
    let is_arm = matches!(untested.lack, Lack::Arm | Lack::Difference);
    let Some((_, bound)) = bounded(untested.node).filter(|_| is_arm) else {
        return false;
    };
    let first = successors(Some(untested.node), |&it| Some(bounded(it)?.0)).last();
    let is_of_input = first
        .is_some_and(|it| matches!(program[it].op, Input(_) | Constant(_) | Channel(_) | Load(_)));
    let is_epsilon =
        program[untested.node].op.gives_float() && f32::from_bits(bound).abs() <= SIX_DECIMALS;
    // The formats of a case give domains too.
    let is_end = |it: &Values| it.ends().map(|end| it.bits(end)).contains(&bound);
    let is_limited = !options.limits.is_empty() || plan.limits.values.values().any(is_end);
    (is_of_input && is_limited) || (is_epsilon && !plan.sides[0].intervals().is_empty())
}

/// Names the first missing evidence of each place, by its line.
fn conclude(
    plan: &Plan,
    programs: [&Program; 2],
    places: &[Place],
    findings: &Findings,
) -> Searched {
    let sides = plan.shaders().each_ref().map(|it| &**it);
    let names = match plan.harness {
        Some(_) => Names::of_case(sides),
        None => Names::of_pair(sides),
    };
    let place = |side: usize, node: Value| {
        let span = programs[side][node].span;
        let (party, line) = ([Party::Original, Party::Port][side], names[side].span(span));
        let expression = describe::expression(programs[side], &names[side], node, &[node]);
        let line = line.rsplit(['/', '\\']).next().unwrap_or(&line);
        format!("`{expression}` at {line} of the {party}")
    };
    let undefined = findings
        .undefined
        .iter()
        .map(|&(hazard, node)| Doubt::UndefinedResult { place: place(1, node), hazard });
    // The port's line is the one to look at, where it has one.
    let firsts = findings
        .untested
        .chunk_by(|a, b| a.place == b.place)
        .map(|all| all.iter().find(|it| it.side == 1).unwrap_or(&all[0]));
    let untested =
        firsts.map(|it| Doubt::Untested { place: place(it.side, it.node), lack: it.lack });
    let is_tested = |(at, place): (usize, &Place)| {
        findings.untested.iter().all(|it| it.place != at)
            && findings.undefined.iter().all(|it| !place.nodes[1].contains(&it.1))
    };
    Searched {
        is_tested: places.iter().enumerate().map(is_tested).collect(),
        doubts: undefined.take(NAMED_PLACES).chain(untested.take(NAMED_PLACES)).collect(),
        note: findings.by_nan.map(|node| Note::DiffersByNan(place(1, node))),
    }
}
