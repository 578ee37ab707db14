//! Finds the invocations of failing trials in which the programs differ, and has those explained.

use super::{Watched, relatives, space::Scenes};
use crate::{
    explain::{Explanation, Location, Part, Wording, changed_spans},
    judge::PlaneKind,
    pair::{
        inputs::{Generator, Inputs},
        plan::Plan,
        proof::Attempt,
        scene::SIDE,
        trials::{Runner, Tried},
    },
};
use analysis::{
    explain::{Failures, Hints},
    prove,
    search::{Space, Trial},
};
use d3d11::Stage;
use ir::{Input, eval::World};
use shaders::{Names, Shader, program};
use std::collections::BTreeSet;

/// The invocations of a trial that are looked through, and the trials that a remedy has to mend.
const INVOCATIONS: usize = 48;
const TRIALS: usize = 8;
/// The relatives of those that it has to mend too.
const RELATIVES: usize = 6;
/// The random trials that it must not spoil, and the most invocations of those. As many are relatives.
const DRAWS: usize = 16;
const DRAWN_LANES: usize = 64;

/// The explanation of `shown`, if the evaluator shows its difference. The sides also differ on the `others`.
pub fn explain(
    runner: &Runner,
    attempt: &Attempt,
    shown: &Tried,
    others: &[Inputs],
) -> Option<Explanation> {
    let plan = runner.plan;
    // A case has rewritten its port's scene, which these trials do not show.
    if plan.harness.is_some() {
        return None;
    }
    let inputs = Vec::from_iter([&shown.inputs].into_iter().chain(others.iter().take(TRIALS)));
    let failing = Failing { plan, inputs, writer: writer(plan, shown) };
    failing.explain(attempt, Explanation::of_pair(runner.engine, &shown.trial(), plan.stage))
}

/// Inputs on which the device has shown a difference. The first are the ones that are reported.
struct Failing<'a> {
    plan: &'a Plan,
    inputs: Vec<&'a Inputs>,
    /// The invocation that likely made the difference of the first.
    writer: Option<[u32; 3]>,
}

impl Failing<'_> {
    fn explain(&self, attempt: &Attempt, mut explanation: Explanation) -> Option<Explanation> {
        let [original, port] = self.plan.sides.each_ref().map(|it| &**it);
        let plain = port.unoptimised(original);
        if plain.is_some_and(|it| {
            self.blame([original, &it], &own_hints([original, &it]), &mut explanation).is_some()
        }) {
            explanation.forget_instructions_of_port();
        } else {
            self.blame([original, port], &hints(attempt, [original, port]), &mut explanation)?;
        }
        Some(explanation)
    }

    fn blame(
        &self,
        shaders: [&Shader; 2],
        hints: &Hints,
        explanation: &mut Explanation,
    ) -> Option<()> {
        let programs = program::paired(shaders, &program::verbatim(shaders[1]).ok()?).ok()?;
        let (plan, programs) = (self.plan, programs.each_ref());
        let mut scenes =
            Scenes::new(plan, Generator::new(plan, &BTreeSet::new(), 0), Some(programs));
        let team = analysis::search::team(programs);
        let teams = [team; 2];
        let drawn = Vec::from_iter(
            (0..(DRAWN_LANES / team).clamp(2, DRAWS)).map(|_| Trial::from(scenes.draw_usual())),
        );
        let watch = |(nth, &inputs): (usize, &&Inputs)| {
            let foci = self.writer.filter(|_| nth == 0).into_iter().chain(foci(plan, inputs, team));
            let trials = Vec::from_iter(
                foci.map(|focus| Trial::from(Watched { inputs: inputs.clone(), focus })),
            );
            let world = scenes.world(&trials, team);
            let failures =
                Failures { worlds: [&*world; 2], trials: trials.len(), confirmed: 0, teams };
            let plainest = analysis::explain::plainest(programs, &failures);
            (plainest.is_some(), trials[plainest.unwrap_or(0)].clone())
        };
        // The zeros of a shrunk trial can hide the difference from the evaluator, as a NaN on both sides.
        let watched = Vec::from_iter(self.inputs.iter().enumerate().map(watch));
        let mut trials = Vec::from_iter(watched.iter().filter(|it| it.0).map(|it| it.1.clone()));
        trials.extend(trials.is_empty().then(|| watched[0].1.clone()));
        // The second trial was not shrunk, unless there is only one.
        let relatives = relatives::of(&trials[1 % trials.len()], &mut scenes, programs);
        let mut failing = relatives.failing.into_iter();
        trials.splice(1..1, failing.by_ref().take(RELATIVES));
        let confirmed = trials.len();
        let near = failing.chain(relatives.passing);
        trials.extend(near.zip(drawn).flat_map(<[_; 2]>::from));

        let world = scenes.world(&trials, team);
        let failures = Failures { worlds: [&*world; 2], trials: trials.len(), confirmed, teams };
        let diagnosis = analysis::explain::explain(programs, &failures, hints)?;
        let focus = Watched::from(&trials[0]).focus;
        explanation.location = Some(location(plan.stage, focus, &*world, diagnosis.lane));
        Wording::new(shaders, programs, Names::of_pair(shaders)).describe(&diagnosis, explanation);
        if !watched[0].0 && watched.iter().any(|it| it.0) {
            explanation.notes.push("These values are from an input that was not shrunk.".into());
        }
        Some(())
    }
}

