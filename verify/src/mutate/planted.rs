//! Loaded shaders with a fault, ready to run as a port.

use crate::report::Mutant;
use shaders::Shader;
use std::sync::Arc;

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
    let planted = |mutation: super::Mutation| {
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
