//! Holds lifted code against the interpreter on generated inputs. When both sides are bytecode, a
//! fault of the lifter would otherwise cancel out.

use super::{
    Error,
    inputs::{Constants, Distribution, Generator, Inputs},
    model::{Model, Nudger, poison},
    plan::{Plan, Role},
    scene::{self, SceneBuilder},
};
use crate::{
    engine::Engine,
    judge::{self, Observed, PlaneKind},
};
use d3d11::{Scalar, Semantic, Stage};
use interpreter::{Observer, Reason, Step, Value};
use rustc_hash::FxHashSet;
use shaders::{Shader, SystemValue, Varying};
use std::sync::Arc;
use translator::{Family, Opcode};

/// Direct3D allows `sincos` nearly this much.
const TOLERANCE: f64 = 1e-3;
/// A result that a nudge moves by more ULP than this is the driver's choice.
const STABLE_ULPS: f64 = 256.0;

/// How far the interpreter and the device agree on a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Agreement {
    /// The results that Direct3D defines, and that rounding hardly moves.
    pub samples: usize,
    /// Those of them that are more than a thousandth apart.
    pub apart: usize,
}

/// Runs a shader's bytecode on both engines: one vertex or pixel of each trial, or a whole dispatch.
/// Textures are of one colour, since filtering and the choice of mips are the driver's.
pub fn cross_check(
    engine: &Engine,
    shader: &Arc<Shader>,
    trials: usize,
    seed: u64,
) -> Result<Agreement, Error> {
    let mut agreement = Agreement::default();
    let Some(dxbc) = shader.dxbc() else { return Ok(agreement) };
    let plan = &Plan::new([shader.clone(), shader.clone()], &[])?;
    let (scene_builder, mut model) = (SceneBuilder::new(plan)?, Model::new(plan, dxbc)?);
    let mut generator = Generator::new(plan, &Constants::of(plan)?.all(), seed);
    let texels: Vec<_> = plan
        .knobs()
        .filter(|it| matches!(plan.sources[it.source].role, Role::Texture { .. }))
        .collect();
    for distribution in [Distribution::Unit, Distribution::Signed, Distribution::Positive]
        .into_iter()
        .cycle()
        .take(trials)
    {
        let inputs = generator.in_distribution(distribution);
        let inputs = inputs.with_each(plan, &texels, |knob, _| inputs.get(knob));
        let mut floats = Floats::default();
        let observer = &mut |step: &mut Step| {
            leave_lod_open(step);
            floats.observe(step);
        };
        let Some((expected, nudged)) =
            model.probe(&inputs, observer).zip(model.probe(&inputs, &mut Nudger(1)))
        else {
            continue;
        };
        if !model.is_repeatable() {
            continue;
        }
        let observed =
            judge::observe(engine, [scene_builder.setup(&inputs)], &judge::Options::default())?
                .remove(0);
        let words = expected.words.iter().zip(&expected.is_float).zip(expected.gaps(&nudged));
        for (((&expected, &is_float), moved), got) in words.zip(results(plan, &inputs, &observed)) {
            if let Some(bits) = expected
                .zip(got)
                .filter(|_| moved.abs() <= STABLE_ULPS && observed.cut_off.is_none())
            {
                // An integer output may hold the bits of a float, which is no more exact there.
                let is_float = is_float || floats.0.contains(&bits.0);
                let scalar = if is_float { Scalar::Float } else { Scalar::Uint };
                let [a, b] =
                    <[u32; 2]>::from(bits).map(|bits| diff::Value { scalar, bits }.number());
                let is_near = is_float
                    && ((a - b).abs() <= TOLERANCE * a.abs().max(1.0)
                        || (a.is_nan() && b.is_nan()));
                agreement.samples += 1;
                agreement.apart += usize::from(a != b && !is_near);
            }
        }
    }
    Ok(agreement)
}

/// Direct3D lets a driver approximate the level of detail. Lavapipe's is up to 0.05 out.
fn leave_lod_open(step: &mut Step) {
    if step.opcode == Opcode::Lod {
        poison(step, Reason::DriverChoice);
    }
}

/// The bits of each normal result of float arithmetic.
#[derive(Default)]
struct Floats(FxHashSet<u32>);

impl Observer for Floats {
    fn observe(&mut self, step: &mut Step) {
        for Value { vector, mask } in
            step.results().iter().filter(|_| step.opcode.family() == Family::Float)
        {
            let results = mask.lanes().map(|lane| vector.floats()[lane]);
            self.0.extend(results.filter(|it| it.is_normal()).map(f32::to_bits));
        }
    }
}

/// What the device gave, in the order of the model's first results.
fn results(plan: &Plan, inputs: &Inputs, observed: &Observed) -> Vec<Option<u32>> {
    if plan.stage == Stage::Compute {
        let outputs = observed.setup.outputs.iter().zip(&observed.resources);
        return outputs
            .flat_map(|(output, bytes)| {
                bytes.words().iter().map(|&it| output.ordered.then_some(it))
            })
            .collect();
    }
    let interface = plan.guide().interface();
    let [x, y] = match plan.stage {
        Stage::Pixel => scene::origin(inputs),
        _ => [0, plan.instances(inputs) - 1],
    };
    let word = |output: &Varying, lane: u32| {
        let (mut semantic, mut channel) = (output.semantic.clone(), lane);
        // Distances lie four to a plane, whichever outputs they belong to.
        if matches!(output.system, Some(SystemValue::ClipDistance | SystemValue::CullDistance)) {
            let nth = interface.distances_before(output) + lane;
            (semantic, channel) = (Semantic::new(output.semantic.name(), nth / 4), nth % 4);
        }
        let target = format!("o{}", output.location?);
        let plane = observed.planes.iter().find(|plane| match &plane.origin {
            PlaneKind::Vertex { semantic: own, .. } => *own == semantic,
            _ => plane.name == target,
        })?;
        let is_held = lane < output.width() && plane.channels.contains(channel as usize);
        let texel = plane.texels().get((y * plane.width + x) as usize)?;
        (is_held && plan.samples == 1).then_some(texel[channel as usize])
    };
    let outputs = interface.outputs.iter().filter(|output| output.location.is_some());
    outputs.flat_map(|output| (0..4).map(move |lane| word(output, lane))).collect()
}
