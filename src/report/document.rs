//! The envelope of every JSON document.

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use verify::{Verdict, report::Report};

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

/// The JSON Schema of what `check --json` prints and `--out` writes as `report.json`.
pub fn schema() -> Schema {
    let mut schema = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Document<CheckResult>>();
    schema.insert("title".into(), "dxparity report".into());
    schema
}

/// A report, or the error that kept one from being made.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only gives the schema its shape")]
enum CheckResult {
    Report(Report),
    Error {
        /// What went wrong.
        error: String,
    },
}
