//! Two folders of shaders.

use super::{Args, Fallible, Progress};
use std::path::Path;

/// Adds a case to `progress` for each pair, and returns the files that have no partner.
pub fn check(
    _: &Args,
    _originals: &Path,
    _ports: &Path,
    _: &mut Progress,
) -> Fallible<Vec<String>> {
    Err("two folders cannot be checked yet".into())
}
