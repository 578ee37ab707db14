//! Lifts DXBC to SPIR-V.

mod options;

pub use options::{Flush, LiftOptions, Link};

/// Why a shader could not be lifted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader cannot be lifted")]
pub struct LiftError;

/// Lifts a shader.
pub fn lift(_dxbc: &crate::Dxbc, _options: &LiftOptions) -> Result<d3d11::Module, LiftError> {
    Err(LiftError)
}
