//! The result of a check, the same for a case file and for two bare shaders.
//!
//! A [`Report`] holds cases, a case holds ports, a port holds runs, and a run holds the judge's
//! findings for each output. Two bare shaders are a case with one port and one run.

mod case;
mod command;
mod generated;
mod listing;
mod marked;
mod measurement;
mod mutants;
mod port;
mod proof;

pub use crate::{describe::ProofSide, mutate::Mutant};
pub use case::{CaseReport, Input};
pub use command::{STOP_PARSING, arguments, command_line, path_argument};
pub use generated::{Coverage, Generated, Setting};
pub use listing::Listing;
pub use marked::MarkedSource;
pub use measurement::{Figure, MeasurementReport, Reading};
pub use mutants::Mutants;
pub use port::{PortReport, RunReport, ShaderReport, Written};
pub use proof::{Excerpt, OpenPlace, ProofReport};

use crate::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The result of `dxparity check`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// Whether the verdict is equal, and every port that should be equal is proved.
    #[serde(default)]
    pub proved: bool,
    /// A command that gives this report again.
    pub command: String,
    /// The device and driver; none if proofs left nothing to run.
    pub device: Option<runtime::Identity>,
    /// The seed of everything that was generated.
    pub seed: u64,
    /// The cases, in the order asked for.
    pub cases: Vec<CaseReport>,
    /// The files of two folders that have no partner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unpaired: Vec<String>,
}

impl Report {
    /// The report of some cases, with no files that lack a partner.
    pub fn new(
        command: String,
        device: Option<runtime::Identity>,
        seed: u64,
        cases: Vec<CaseReport>,
    ) -> Self {
        let report = Self { proved: false, command, device, seed, cases, unpaired: Vec::new() };
        let proved = report.verdict() == Verdict::Equal
            && report.cases.iter().all(|case| case.proved || case.skipped.is_some());
        Self { proved, ..report }
    }

    /// The gravest verdict of the cases that were not skipped; inconclusive if all were.
    pub fn verdict(&self) -> Verdict {
        let checked = self.cases.iter().filter(|case| case.skipped.is_none());
        Verdict::of_parts(checked.map(|case| case.verdict))
    }
}
