//! Finds the invocations of failing trials in which the programs differ, and has those explained.

use super::{Watched, space::Scenes};
use crate::{
    explain::{Case, Explanation},
    judge::PlaneKind,
    pair::{
        inputs::{Generator, Inputs},
        plan::Plan,
        proof::Attempt,
        scene::SIDE,
        trials::{Runner, Tried},
    },
    report::ProofSide,
};
use analysis::{
    explain::Failures,
    search::{Space, Trial},
};
use d3d11::Stage;
use shaders::Names;

/// The invocations of a trial that are looked through, and the trials that a remedy has to mend.
const INVOCATIONS: usize = 48;
const TRIALS: usize = 8;
/// The random trials that it must not spoil, and the most invocations of those.
const DRAWS: usize = 32;
const DRAWN_LANES: usize = 128;

/// The explanation of `shown` by the open places of a proof, if one of them accounts for it. The
/// sides also differ on the `others`.
pub fn explain(
    runner: &Runner,
    generator: Generator,
    attempt: &Attempt,
    shown: &Tried,
    others: &[Inputs],
) -> Option<Explanation> {
    let (Attempt::Made(programs, proof), plan) = (attempt, runner.plan) else { return None };
    // A case has rewritten its port's program, so a change to that is none to the port's source.
    if plan.harness.is_some() {
        return None;
    }
    let programs = programs.each_ref();
    let (mut scenes, team) =
        (Scenes::new(plan, generator, Some(programs)), analysis::search::team(programs));
    let drawn = Vec::from_iter(
        (0..(DRAWN_LANES / team).clamp(2, DRAWS)).map(|_| Trial::from(scenes.draw_usual())),
    );
    let watch = |inputs: &Inputs| {
        let foci = foci(plan, shown, inputs, team).into_iter();
        let trials = Vec::from_iter(
            foci.map(|focus| Trial::from(Watched { inputs: inputs.clone(), focus })),
        );
        let failures = Failures {
            world: &*scenes.world(&trials, team),
            trials: trials.len(),
            confirmed: 0,
            team,
        };
        let plainest = analysis::explain::plainest(programs, &failures);
        (plainest.is_some(), trials[plainest.unwrap_or(0)].clone())
    };
    // The zeros of a shrunk trial can hide the difference from the evaluator, as a NaN on both sides.
    let watched =
        Vec::from_iter([&shown.inputs].into_iter().chain(others.iter().take(TRIALS)).map(watch));
    let mut trials = Vec::from_iter(watched.iter().filter(|it| it.0).map(|it| it.1.clone()));
    trials.extend(trials.is_empty().then(|| watched[0].1.clone()));
    let confirmed = trials.len();
    trials.extend(drawn);

    let shaders = plan.sides.each_ref().map(|it| &**it);
    let (names, world) = (Names::of_pair(shaders), scenes.world(&trials, team));
    let case = |places| Case {
        sides: [0, 1].map(|at| ProofSide {
            shader: shaders[at],
            program: programs[at],
            names: &names[at],
        }),
        places,
        failures: Failures { world: &*world, trials: trials.len(), confirmed, team },
        focus: Watched::from(&trials[0]).focus,
    };
    // The places that only a NaN keeps open would be suspects of every difference.
    let mut lists = proof.open_for_numbers.iter().chain([&proof.open]);
    let mut explanation =
        lists.find_map(|places| case(&places[..]).explain(runner.engine, &shown.trial()))?;
    if !watched[0].0 && watched.iter().any(|it| it.0) {
        explanation.notes.push("These values are from an input that was not shrunk.".into());
    }
    Some(explanation)
}

/// The invocations that may be behind a difference.
fn foci(plan: &Plan, shown: &Tried, inputs: &Inputs, team: usize) -> Vec<[u32; 3]> {
    let [across, down, deep] = match plan.stage {
        Stage::Pixel if team > 1 => [1, 1, plan.samples],
        Stage::Pixel => [SIDE, SIDE, 1],
        Stage::Vertex => [plan.vertices(), plan.instances(inputs), 1],
        _ if team > 1 => [1; 3],
        _ => plan.threads().map(|it| it.min(8)),
    };
    let all =
        (0..deep).flat_map(|z| (0..down).flat_map(move |y| (0..across).map(move |x| [x, y, z])));
    // Most threads write the element of their own number.
    let own = shown.ruling.worst().filter(|_| plan.stage != Stage::Pixel).and_then(|worst| {
        let sample = worst.finding.statistics.max_over_tolerance()?;
        Some(if let PlaneKind::Field { .. } = worst.original.origin {
            [sample.y, 0, 0]
        } else {
            [sample.x, sample.y, 0]
        })
    });
    own.filter(|_| *inputs == shown.inputs).into_iter().chain(all.take(INVOCATIONS)).collect()
}
