//! Loaded shaders with a fault, ready to run as a port.

use super::{Kind, Mutation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shaders::Shader;
use std::sync::Arc;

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

/// A shader with a fault.
pub struct Planted {
    /// The hash of the shader that it replaces.
    pub replaces: String,
    /// The faulty shader.
    pub shader: Arc<Shader>,
    /// The fault, for a report.
    pub description: Mutant,
}

/// Up to `count` copies of a shader with one fault each; none unless it has bytecode.
pub fn plant(original: &Shader, count: usize, seed: u64) -> Result<Vec<Planted>, shaders::Error> {
    let Some(dxbc) = original.dxbc() else { return Ok(Vec::new()) };
    let planted = |mutation: Mutation| {
        let name =
            format!("{} with a fault at instruction {}", original.name(), mutation.instruction);
        Ok(Planted {
            replaces: original.sha256().to_owned(),
            shader: Arc::new(Shader::from_dxbc(name, mutation.apply(dxbc))?),
            description: Mutant::new(original.name(), &mutation),
        })
    };
    super::sample(dxbc, count, seed).into_iter().map(planted).collect()
}
