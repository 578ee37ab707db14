//! Why a shader could not be loaded, bound or lowered.

/// A fault, and the shader that it is in.
#[derive(Debug, thiserror::Error)]
#[error("{shader}: {cause}")]
pub struct Error {
    /// The shader's name.
    pub shader: String,
    /// What went wrong.
    pub cause: String,
}
