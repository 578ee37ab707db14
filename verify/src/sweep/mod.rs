//! Property tests over the ranges of a case's inputs.
//!
//! [`run`] is `dxparity sweep`. A [`Sweeper`] tests one trial at a time, for use with proptest.
//!
//! A batch of trials is first screened, at a small size and with a fixed tolerance; where it can,
//! the screen lets the vertex stage settle a trial without drawing it. What the screen cannot clear
//! is judged as `check` would judge it. What a proof leaves open is searched last. A failure is shrunk,
//! and confirmed at full size.

mod axis;
mod examine;
mod failure;
mod knobs;
mod look;
mod map;
mod pack;
mod reduce;
mod report;
mod screen;
mod search;
mod shard;
mod shrink;
mod sift;
mod solve;
mod space;
mod study;
mod sweeper;

pub(crate) use failure::saved_breaches;
pub use map::{DomainMap, Mark, Segment, State};
pub use reduce::Effort;
pub use report::{ClaimReport, Failure, Number, SavedCase, Setting, SweepReport, SweepResult};
pub use shard::{Shard, ShardError};
pub use shrink::{Shrinker, Trials};
pub use sweeper::{Breach, Sweeper};

use crate::{
    engine::{self, Engine},
    report::Input,
};
use casefile::{Case, Channels, Chosen, Expect, Ports, Property, PropertyKind, Side, Sides, Sweep};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

/// The random trials of each sweep, unless the options say otherwise.
pub const DEFAULT_TRIALS: u64 = 2048;

/// How a case is swept.
#[derive(Clone, Debug)]
pub struct Options {
    /// The ports to sweep.
    pub ports: Ports,
    /// The case's sweeps to make, by name; all if there are none.
    pub only: Vec<String>,
    /// Domains as `NAME=DOMAIN`. One replaces the domain of a variable that the case sweeps; the
    /// others make one more sweep, named `vary`.
    pub vary: Vec<String>,
    /// Whether the variables of that sweep vary all at once.
    pub together: bool,
    /// The run that it starts from; else the first that uses its variables.
    pub run: Option<String>,
    /// How much of each trial is drawn.
    pub effort: Effort,
    /// The seed of the random trials.
    pub seed: u64,
    /// The random trials of each sweep; else as many as `time` allows, or [`DEFAULT_TRIALS`].
    pub trials: Option<u64>,
    /// When to stop making random trials. Each variable's own values are tried first, whatever it says.
    pub time: Option<Duration>,
    /// The part of the trials to make.
    pub shard: Shard,
    /// The folder of saved failures; else `failures` beside the case.
    pub failures: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ports: Ports::Usual,
            only: Vec::new(),
            vary: Vec::new(),
            together: false,
            run: None,
            effort: Effort::Reduced(64),
            seed: 0,
            trials: None,
            time: None,
            shard: Shard::WHOLE,
            failures: None,
        }
    }
}

impl Options {
    /// The random trials of each sweep, unless time decides.
    fn random_trials(&self) -> Option<u64> {
        self.trials.or(self.time.is_none().then_some(DEFAULT_TRIALS))
    }
}

/// Follows a sweep, and may stop it. `()` does neither.
pub trait Monitor: Sync {
    /// Says how many trials are done, of how many that are planned so far.
    fn advance(&self, _done: u64, _planned: u64) {}

    /// Whether to stop soon, and report what was found.
    fn is_interrupted(&self) -> bool {
        false
    }
}

impl Monitor for () {}

/// Why a sweep could not be made.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Case(#[from] casefile::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Read(#[from] shaders::ReadError),

    #[error("the case declares no sweep; add one under [sweeps], or pass --vary NAME=DOMAIN")]
    NoSweeps,
    #[error("there is no sweep named `{0}`; there are: {1}")]
    UnknownSweep(String, String),
    #[error("`{0}` is varied, but the original does not use it in the run `{1}`; pick another run")]
    Unused(String, String),
    #[error("no property of these sweeps is about the port `{0}`, so it would not be tested")]
    Unclaimed(String),
    #[error("`{0}` is varied, but its buffer has no records")]
    NoRecords(String),
    #[error("only vertex outputs are to be compared, but the case compares none")]
    NoVertices,
    #[error("the sweep has {0} variables, but {1} values were given")]
    ValueCount(usize, usize),
    #[error("the format of `{0}` cannot hold {1}")]
    Unfit(String, f64),
    #[error("the saved failure {} no longer fits its case; delete it: {}", .0.display(), .1)]
    Saved(PathBuf, Box<casefile::Error>),
}

