//! The answer of a check, and the one place where it is given.
//!
//! A command gathers [`Evidence`], and [`decide`] weighs it under a [`Policy`]. The verdict of a run
//! is then evidence about its port, that of a port about its case, and so on.

mod decide;
mod finding;
mod reason;
#[cfg(test)]
mod tests;

pub use decide::{Conclusion, Evidence, Matched, Policy, Samples, decide};
pub use finding::{Basis, Finding};
pub use reason::{Difference, Doubt, Mismatch, Note, Party, Reason};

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
    /// The verdict of a whole that is no more than its parts.
    pub fn of_parts(parts: impl IntoIterator<Item = Self>) -> Self {
        decide(Evidence::of_parts(parts), &Policy::default()).verdict
    }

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
