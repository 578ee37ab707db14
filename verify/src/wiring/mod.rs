//! Composes a run's wiring into pairs of programs, so that a port can be proved for any data.
//!
//! What the original reads stays free. What the port reads is put in those terms: through its
//! slots, its input layout and the formulas that fill its buffers. If the sides differ in anything
//! that programs cannot say, there is a [`Refusal`] and no proof.

mod cell;
mod data;
mod decode;
mod feed;
mod formulas;
mod harness;
mod reads;
mod slots;
mod stage;
mod state;
mod steady;
mod swept;
mod unlinked;
mod unpacked;
mod variables;
mod words;

pub(crate) use swept::{Swept, sweep};
pub(crate) use variables::VARIABLES;

use crate::pair::Harness;
use casefile::{Case, Recipe, Setup};
use d3d11::{Binding, Bound, Pass, Resource, ResourceId, Semantic};
use ir::Program;
use shaders::Shader;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// Frames repeat their passes, so few cases have more that differ.
const MAX_PASSES: usize = 64;

type Step = Pass<Arc<Shader>>;
type Result<T> = std::result::Result<T, Refusal>;

/// Why the programs of a run would not show its sides to be equal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("{0}")]
    Case(String),
    #[error(transparent)]
    Program(#[from] ir::Error),
    #[error("the sides differ in {0}")]
    State(String),
    #[error(
        "the original has no slot with the same resource and view, or sampler, as the port's {0}"
    )]
    Slot(String),
    #[error("the port reads {0}, which does not follow from what the original reads")]
    Data(String),
    #[error("the port computes {0} with `{1}` in a way that cannot be analysed")]
    Formula(String, &'static str),
    #[error("`{0}` is fixed, but its records differ there")]
    NotFixed(String),

    // These allow a proof, but no search.
    #[error("the port reads `{0}`, a buffer of its own that holds neither constants nor vertices")]
    OwnBuffer(String),
    #[error("the sides read `{0}` in different ways, and it has over {1} texels; make it smaller")]
    LargeTexture(String, usize),
    #[error(
        "the case does not compare the vertex output {0}, so its stages cannot be judged one by one"
    )]
    Entangled(Semantic),
    #[error(
        "the constants keep their values, as it is not known how `{0}` follows from what the other side reads; fill both from one value, or mark the original's as `fixed`"
    )]
    Unlinked(String),
}

/// One side of a run.
struct Side<'a> {
    setup: &'a Setup,
    recipes: BTreeMap<ResourceId, Recipe>,
}

/// One stage of one pass, on both sides. Both programs number what they read as the original does.
pub struct Wired {
    /// The original's and the port's.
    pub shaders: [Arc<Shader>; 2],
    /// What they compute here.
    pub programs: [Program; 2],
    /// What they take as the case states it, such as `instance.palette_base = 0`.
    pub given: BTreeSet<String>,
    /// The number of its pass.
    pub pass: usize,
    /// Its number among the stages of that pass.
    nth: usize,
}

/// Both sides of a run.
struct Run<'a> {
    sides: [Side<'a>; 2],
    /// The resources that a pass of either side may change.
    written: BTreeSet<&'a str>,
}

/// The pairs that make a port equal in a run if each is. `setups` are the original's and the port's.
pub fn wire(
    case: &Case,
    run: usize,
    port: casefile::Side,
    setups: [&Setup; 2],
) -> Result<Vec<Wired>> {
    let run = Run::new(case, run, port, setups)?;
    let scenes = setups.map(|setup| &setup.scene);
    if scenes[0].passes.len() != scenes[1].passes.len() {
        return Err(Refusal::State("their number of passes".into()));
    }
    let [original, port] =
        scenes.map(|it| it.try_map(|_, it| Ok::<_, Refusal>(Arc::as_ptr(&it.shader))));
    let (original, port) = (original?.passes, port?.passes);

    let (mut seen, mut wired) = (Vec::new(), Vec::new());
    for (at, identity) in original.iter().zip(&port).enumerate() {
        if seen.contains(&identity) {
            continue;
        }
        if seen.len() == MAX_PASSES {
            return Err(
                ir::Error::Unsupported(format!("a case of over {MAX_PASSES} passes")).into()
            );
        }
        seen.push(identity);
        let passes = scenes.map(|scene| &scene.passes[at]);
        run.check_state(passes)?;
        wired.extend(run.stages(at, passes)?);
    }
    Ok(wired)
}

/// What a search of one of the stages that [`wire`] gave needs of its case, and why it
/// will not be a whole one.
pub(crate) fn harness(
    case: &Case,
    run: usize,
    port: casefile::Side,
    setups: [&Setup; 2],
    stage: &Wired,
) -> Result<(Harness, Option<Refusal>)> {
    Run::new(case, run, port, setups)?.harness(stage)
}

impl Side<'_> {
    fn resource(&self, id: ResourceId) -> &Resource {
        &self.setup.scene.resources[id.0]
    }
}

impl<'a> Run<'a> {
    fn new(case: &Case, run: usize, port: casefile::Side, setups: [&'a Setup; 2]) -> Result<Self> {
        let side = |side, setup| match case.recipes(run, side, setup) {
            Ok(recipes) => Ok(Side { setup, recipes }),
            Err(error) => Err(Refusal::Case(error.to_string())),
        };
        let sides = [side(casefile::Side::Original, setups[0])?, side(port, setups[1])?];
        let written = setups.into_iter().flat_map(|Setup { scene, .. }| {
            scene
                .passes
                .iter()
                .flat_map(Pass::written)
                .map(|id| scene.resources[id.0].name.as_str())
        });
        Ok(Self { written: written.collect(), sides })
    }

    fn is_written(&self, buffer: &Recipe) -> bool {
        self.written.contains(buffer.name.as_str())
    }

    /// The original's resource that has the name and the contents of one of the port's.
    fn counterpart(&self, own: ResourceId) -> Option<ResourceId> {
        let own = self.sides[1].resource(own);
        let theirs = self.sides[0].setup.resource(&own.name)?;
        (self.sides[0].resource(theirs) == own).then_some(theirs)
    }

    /// One of the port's bindings as the original would have it.
    fn as_original(&self, binding: &Binding) -> Option<Binding> {
        let mut binding = binding.clone();
        let ids = match &mut binding {
            Binding::Buffer(view) => [Some(&mut view.resource), view.counter.as_mut()],
            Binding::Texture(view) => [Some(&mut view.resource), None],
            Binding::Sampler(_) => [None, None],
        };
        for id in ids.into_iter().flatten() {
            *id = self.counterpart(*id)?;
        }
        Some(binding)
    }
}

/// A stage of a pass on both sides.
type Bounds<'a> = [&'a Bound<Arc<Shader>>; 2];