/// Sweeps a case file, or the `case.toml` of a folder.
pub fn run(
    engine: &Engine,
    path: &Path,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<SweepReport, Error> {
    let mut case = Case::load(path)?;
    let chosen = case.choose(&options.ports)?;
    let (mut sweeps, added) = sweeps(&case, options)?;
    let mut inputs =
        case.sources().iter().map(|it| Input::read(it)).collect::<Result<BTreeSet<_>, _>>()?;
    let (mut ports, mut skipped) = (Vec::new(), BTreeMap::new());
    let first_run =
        sweeps.iter().chain(&added).map(|sweep| sweep.run).next().ok_or(Error::NoSweeps)?;
    for Chosen { port, expect, skipped: why } in chosen {
        let side = casefile::Side::Port(port);
        let absent = match why.map_or_else(|| Ok(case.resolve(first_run, side)), Err) {
            Err(why) => Some(why.to_owned()),
            Ok(Err(casefile::Error::Skipped(path))) => {
                Some(format!("{} is absent", path.display()))
            }
            Ok(resolved) => resolved.map(|_| None)?,
        };
        match absent {
            Some(why) => _ = skipped.insert(case.ports[port].name.clone(), why),
            None => {
                ports.push((side, if expect == Expect::Equal { expect } else { Expect::Different }))
            }
        }
    }
    let start = |sweep| Sweeper::new(engine, &case, sweep, &ports, options.effort);
    let mut sweepers = sweeps.drain(..).map(start).collect::<Result<Vec<_>, _>>()?;
    let mut candidates = added.into_iter().map(start);
    if let Some(first) = candidates.next() {
        let is_unused = |it: &Result<_, _>| matches!(it, Err(Error::Unused(..)));
        let other = is_unused(&first).then(|| candidates.find(|it| !is_unused(it))).flatten();
        sweepers.push(other.unwrap_or(first)?);
    }
    for sweeper in &sweepers {
        for side in [Side::Original].into_iter().chain(ports.iter().map(|&(side, _)| side)) {
            inputs.extend(case.resolve(sweeper.sweep.run, side)?.files.iter().map(Input::from));
        }
    }
    // A port that was asked for must not pass by what holds for the original.
    for &(side, _) in ports.iter().filter(|_| matches!(options.ports, Ports::Picked(_))) {
        if !sweepers.iter().flat_map(|it| &it.claims).any(|claim| claim.side == side) {
            return Err(Error::Unclaimed(sweepers[0].name(side)));
        }
    }
    let folder = options.failures.clone().unwrap_or_else(|| failure_folder(&case.path));
    let report = SweepReport {
        command: crate::report::command_line(["sweep".into(), crate::report::path_argument(path)]),
        case: case.name.clone(),
        device: engine.device().identity().clone(),
        seed: options.seed,
        random_trials: options.random_trials(),
        shard: options.shard,
        inputs,
        skipped,
        sweeps: search::Search { options, monitor, folder: &folder }.run(sweepers)?,
    };
    Ok(report.conclude())
}

/// The case's sweeps, and the one that the options add, once for each run that it might start from.
fn sweeps(case: &Case, options: &Options) -> Result<(Vec<Sweep>, Vec<Sweep>), Error> {
    const ADDED: &str = "vary";
    let mut sweeps = case.sweeps()?;
    let runs: Vec<_> = match &options.run {
        Some(name) => vec![case.run(name)?],
        None => sweeps.iter().map(|sweep| sweep.run).take(1).chain(0..case.runs.len()).collect(),
    };
    let has_added = (!options.vary.is_empty()).then_some(ADDED);
    let names: Vec<_> = sweeps.iter().map(|it| it.name.as_str()).chain(has_added).collect();
    if let Some(unknown) = options.only.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Error::UnknownSweep(unknown.clone(), names.join(", ")));
    }
    sweeps.retain(|sweep| options.only.is_empty() || options.only.contains(&sweep.name));
    let mut variables = Vec::new();
    for text in &options.vary {
        for variable in case.vary(runs[0], text)? {
            let known = sweeps
                .iter_mut()
                .flat_map(|it| &mut it.variables)
                .filter(|it| it.name == variable.name);
            let replaced = known.map(|known| known.domain = variable.domain.clone()).count();
            if replaced == 0 || options.run.is_some() || options.together {
                variables.retain(|earlier: &casefile::Variable| earlier.name != variable.name);
                variables.push(variable);
            }
        }
    }
    let (kind, channels) = (PropertyKind::Equal, Channels::ALL);
    let equal =
        Property { name: kind.to_string(), kind, sides: Sides::All, channels, inside: None };
    let added = runs.into_iter().filter(|_| !variables.is_empty()).map(|run| Sweep {
        name: ADDED.into(),
        run,
        variables: variables.clone(),
        together: options.together,
        records: None,
        shuffle: false,
        properties: vec![equal.clone()],
    });
    Ok((sweeps, added.collect()))
}

/// Cases that share a folder keep their failures apart.
fn failure_folder(case: &Path) -> PathBuf {
    match case.file_stem().filter(|stem| *stem != "case") {
        Some(stem) => case.with_file_name(format!("{}-failures", stem.display())),
        None => case.with_file_name("failures"),
    }
}