fn hints(attempt: &Attempt, shaders: [&Shader; 2]) -> Hints {
    let mut hints = Hints { changed: changed_spans(shaders), ..Hints::default() };
    if let Attempt::Made(made) = attempt {
        let (programs, proof) = (&made.programs, &made.proof);
        hints.add(programs.each_ref(), proof);
    }
    hints
}

/// For a build that has had no proof.
fn own_hints(shaders: [&Shader; 2]) -> Hints {
    let mut hints = Hints::default();
    if let Ok(programs) = shaders::programs_to_test(shaders) {
        let programs = programs.each_ref();
        let terms = prove::Options { ignores_nan: true, ..prove::Options::of(shaders, programs) };
        hints.add(programs, &prove::prove(programs, &terms));
    }
    hints
}

fn location(stage: Stage, focus: [u32; 3], world: &dyn World, lane: usize) -> Location {
    let input = |input| world.input(lane, input, &[]);
    let (part, invocation) = match stage {
        Stage::Vertex => (Part::Vertex, format!("vertex {} of instance {}", focus[0], focus[1])),
        Stage::Pixel => {
            let [x, y] = [0, 1].map(|axis| f32::from_bits(input(Input::Position(axis))) as u32);
            (Part::Pixel, format!("pixel ({x}, {y})"))
        }
        _ => {
            let [x, y, z] = [0, 1, 2].map(|axis| input(Input::ThreadId(axis)));
            (Part::Compute, format!("thread ({x}, {y}, {z})"))
        }
    };
    Location { part, pass: None, invocation }
}

/// The invocations that may be behind a difference.
fn foci(plan: &Plan, inputs: &Inputs, team: usize) -> impl Iterator<Item = [u32; 3]> {
    let [across, down, deep] = match plan.stage {
        Stage::Pixel if team > 1 => [1, 1, plan.samples],
        Stage::Pixel => [SIDE, SIDE, 1],
        Stage::Vertex => [plan.vertices(), plan.instances(inputs), 1],
        _ if team > 1 => [1; 3],
        _ => plan.threads().map(|it| it.min(8)),
    };
    let rows = (0..deep).flat_map(move |z| (0..down).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (0..across).map(move |x| [x, y, z])).take(INVOCATIONS)
}

/// Most threads and vertices write the element of their own number.
fn writer(plan: &Plan, shown: &Tried) -> Option<[u32; 3]> {
    let worst = shown.ruling.worst().filter(|_| plan.stage != Stage::Pixel)?;
    let sample = worst.finding.statistics.max_over_tolerance()?;
    Some(match worst.original.origin {
        PlaneKind::Field { .. } => [sample.y, 0, 0],
        _ => [sample.x, sample.y, 0],
    })
}
