//! How many planted faults a check would have caught.

use crate::mutate::Mutant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The faults that were planted in the original, and those that the check's inputs missed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mutants {
    /// How many were planted; none unless the original is bytecode or HLSL.
    pub planted: usize,
    /// Those that were not found to differ. Some may change nothing for any input.
    pub missed: Vec<Mutant>,
}
