//! DXGI formats.

/// A DXGI format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are DXGI's names")]
pub enum Format {
    R32G32B32A32Float,
}
