//! Stands in for `shaders::Shader` until that exists.
/// A shader.
#[derive(Debug)]
pub struct Shader;
