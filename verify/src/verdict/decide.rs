//! The one function that gives verdicts.

use super::{Difference, Doubt, Finding, Note, Reason, Verdict};
use casefile::Channels;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shaders::Known;
use std::collections::BTreeSet;

/// All that is known of one subject: a run, a port, a case, a claim of a sweep or a whole command.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// How far the code of the two sides is proved to compute the same.
    pub matched: Matched,
    /// How the comparison of the two sides' samples came out.
    pub samples: Samples,
    /// The figures of each output, over all trials.
    pub outputs: Vec<Finding>,
    /// The further checks that held, such as the expectations of a case or the trials of a claim.
    pub held: u64,
    /// The verdicts of its parts, such as the runs of a port. The parts keep their own reasons.
    pub parts: Vec<Verdict>,
    /// What else was found.
    pub reasons: Vec<Reason>,
}

/// How far the code of two sides is proved to compute the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Matched {
    /// The subject is not one that is proved, such as a single run of a case.
    #[default]
    Unasked,
    /// Some place is open, or the code could not be analysed.
    Partly,
    /// Everything is matched.
    Wholly,
}

/// How a comparison of samples came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Samples {
    /// None was made, or its result means nothing.
    #[default]
    Unjudged,
    /// Every sample that counts is within its tolerance.
    Agree,
    /// A sample is confirmed to be beyond its tolerance.
    Differ,
}

/// What the user lets pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// Whether differences decide that need generated NaN, infinite or denormal inputs, or an
    /// overflow or underflow on generated inputs.
    pub strict: bool,
    /// Whether the sides may leave their outputs as they were.
    pub expect_empty: bool,
    /// Whether only a port that is proved may pass.
    pub proof: bool,
    /// The kinds of difference that pass. A report still names them.
    pub accepted: BTreeSet<Known>,
}

/// A verdict and what is behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conclusion {
    /// Equal, different or inconclusive.
    pub verdict: Verdict,
    /// Why, where the figures do not say it.
    pub reasons: Vec<Reason>,
    /// The figures of each output, over all trials.
    pub outputs: Vec<Finding>,
}

/// Gives the gravest verdict that anything in the evidence calls for, and the reasons that call for
/// it. "Equal" needs a proof or a check that held, so evidence that holds nothing is inconclusive.
pub fn decide(evidence: Evidence, policy: &Policy) -> Conclusion {
    let Evidence { matched, samples, outputs, held, parts, reasons: found } = evidence;
    let mut reasons = if samples == Samples::Agree { weaknesses(&outputs) } else { Vec::new() };
    reasons.extend(found);
    reasons.retain(|reason| !policy.waives(reason));
    for reason in &mut reasons {
        if let Some(kind) = reason.kind().filter(|kind| policy.accepted.contains(kind)) {
            *reason = Note::Accepted(format!("{kind}, where {reason}")).into();
        }
    }
    let is_proved = matched == Matched::Wholly;
    reasons.retain(|it| !(is_proved && matches!(it, Reason::Doubt(it) if it.yields_to_proof())));

    let has_held = is_proved || held > 0 || (samples == Samples::Agree && !outputs.is_empty());
    let verdicts = (reasons.iter().filter_map(Reason::verdict).chain(parts))
        .chain((samples == Samples::Differ).then_some(Verdict::Different))
        .chain(has_held.then_some(Verdict::Equal));
    let verdict = match verdicts.max() {
        None => Err(Doubt::NothingCompared),
        Some(Verdict::Equal) if policy.proof && matched == Matched::Partly => Err(Doubt::NotProved),
        Some(verdict) => Ok(verdict),
    };
    let verdict = verdict.unwrap_or_else(|doubt| {
        reasons.push(doubt.into());
        Verdict::Inconclusive
    });
    reasons.retain(|reason| reason.verdict().is_none_or(|own| own == verdict));
    Conclusion { verdict, reasons, outputs }
}

/// What keeps the agreement of these outputs from showing anything.
fn weaknesses(outputs: &[Finding]) -> Vec<Reason> {
    // Vertex outputs stand in for a picture only where there is none.
    let has_picture = outputs.iter().any(|output| !output.vertex);
    let mut telling = outputs.iter().filter(|output| output.vertex != has_picture);
    let empty = telling.all(|output| output.written == [0; 4]).then_some(Doubt::NothingWritten);
    let unstable = outputs.iter().filter_map(|output| {
        let channels = Channels(output.unsettled_channels().map(|channel| 1 << channel).sum());
        let output = output.name.clone();
        (channels != Channels::NONE).then_some(Doubt::MostlyUnstable { output, channels })
    });
    empty.into_iter().chain(unstable).map(Reason::from).collect()
}

impl Policy {
    fn waives(&self, reason: &Reason) -> bool {
        match reason {
            Reason::Difference(Difference::SpecialInputs { .. }) => !self.strict,
            Reason::Doubt(Doubt::NothingWritten) => self.expect_empty,
            _ => false,
        }
    }
}

impl Evidence {
    /// The evidence of a subject that is no more than its parts.
    pub fn of_parts(parts: impl IntoIterator<Item = Verdict>) -> Self {
        Self { parts: parts.into_iter().collect(), ..Self::default() }
    }

    /// Adds what else was found.
    pub fn add(&mut self, reasons: impl IntoIterator<Item = impl Into<Reason>>) {
        self.reasons.extend(reasons.into_iter().map(Into::into));
    }

    /// The same evidence, with more that was found.
    pub fn with(mut self, reasons: impl IntoIterator<Item = impl Into<Reason>>) -> Self {
        self.add(reasons);
        self
    }
}
