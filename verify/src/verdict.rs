//! The answer of a check.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

impl Verdict {
    /// The exit code of a command that ends with it.
    pub fn code(self) -> u8 {
        match self {
            Self::Equal => 0,
            Self::Different => 1,
            Self::Error => 2,
            Self::Inconclusive => 3,
        }
    }
}
