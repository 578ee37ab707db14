//! Every table and key of a case file.
//!
//! Nearly all keys are optional here, since any table may be laid over another that completes it.

mod case;
mod checks;
mod pass;
mod resources;
mod state;
mod words;

pub use case::*;
pub use checks::*;
pub use pass::*;
pub use resources::*;
pub use state::*;
pub use words::*;

use crate::{document::Node, formula::Formula};

/// The name of the case file in a case's folder.
pub const FILE_NAME: &str = "case.toml";

/// What stands for a resource's name in a slot that is to stay empty.
pub const NOTHING: &str = "none";
/// What follows a buffer's name to stand for its counter.
pub const COUNTER: &str = ".counter";
/// The name of the only field of a buffer that has no `fields`.
pub const ONLY_FIELD: &str = "value";

/// Whatever may stand where a number goes, or nothing.
type Numbers = Option<Formula>;

fn has_any(table: &Node, keys: &[&str]) -> bool {
    keys.iter().any(|key| table.get(key).is_some())
}
