//! Lifts DXBC to SPIR-V.

/// Choices that the bytecode leaves to the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LiftOptions {}

/// Why a shader could not be lifted.
#[derive(Debug, thiserror::Error)]
#[error("the shader cannot be lifted")]
pub struct LiftError;

/// Lifts a shader.
pub fn lift(_dxbc: &crate::Dxbc, _options: &LiftOptions) -> Result<d3d11::Module, LiftError> {
    Err(LiftError)
}
