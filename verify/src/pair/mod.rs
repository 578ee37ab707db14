//! Checks two bare shaders: by a `proof`, and on inputs that are made from their own code.
//!
//! A complete proof leaves little or nothing to run. Otherwise a [`plan`](self) lists what the shaders read, and as what. Random `inputs` for it become a
//! `scene` for each side, which the judge compares. If they agree, a `search` finds inputs that
//! reach what chance does not, and those run too. A failure is `shrink`ed before it is shown.
//!
//! ```no_run
//! use dxparity_verify::{Verdict, engine::Engine, pair};
//! use shaders::Source;
//!
//! let engine = Engine::new(runtime::Device::open(&runtime::Options::default())?);
//! let sources = [Source::new("original.cso"), Source::new("port.wgsl")];
//! let report = pair::check(&engine, &[pair::load(&sources)?], &pair::Options::default())?;
//! assert_eq!(report.verdict, Verdict::Equal);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod caveats;
mod conclusion;
mod cross_check;
mod harness;
mod idle;
mod inputs;
mod known;
mod model;
mod outcome;
mod plan;
mod proof;
mod repeat;
mod scene;
mod search;
mod series;
mod shrink;
mod stage;
mod trials;

pub use cross_check::{Agreement, cross_check};
pub(crate) use harness::{Harness, Rewire, State, search as search_stage};
pub(crate) use known::leave_out_nans;
pub(crate) use plan::Place;
pub(crate) use scene::SIDE;

use crate::{
    assignment::{self, Assignment},
    engine::{self, Engine},
    limits::{self, Limit, Limits},
    report::{CaseReport, Input, Mutants, PortReport, ProofReport, ShaderReport},
    verdict::Policy,
};
use d3d11::Stage;
use outcome::Outcome;
use shaders::{Shader, Source};
use std::{sync::Arc, time::Duration};

/// How two shaders are checked.
#[derive(Clone, Debug)]
pub struct Options {
    /// The seed of the inputs.
    pub seed: u64,
    /// What is let pass.
    pub policy: Policy,
    /// Inputs that keep stated values.
    pub pins: Vec<Assignment>,
    /// What the game can supply, and what it keeps of the results.
    pub limits: Vec<Limit>,
    /// Whether to say why the sides differ.
    pub explain: bool,
    /// The time of each stage for search and explanation, in place of the usual count of steps.
    pub time: Option<Duration>,
    /// Whether the report keeps pictures, and has histograms.
    pub pictures: bool,
    /// Whether to plant faults in the original, and list those that the inputs would miss.
    pub mutants: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            policy: Policy::default(),
            pins: Vec::new(),
            limits: Vec::new(),
            explain: true,
            time: None,
            pictures: false,
            mutants: false,
        }
    }
}

impl Options {
    fn limits_of(&self, sides: &[Arc<Shader>; 2]) -> Result<Limits, limits::Error> {
        Limits::of(&self.limits, sides.each_ref().map(|it| &**it))
    }
}

/// Why two shaders could not be checked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Shader(#[from] shaders::Error),
    #[error(transparent)]
    Read(#[from] shaders::ReadError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Interpreter(#[from] interpreter::Error),
    #[error(transparent)]
    Pin(#[from] assignment::Error),
    #[error(transparent)]
    Limit(#[from] limits::Error),
    #[error(
        "{name} is a {stage} shader, which needs a case file to say what it is drawn with; `dxparity init` writes one"
    )]
    NeedsCase { name: String, stage: Stage },
    #[error("{original} is a {0} shader, but {port} is a {1} shader", .stages[0], .stages[1])]
    Stages { original: String, port: String, stages: [Stage; 2] },
    #[error(
        "the resources of {name} need over {bytes} bytes of generated input; write a case file for it"
    )]
    TooLarge { name: String, bytes: usize },
    #[error(
        "the port's vertex shader passes its {} where its pixel shader takes its {}; if those are wrong, state them with --bind", .0[0], .0[1]
    )]
    CrossedLink([d3d11::Semantic; 2]),
}

/// Loads an original and its port, and binds them to each other.
pub fn load(sources: &[Source; 2]) -> Result<[Arc<Shader>; 2], Error> {
    Ok(crate::binding::load(sources)?.map(Arc::new))
}

/// Only matches the code of an original and its port. That is no verdict, since a device may overrule it.
pub fn prove(sides: &[Arc<Shader>; 2], options: &Options) -> ProofReport {
    proof::Attempt::new(sides, options).report(sides, options)
}

/// Whether an assignment names an input of either side, or a term of their draw or dispatch.
pub fn is_input(pin: &Assignment, sides: &[Arc<Shader>; 2]) -> bool {
    match pin.target.parse::<plan::Place>() {
        Ok(place) => place.stage() == sides[0].stage(),
        Err(_) => sides.iter().any(|side| pin.resolve(side.interface()).is_ok()),
    }
}

/// Checks each original against its port, as the stages of one port. Each stage gets inputs of its
/// own, so that one cannot hide the faults of another.
pub fn check(
    engine: &Engine,
    stages: &[[Arc<Shader>; 2]],
    options: &Options,
) -> Result<CaseReport, Error> {
    check_lazily(&|| Ok(engine), stages, options)
}

/// As [`check`], but asks for the engine only if a proof leaves something to run.
pub fn check_lazily<'a>(
    engine: &dyn Fn() -> runtime::Result<&'a Engine>,
    stages: &[[Arc<Shader>; 2]],
    options: &Options,
) -> Result<CaseReport, Error> {
    if let Some(link) = crate::binding::crossed_link(stages) {
        return Err(Error::CrossedLink(link.map(|it| it.semantic.clone())));
    }
    let (mut runs, mut proofs, mut mutants) = (Vec::new(), Vec::new(), Mutants::default());
    for sides @ [original, port] in stages {
        if original.stage() != port.stage() {
            let stages = [original.stage(), port.stage()];
            return Err(Error::Stages {
                original: original.name().into(),
                port: port.name().into(),
                stages,
            });
        }
        // A pin may belong to another stage; one that belongs to none is refused by the last.
        let pins = options
            .pins
            .iter()
            .filter(|pin| is_input(pin, sides) || !stages.iter().any(|it| is_input(pin, it)));
        let applies =
            |limit: &Limit, [original, port]: &[Arc<Shader>; 2]| limit.applies([original, port]);
        let limits = options.limits.iter();
        let limits =
            limits.filter(|own| applies(own, sides) || !stages.iter().any(|it| applies(own, it)));
        let options = &Options {
            pins: pins.cloned().collect(),
            limits: limits.cloned().collect(),
            ..options.clone()
        };
        let Outcome { run, proof, mutants: more } = outcome::of(engine, sides, options)?;
        proofs.push(proof);
        runs.push(run);
        mutants.planted += more.planted;
        mutants.missed.extend(more.missed);
    }

    let [original, port] = [0, 1].map(|side| {
        let mut names: Vec<_> = stages.iter().map(|sides| sides[side].name()).collect();
        names.dedup();
        names.join(" + ")
    });
    let shaders = stages.iter().map(|[_, port]| ShaderReport::from(&**port)).collect();
    let port = PortReport { shaders, ..PortReport::new(port, runs) };
    let mut report = CaseReport::of_port(original, port.with_proofs(proofs));
    for file in stages.iter().flatten().flat_map(|shader| shader.files()) {
        report.inputs.insert(Input::read(file)?);
    }
    report.mutants =
        Some(mutants).filter(|_| options.mutants && report.verdict != crate::Verdict::Different);
    Ok(report)
}
