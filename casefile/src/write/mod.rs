//! Writes case files.

mod pass;
mod replay;
mod resources;
mod side;
mod toml;

pub use pass::{slot_name, source, with_binds};
pub use replay::Replay;
pub use resources::rows;
pub use toml::*;
