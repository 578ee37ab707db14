//! The envelope of every JSON document.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verify::Verdict;

/// A versioned JSON document with a verdict.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Document<T> {
    /// The version of the document's format.
    pub version: u32,
    /// What the exit code also says.
    pub verdict: Verdict,
    /// The fields of the command that wrote it.
    #[serde(flatten)]
    pub body: T,
}

impl<T> Document<T> {
    /// A document in the current format.
    pub fn new(verdict: Verdict, body: T) -> Self {
        Self { version: 1, verdict, body }
    }
}
