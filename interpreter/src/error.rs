//! Why a shader cannot be run.

use d3d11::{Register, Semantic, Stage};

/// Why a shader cannot be run, or stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("the CPU engine runs vertex, pixel and compute shaders, not a {0} shader")]
    UnsupportedStage(Stage),
    #[error("a {actual} shader cannot be run as a {asked} shader")]
    WrongStage { actual: Stage, asked: Stage },
    #[error("instruction {instruction} {problem}")]
    Malformed { instruction: u32, problem: &'static str },
    #[error("the shader declares more {what} than Direct3D's limit of {limit}")]
    TooLarge { what: &'static str, limit: u32 },
    #[error("what is bound to {register} {problem}")]
    Binding { register: Register, problem: &'static str },
    #[error("the input layout has no element for {0}")]
    MissingElement(Semantic),
    #[error("the shader had not ended after {limit} steps; it was at instruction {instruction}")]
    StepLimit { limit: u64, instruction: u32 },
}
