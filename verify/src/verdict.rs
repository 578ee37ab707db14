//! The answer of a check.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::process::ExitCode;

/// The answer of a check. Over several, the greatest one stands.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// The sides computed the same thing.
    Equal,
    /// Nothing was shown either way.
    Inconclusive,
    /// The sides differ.
    Different,
    /// The check could not be made.
    Error,
}

impl From<Verdict> for ExitCode {
    fn from(verdict: Verdict) -> Self {
        Self::from(match verdict {
            Verdict::Equal => 0,
            Verdict::Different => 1,
            Verdict::Error => 2,
            Verdict::Inconclusive => 3,
        })
    }
}
