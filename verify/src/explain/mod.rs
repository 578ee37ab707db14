//! Traces a difference to the instruction at fault.

mod explanation;

pub use explanation::*;

use crate::engine::Engine;
use crate::judge::{Ruling, Trial};

/// Explains a judged trial. Where the sides agree, that is only their near-miss constants and NaNs.
pub fn explain(_engine: &Engine, _trial: &Trial, _ruling: &Ruling) -> Explanation {
    Explanation::default()
}
