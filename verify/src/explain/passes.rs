//! Which pass made the difference, and what that pass started from.

use super::Error;
use crate::engine::{Engine, Request};
use crate::judge::{self, Compared, Observed, PlaneKind, Trial};
use casefile::{Channels, Output, Setup, Tolerance};
use d3d11::{Contents, Pass, ResourceId, Scene, Texture};
use diff::Sample;
use shaders::Shader;
use std::{collections::BTreeSet, sync::Arc};

/// A difference in an intermediate resource that rounding is unlikely to explain.
const PLAIN: Tolerance = Tolerance { absolute: 1e-4, relative: 1e-2, ulps: 0 };

/// A sample that differs, and the pass of each side that wrote it.
pub struct Difference {
    pub passes: [usize; 2],
    pub compared: Compared,
    pub sample: Sample,
    /// Where it lies on each side, unless it is a vertex output.
    pub resources: Option<[ResourceId; 2]>,
}

/// The earliest difference that leads to `worst`.
pub fn first_difference(
    engine: &Engine,
    trial: &Trial,
    worst: &Compared,
) -> Result<Difference, Error> {
    let setups = [&*trial.original.setup, &*trial.port.setup];
    let last = difference(setups, worst).ok_or(Error::NoWriter)?;
    let count = last.passes[0] + 1;
    let are_alike = setups[0].pass_names == setups[1].pass_names;
    let Some([resource, _]) = last.resources.filter(|_| are_alike) else { return Ok(last) };
    // Once there, a difference tends to stay, so the passes are bisected. Each try runs all passes
    // before it, so tries start early.
    let (mut agreeing, mut differing, mut first) = (0, count, last);
    let failing = (&*setups[0].scene.resources[resource.0].name, first.sample.deviation.0);
    while agreeing + 1 < differing {
        let middle = usize::midpoint(agreeing, differing).min(2 * agreeing + 2);
        let prefixes = [0, 1].map(|side| prefix(setups[side], setups[1 - side], middle, failing));
        let observed = judge::observe(engine, prefixes, &judge::Options::default())?;
        let [original, port]: [&Observed; 2] = [&observed[0], &observed[1]];
        let ruling = judge::judge(engine, &[Trial { original, port }], &judge::Options::default())?;
        match ruling[0].worst().and_then(|it| difference([&original.setup, &port.setup], it)) {
            Some(earlier) => (differing, first) = (earlier.passes[0] + 1, earlier),
            None => agreeing = middle,
        }
    }
    Ok(first)
}

/// The worst sample of an output, and the last pass that wrote there, seen through any copies.
fn difference(setups: [&Setup; 2], compared: &Compared) -> Option<Difference> {
    let statistics = &compared.finding.statistics;
    let samples = [statistics.rgb.max_over_tolerance, statistics.alpha.max_over_tolerance];
    let sample = samples
        .into_iter()
        .flatten()
        .reduce(|a, b| if b.deviation > a.deviation { b } else { a })?;
    let writer = |setup: &Setup, origin: &PlaneKind| match *origin {
        PlaneKind::Vertex { pass, .. } => Some((pass, None)),
        PlaneKind::Texture { output, .. } | PlaneKind::Field { output } => {
            let mut resource = setup.outputs.get(output)?.resource;
            for (index, pass) in setup.scene.passes.iter().enumerate().rev() {
                match *pass {
                    Pass::Copy { from, to } if to == resource => resource = from,
                    _ if pass.written().contains(&resource) => {
                        return Some((index, Some(resource)));
                    }
                    _ => {}
                }
            }
            None
        }
    };
    let original = writer(setups[0], &compared.original.origin)?;
    let port = writer(setups[1], &compared.port.origin)?;
    Some(Difference {
        passes: [original.0, port.0],
        compared: compared.clone(),
        sample,
        resources: original.1.zip(port.1).map(Into::into),
    })
}

/// The first passes of a side, which put out all that they write and the other side names too.
/// The resource that is known to end up with a deviation counts once it has half of that.
fn prefix(setup: &Setup, other: &Setup, count: usize, (failing, deviation): (&str, f64)) -> Setup {
    let passes = setup.scene.passes[..count].to_vec();
    let output = |resource: ResourceId| {
        let name = &setup.scene.resources[resource.0].name;
        other.resource(name)?;
        let tolerance = Some(match name == failing {
            true => Tolerance { absolute: deviation.min(1e30) / 2.0, ..Tolerance::default() },
            false => PLAIN,
        });
        Some(Output {
            name: name.clone(),
            resource,
            compared: setup.output(name).is_none_or(|output| output.ordered),
            channels: setup.output(name).map_or(Channels::ALL, |output| output.channels),
            tolerance,
            alpha_tolerance: tolerance,
            ordered: true,
            counter: None,
            reference: None,
        })
    };
    let outputs = passes.iter().flat_map(d3d11::Pass::written).collect::<BTreeSet<_>>();
    // Vertex outputs agree, but capturing them as before reuses the pipelines.
    let vertex_outputs = setup.vertex_outputs.clone().map(|stated| casefile::VertexOutputs {
        tolerance: Some(Tolerance { absolute: f64::MAX, ..PLAIN }),
        ..stated
    });
    Setup {
        outputs: outputs.into_iter().filter_map(output).collect(),
        scene: Scene { resources: setup.scene.resources.clone(), passes },
        vertex_outputs,
        ..setup.clone()
    }
}

/// One pass of a side as a scene of its own, over what the earlier passes left.
pub fn alone(engine: &Engine, setup: &Setup, pass: usize) -> Result<Scene<Arc<Shader>>, Error> {
    let earlier = setup.scene.passes[..pass].to_vec();
    let changed =
        Vec::from_iter(earlier.iter().flat_map(d3d11::Pass::written).collect::<BTreeSet<_>>());
    let mut scene = Scene { resources: setup.scene.resources.clone(), passes: earlier };
    if !changed.is_empty() {
        let capture = setup.vertex_outputs.is_some();
        let request = Request { capture, ..Request::new(&scene, changed.clone()) };
        for (id, bytes) in changed.into_iter().zip(engine.run(&[request])?.remove(0).resources) {
            let contents = &mut scene.resources[id.0].contents;
            *contents = match contents.desc() {
                Some(desc) => Contents::Texture(Texture { desc, bytes }),
                None => Contents::Buffer(bytes),
            };
        }
    }
    Ok(Scene { passes: vec![setup.scene.passes[pass].clone()], ..scene })
}
