//! Turns the inputs of a trial into a scene for each side.

mod draw;
mod resources;

pub use draw::{SIDE, UNTOUCHED, interpolate, origin};
pub use resources::{bindings, samplers};

use super::{
    Error,
    inputs::Inputs,
    plan::{Place, Plan},
};
use crate::scene;
use casefile::{Setup, VertexOutputs};
use d3d11::{Bound, Module, Pass, Stage};
use shaders::Shader;
use std::sync::Arc;

/// Makes the scenes of a plan.
pub struct SceneBuilder<'a> {
    plan: &'a Plan,
    /// The vertex shader that hands a pixel shader its inputs.
    feeder: Option<Bound<Arc<Shader>>>,
}

impl<'a> SceneBuilder<'a> {
    pub fn new(plan: &'a Plan) -> Result<Self, Error> {
        let fed = plan.attributes.iter().map(|it| &it.varying);
        let feed = || scene::feeder(&plan.guide().interface().inputs, fed);
        let feeder = (plan.stage == Stage::Pixel).then(feed).transpose()?;
        Ok(Self { plan, feeder })
    }

    /// The module that either side's shader becomes in this plan's scenes.
    pub fn module(&self, shader: &Arc<Shader>, any: &Inputs) -> Result<Arc<Module>, Error> {
        let scene = shaders::lower(&with_shader(&self.setup(any), shader).scene)?;
        let checked = scene.stages().next_back().expect("a generated scene has a shader");
        Ok(checked.shader.clone())
    }

    /// The original's scene.
    pub fn setup(&self, inputs: &Inputs) -> Setup {
        let plan = self.plan;
        let (mut setup, bindings) = resources::bind(plan, inputs);
        setup.pass_names.push("generated".into());
        let own = Bound { stage: plan.stage, shader: plan.sides[0].clone(), bindings };
        let pass = match &self.feeder {
            _ if plan.stage == Stage::Compute => {
                Pass::Dispatch { compute: own, groups: groups(inputs) }
            }
            None => {
                setup.vertex_outputs = Some(VertexOutputs::default());
                Pass::Draw {
                    stages: vec![own],
                    draw: Box::new(draw::vertices(plan, inputs, &mut setup)),
                }
            }
            Some(feeder) => Pass::Draw {
                stages: vec![feeder.clone(), own],
                draw: Box::new(draw::triangle(plan, inputs, &mut setup)),
            },
        };
        setup.scene.passes.push(pass);
        plan.limits.compare(&mut setup);
        if let Some(harness) = &plan.harness {
            harness.rewire.original(&mut setup);
        }
        setup
    }
}

/// A generated scene with another shader in the place of the one that is checked.
pub fn with_shader(setup: &Setup, shader: &Arc<Shader>) -> Setup {
    let mut setup = setup.clone();
    let checked = setup.scene.passes.iter_mut().filter_map(|pass| pass.stages_mut().last_mut());
    checked.for_each(|bound| bound.shader = shader.clone());
    setup
}

pub fn groups(inputs: &Inputs) -> [u32; 3] {
    Place::GROUPS.map(|place| 1 + inputs.place(place))
}
