//! Why bytes could not be read as a shader.

/// Why bytes could not be read as a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The bytes hold no container.
    #[error("not a DXBC container")]
    NotDxbc,
}
