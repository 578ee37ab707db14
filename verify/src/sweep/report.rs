//! The result of a sweep.

use super::{DomainMap, Shard};
use crate::{
    Verdict,
    report::{Input, RunReport},
    verdict::{Conclusion, Doubt, Evidence, Policy, Reason, decide},
};
use casefile::{Component, Encoding, Property};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

/// What reports call the original.
pub(super) const ORIGINAL: &str = "original";

/// The result of `dxparity sweep`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SweepReport {
    /// A command that gives this report again.
    pub command: String,
    /// The case's name.
    pub case: String,
    /// The device and driver.
    pub device: runtime::Identity,
    /// The seed of the random trials.
    pub seed: u64,
    /// The random trials that each sweep was to make over all shards; `null` if time decided.
    pub random_trials: Option<u64>,
    /// The part of the trials that was made.
    pub shard: Shard,
    /// The files that were read.
    pub inputs: BTreeSet<Input>,
    /// The ports that took no part, and why.
    pub skipped: BTreeMap<String, String>,
    /// Each sweep.
    pub sweeps: Vec<SweepResult>,
}

/// The result of one sweep.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SweepResult {
    /// The sweep's name.
    pub name: String,
    /// The run that it started from.
    pub run: String,
    /// The size that targets were reduced to, if they were.
    pub size: Option<[u32; 2]>,
    /// Whether only vertex outputs were compared.
    pub vertices_only: bool,
    /// The trials that were made.
    pub trials: u64,
    /// Whether those were all that were planned.
    pub complete: bool,
    /// Each property, for each side that it is about.
    pub claims: Vec<ClaimReport>,
    /// A map for each variable and port.
    pub maps: Vec<DomainMap>,
}

/// One property of one side.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimReport {
    /// The property's name.
    pub property: String,
    /// The port's name, or `original`.
    pub side: String,
    /// Whether the side is a wrong port. It then has no say in the verdict, and stops once caught.
    pub wrong: bool,
    /// `equal` if the property held.
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<Reason>,
    /// The trials that could have broken it.
    pub tried: u64,
    /// The trials that could not be judged: a loop was cut off, or most of the picture is unstable.
    pub unsettled: u64,
    /// Those of them in which a loop was cut off on one side only. One makes the claim inconclusive.
    pub cut_off: u64,
    /// Why one of the others could not be judged.
    pub doubt: Option<Reason>,
    /// What keeps it from holding whatever the trials show, such as a port that is the original.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caveat: Option<Reason>,
    /// Why the port's code could not be searched for thresholds, which only chance then finds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_searched: Option<String>,
    /// The simplest failure that was found.
    pub failure: Option<Failure>,
}

/// A trial that breaks a property.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The variables that are not as the run has them.
    pub settings: Vec<Setting>,
    /// The records of each buffer that varies.
    pub records: BTreeMap<String, usize>,
    /// Whether it fails in a draw of its own, at the case's own size.
    pub confirmed: bool,
    /// Whether an earlier sweep had saved it.
    pub replayed: bool,
    /// What was seen.
    pub evidence: RunReport,
    /// A case that shows it. Writing the file is left to the caller.
    pub saved: Option<SavedCase>,
}

/// A case file that replays a failure.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SavedCase {
    /// Where it belongs.
    pub path: PathBuf,
    /// Its text.
    #[serde(skip)]
    pub text: String,
}

/// The value of a variable in a trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// The variable.
    pub variable: String,
    /// The record, if it lives in several.
    pub record: Option<usize>,
    /// The value.
    #[serde(flatten)]
    pub value: Number,
}

/// A value of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Number {
    /// Its bits in its own format, such as `0x3C01`.
    pub bits: String,
    /// The number that they stand for.
    pub decimal: String,
}

impl Number {
    pub(super) fn new(component: Component, bits: u64) -> Self {
        let value = component.decode(bits);
        let decimal = match (component.encoding, component.bits) {
            (Encoding::Uint | Encoding::Sint, _) => value.to_string(),
            (_, 64) => format!("{value:?}"),
            _ => format!("{:?}", value as f32),
        };
        let decimal = decimal.strip_suffix(".0").unwrap_or(&decimal).to_owned();
        Self { bits: format!("0x{bits:00$X}", component.bits.div_ceil(4) as usize), decimal }
    }
}

impl ClaimReport {
    pub(super) fn new(property: &Property, side: String, wrong: bool) -> Self {
        let (property, verdict) = (property.name.clone(), Verdict::Inconclusive);
        Self {
            property,
            side,
            wrong,
            verdict,
            reason: None,
            tried: 0,
            unsettled: 0,
            cut_off: 0,
            doubt: None,
            caveat: None,
            not_searched: None,
            failure: None,
        }
    }

    /// A single shard need not have put it to the test.
    fn evidence(&self, complete: bool, is_whole: bool) -> Evidence {
        let (confirmed, faint): (Vec<_>, Vec<_>) = self.failure.iter().partition(|it| it.confirmed);
        let why = self.doubt.clone().map(Box::new);
        let doubts = [
            (!faint.is_empty(), Doubt::FailsOnlySmall),
            (!complete, Doubt::Stopped),
            (self.cut_off > 0, Doubt::TrialsCutOff(self.cut_off)),
            (self.unsettled > self.tried, Doubt::TrialsUnsettled { trials: self.unsettled, why }),
            (self.tried == 0 && is_whole, Doubt::Untried),
        ];
        let parts = confirmed.iter().map(|it| it.evidence.conclusion.verdict);
        Evidence { held: self.tried.max((!is_whole).into()), ..Evidence::of_parts(parts) }
            .with(self.caveat.clone())
            .with(doubts.into_iter().filter_map(|(applies, doubt)| applies.then_some(doubt)))
    }
}

impl SweepReport {
    /// The gravest verdict of the original and the right ports. It is at best inconclusive if
    /// nothing was claimed, or if ports were skipped and no right one is left.
    pub fn verdict(&self) -> Verdict {
        let claims =
            self.sweeps.iter().flat_map(|sweep| &sweep.claims).filter(|claim| !claim.wrong);
        let is_bereft = !self.skipped.is_empty() && claims.clone().all(|it| it.side == ORIGINAL);
        let evidence = Evidence::of_parts(claims.map(|claim| claim.verdict));
        decide(evidence.with(is_bereft.then_some(Doubt::PortsSkipped)), &Policy::default()).verdict
    }

    /// Every failure.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.sweeps
            .iter()
            .flat_map(|sweep| &sweep.claims)
            .filter_map(|claim| claim.failure.as_ref())
    }

    /// Gives each claim its verdict.
    pub(super) fn conclude(mut self) -> Self {
        for sweep in &mut self.sweeps {
            for claim in &mut sweep.claims {
                let evidence = claim.evidence(sweep.complete, self.shard.count == 1);
                let Conclusion { verdict, reasons, .. } = decide(evidence, &Policy::default());
                (claim.verdict, claim.reason) = (verdict, reasons.into_iter().next());
            }
        }
        self
    }
}
