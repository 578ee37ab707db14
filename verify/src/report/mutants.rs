//! How many planted faults a check would have caught.

use crate::mutate::{Kind, Mutation};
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

/// One fault in the original.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    /// The shader's file.
    pub shader: String,
    /// The kind of fault.
    pub kind: Kind,
    /// The number of the instruction that it changes.
    pub instruction: usize,
    /// That instruction as it was.
    pub before: String,
    /// That instruction with the fault.
    pub after: String,
}

impl Mutant {
    /// Describes a fault in the shader with a name.
    pub fn new(shader: &str, mutation: &Mutation) -> Self {
        let Mutation { kind, instruction, before, after } = mutation;
        let (before, after) = (before.to_string(), after.to_string());
        Self { shader: shader.to_owned(), kind: *kind, instruction: *instruction, before, after }
    }
}
