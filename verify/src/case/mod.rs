//! Checks a case file: every run of every port, its expectations and its measurements.
//!
//! ```no_run
//! use dxparity_verify::{Verdict, case, engine::Engine};
//!
//! let engine = Engine::new(runtime::Device::open(&runtime::Options::default())?);
//! let report = case::check(&engine, "corpus/dust".as_ref(), &case::Options::default());
//! assert_eq!(report.verdict, Verdict::Equal);
//! # Ok::<(), runtime::Error>(())
//! ```

mod checker;
mod find;
mod generate;
mod measurements;
mod mutants;
mod pictures;
mod port_check;
mod proof;
mod quantity;
mod reference;

pub use casefile::{Ports, is_case_file};
pub use find::{FindError, beside, find};

use crate::{
    Verdict,
    engine::{self, Engine},
    report::{CaseReport, Input, command_line, path_argument},
    verdict::Policy,
};
use casefile::{Case, Chosen};
use checker::Checker;
use std::path::Path;

/// How a case is checked.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The ports to check.
    pub ports: Ports,
    /// Whether the report keeps pictures, and has histograms.
    pub pictures: bool,
    /// A seed, to plant faults in the original and list those that the case would miss.
    pub mutants: Option<u64>,
    /// A seed, to search what the proofs leave open on generated values.
    pub generate: Option<u64>,
    /// What is let pass. Each run says for itself whether it may be empty.
    pub policy: Policy,
    /// Whether to leave out why the sides differ.
    pub skips_explanations: bool,
    /// Whether only to draw, so that no port is proved.
    pub skips_proofs: bool,
    /// The time for each stage that `generate` searches, in place of the usual count of steps.
    pub time: Option<std::time::Duration>,
}

/// Why a side could not be checked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Case(#[from] casefile::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Shader(#[from] shaders::Error),
    #[error(transparent)]
    Read(#[from] shaders::ReadError),
    #[error(transparent)]
    Sweep(#[from] Box<crate::sweep::Error>),
    #[error("the measurement `{0}` cannot be taken: {1}")]
    Measurement(String, quantity::Error),
}

impl Error {
    /// The optional file whose absence this is.
    pub fn absent_file(&self) -> Option<String> {
        match self {
            Self::Case(casefile::Error::Skipped(path)) => {
                Some(format!("{} is absent", path.display()))
            }
            _ => None,
        }
    }
}

/// Checks a case file, or the `case.toml` of a folder. What goes wrong is in the report.
pub fn check(engine: &Engine, path: &Path, options: &Options) -> CaseReport {
    report_of(path, options, |report| {
        let mut case = Case::load(path)?;
        describe(report, &case)?;
        let chosen = case.choose(&options.ports)?;
        fill(report, Checker { engine, case: &case, options }, &chosen)
    })
}

/// The same for a case that is loaded, and whose ports are chosen.
pub(crate) fn check_chosen(
    engine: &Engine,
    case: &Case,
    chosen: &[Chosen],
    options: &Options,
) -> CaseReport {
    report_of(&case.path, options, |report| {
        describe(report, case)?;
        fill(report, Checker { engine, case, options }, chosen)
    })
}

fn report_of(
    path: &Path,
    options: &Options,
    fill: impl FnOnce(&mut CaseReport) -> Result<(), Error>,
) -> CaseReport {
    let mut report = CaseReport::new(path.display().to_string());
    report.command = command(path, options);
    if let Err(error) = fill(&mut report) {
        report.skipped = error.absent_file();
        if report.skipped.is_none() {
            (report.verdict, report.error) = (Verdict::Error, Some(error.to_string()));
        }
    }
    report
}

fn describe(report: &mut CaseReport, case: &Case) -> Result<(), Error> {
    report.name = case.name.clone();
    report.description = case.description.clone();
    report.labels = case.labels.iter().cloned().collect();
    report.marks = case.marks.iter().cloned().collect();
    for source in case.sources() {
        report.inputs.insert(Input::read(&source)?);
    }
    Ok(())
}

fn fill(report: &mut CaseReport, checker: Checker, chosen: &[Chosen]) -> Result<(), Error> {
    let port_checks =
        chosen.iter().map(|&it| port_check::PortCheck::new(checker.case, it)).collect();
    checker.check(port_checks, report)?;
    report.mutants =
        checker.options.mutants.map(|seed| mutants::check(checker, seed)).transpose()?;
    Ok(())
}

fn command(path: &Path, options: &Options) -> String {
    let mut words = vec!["check".into(), path_argument(path)];
    match &options.ports {
        Ports::Usual => {}
        Ports::All => words.push("--all-ports".into()),
        Ports::Picked(ports) => {
            words.extend(ports.iter().flat_map(|port| match port.starts_with('-') {
                true => vec![format!("--port={port}")],
                false => vec!["--port".into(), port.clone()],
            }));
        }
    }
    words.extend(options.policy.proof.then(|| "--proof".into()));
    words.extend(options.generate.map(|_| "--generate".into()));
    words.extend(options.mutants.map(|_| "--mutants".into()));
    words.extend(options.mutants.or(options.generate).map(|seed| format!("--seed={seed}")));
    command_line(words)
}
