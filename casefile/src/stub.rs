//! Stands in until the loader lands.

pub use shaders::Shader;
