//! Turns a scene's shaders into modules that fit their pass and each other.

mod apply;
mod plan;

use crate::{Cause, Error, Shader, SystemValue, compile::Code, error::within};
use d3d11::{Bound, Module, Pass, Scene, Stage, Topology};
use plan::Edits;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};
use translator::{LiftOptions, Mask, lift::Link};

/// Makes a module of each shader, fit for its pass's state and linked to its neighbours. The same
/// shaders and state give the same `Arc`s again, cheaply.
pub fn lower(scene: &Scene<Arc<Shader>>) -> Result<Scene<Arc<Module>>, Error> {
    lower_with(scene, |_| {})
}

/// As [`lower`], with `adjust` applied to the options of each shader that is lifted.
pub fn lower_with(
    scene: &Scene<Arc<Shader>>,
    adjust: impl Fn(&mut LiftOptions),
) -> Result<Scene<Arc<Module>>, Error> {
    let mut lowered = scene.try_map(|pass, bound| {
        within(bound.shader.name(), || {
            let mut recipe = Recipe::new(scene, pass, bound)?;
            recipe.lift.iter_mut().for_each(&adjust);
            bound.shader.lowered.module(&bound.shader, recipe)
        })
    })?;
    for (pass, stated) in lowered.passes.iter_mut().zip(&scene.passes) {
        if let Pass::Draw { draw, .. } = pass {
            draw.alpha_to_coverage &= !stated.stages().iter().any(|it| overrides_alpha(&it.shader));
        }
    }
    Ok(lowered)
}

/// Bytecode that writes its coverage turns alpha-to-coverage off. Other languages get both, as in Vulkan.
fn overrides_alpha(shader: &Shader) -> bool {
    let mut outputs = shader.interface().outputs.iter();
    shader.dxbc().is_some() && outputs.any(|it| it.system == Some(SystemValue::Coverage))
}

/// Where [`lower`] moves inputs of `after` to meet `before`: the location and component that each
/// has in its interface, and then in its module.
pub fn moved_inputs(before: &Shader, after: &Shader) -> Vec<[(u32, u32); 2]> {
    let by_register = before.dxbc().is_some() && after.dxbc().is_some();
    let edits = plan::link(before, after).ok().filter(|_| !by_register);
    edits.unwrap_or_default().moves.into_iter().map(Into::into).collect()
}

/// A variable's location and component, and a lane of that variable.
type VariableLane = ((u32, u32), u32);

/// Each lane of an input of `after` that is fed, and the lane of `before` that feeds it.
pub(crate) fn sources(before: &Shader, after: &Shader) -> Option<Vec<[VariableLane; 2]>> {
    let edits = plan::link(before, after).ok()?;
    let mut sources = Vec::new();
    for input in after.interface().inputs.iter().filter(|it| it.is_user() && it.used != 0) {
        let own = input.order();
        let place = edits.moves.iter().find(|it| it.0 == own).map_or(own, |it| it.1);
        let copy = edits.copies.iter().find(|it| (it.location, 0) == place);
        let source = |nth| copy.map_or(Some((place, nth)), |it| it.lanes[nth as usize]);
        sources.extend((0..input.width()).filter_map(|nth| Some([(own, nth), source(nth)?])));
    }
    Some(sources)
}

/// All that a shader's module depends on besides the shader.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Recipe {
    lift: Option<LiftOptions>,
    edits: Edits,
}

impl Recipe {
    fn new(
        scene: &Scene<Arc<Shader>>,
        pass: &Pass<Arc<Shader>>,
        bound: &Bound<Arc<Shader>>,
    ) -> Result<Self, Cause> {
        let shader = &*bound.shader;
        if shader.stage() != bound.stage {
            return Err(Cause::WrongStage { wanted: bound.stage, found: shader.stage() });
        }
        let stages = pass.stages().iter();
        let before =
            stages.clone().rfind(|other| other.stage < bound.stage).map(|own| &*own.shader);
        let after = stages.clone().find(|other| other.stage > bound.stage).map(|own| &*own.shader);

        // Instruments follow a value through a flush, but not through a call.
        let mut lift = shader.dxbc().map(|dxbc| LiftOptions {
            inline_flushes: true,
            ..LiftOptions::for_stage(dxbc, scene, pass, bound)
        });
        let mut edits = Edits {
            clip: shader.source().map(|source| source.clip).unwrap_or_default(),
            ..Edits::default()
        };
        match (&mut lift, before) {
            (Some(lift), Some(before)) if before.dxbc().is_some() => {
                lift.upstream = Some(upstream(before))
            }
            (_, Some(before)) => edits.moves = plan::link(before, shader)?.moves,
            (_, None) => {}
        }
        if let Some(after) = after.filter(|after| lift.is_none() || after.dxbc().is_none()) {
            // The later stage reports what cannot be linked.
            edits.copies = plan::link(shader, after).map(|link| link.copies).unwrap_or_default();
        }
        let draws_points =
            matches!(pass, Pass::Draw { draw, .. } if draw.topology == Topology::PointList);
        edits.point_size = lift.is_none() && bound.stage == Stage::Vertex && draws_points;
        Ok(Self { lift, edits })
    }
}

/// The variables that a lifted shader writes for the next one, which links by register.
fn upstream(shader: &Shader) -> Vec<Link> {
    let link = |output: &crate::Varying| {
        Some(Link { location: output.location?, mask: Mask(output.mask), scalar: output.scalar })
    };
    let outputs = shader.interface().outputs.iter();
    outputs.filter(|output| output.system != Some(SystemValue::Position)).filter_map(link).collect()
}

/// The modules made of one shader so far. They go when it does.
#[derive(Debug, Default)]
pub(crate) struct Lowered(Mutex<FxHashMap<Recipe, Arc<Module>>>);

impl Lowered {
    fn module(&self, shader: &Shader, recipe: Recipe) -> Result<Arc<Module>, Cause> {
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = made.get(&recipe) {
            return Ok(module.clone());
        }
        let mut module = match &shader.compiled.code {
            Code::Dxbc(dxbc) => translator::lift(dxbc, &recipe.lift.clone().unwrap_or_default())?,
            Code::Spirv(unbound) => Module {
                stage: unbound.stage,
                words: unbound.words.clone(),
                entry: unbound.entry.clone(),
                descriptors: shader.binding.descriptors.clone(),
                attributes: shader.binding.attributes.clone(),
            },
        };
        if recipe.edits != Edits::default() {
            module.words = apply::edits(&module.words, &recipe.edits)?;
        }
        Ok(made.entry(recipe).or_insert(Arc::new(module)).clone())
    }
}
