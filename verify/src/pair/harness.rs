//! Searches one stage of a case, whose port need not read its data where the original does.
//!
//! The plan is the original's alone, so inputs are generated in its terms. A [`Harness`] holds them to
//! the state that the case gives the stage, and makes the port's scene from the original's.

use super::{
    Error, Options,
    plan::{Place, Plan},
    proof::{Attempt, Made},
    stage::{self, Checked},
};
use crate::{assignment::Cell, engine::Engine, judge::Observed, limits::Limits};
use analysis::prove::Proof;
use casefile::{Setup, Tolerance};
use d3d11::{Format, Register, Sampler, Semantic, TextureDesc};
use ir::Program;
use shaders::Shader;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// One stage of a case, apart from its values.
pub struct Harness {
    /// The original's and the port's.
    pub shaders: [Arc<Shader>; 2],
    pub state: State,
    /// What the case calls the original's inputs.
    pub names: BTreeMap<Cell, String>,
    pub rewire: Box<dyn Rewire>,
}

/// What a case says of a stage, in the original's terms. What is not listed is generated.
#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub samplers: BTreeMap<Register, Sampler>,
    /// The textures that keep their size.
    pub textures: BTreeMap<Register, TextureDesc>,
    /// The most mips of each texture.
    pub mips: BTreeMap<Register, u32>,
    /// The bytes of the buffers that keep their size.
    pub buffers: BTreeMap<Register, usize>,
    /// The slots that hold nothing, and so read as zero.
    pub unbound: BTreeSet<Register>,
    /// The words that keep their bits.
    pub fixed: BTreeMap<Cell, u32>,
    /// The formats of vertex attributes.
    pub attributes: BTreeMap<Semantic, Format>,
    /// The least and the greatest value of some terms of the draw or dispatch.
    pub places: Vec<(Place, [u32; 2])>,
    /// The number of vertex IDs.
    pub vertices: Option<u32>,
    pub instances: Option<u32>,
    pub limits: Vec<crate::limits::Limit>,
    /// Those of RGB and of alpha, by the name of a generated output.
    pub tolerances: BTreeMap<String, [Option<Tolerance>; 2]>,
    pub vertex_tolerance: Option<Tolerance>,
}

/// The wiring of a case, applied to generated scenes.
pub trait Rewire: Send + Sync {
    /// Makes the words alike that the case gives one value.
    fn original(&self, setup: &mut Setup);

    /// The port's scene for one of the original's.
    fn port(&self, original: &Setup) -> Setup;
}

impl State {
    pub fn has_tolerances(&self) -> bool {
        self.tolerances.values().flatten().chain([&self.vertex_tolerance]).any(Option::is_some)
    }

    /// The original's side of a trial, to be judged by the tolerances that the case states. They are
    /// made for the case's own values, and rounding exceeds them on others. So they may excuse a
    /// difference, but never make one.
    pub fn with_tolerances(&self, original: &Observed) -> Observed {
        let mut setup = Setup::clone(&original.setup);
        for output in &mut setup.outputs {
            [output.tolerance, output.alpha_tolerance] =
                self.tolerances.get(&output.name).copied().unwrap_or_default();
        }
        setup.vertex_outputs.iter_mut().for_each(|it| it.tolerance = self.vertex_tolerance);
        Observed { setup: setup.into(), ..original.clone() }
    }
}

/// Searches the places that `proof` leaves open in `programs`, which are within `limits`.
pub fn search(
    engine: &Engine,
    harness: &Arc<Harness>,
    limits: &Limits,
    (programs, proof): ([Program; 2], Proof),
    options: &Options,
) -> Result<Checked, Error> {
    let made = Made { programs, proof, unpinned: None };
    let (attempt, original) = (Attempt::Made(Box::new(made)), &harness.shaders[0]);
    let plan = Plan::new([original.clone(), original.clone()], &[])?.within(limits.clone());
    stage::follow(engine, &plan.harnessed(harness.clone()), &attempt, options)
}
