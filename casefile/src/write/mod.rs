//! Writes case files.

mod pass;
mod replay;
mod resources;
mod toml;

pub use replay::Replay;
pub use resources::rows;
pub use toml::*;
