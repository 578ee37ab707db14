//! Two shader files, with no case file.

use super::{Args, Fallible};
use crate::cli::source::PairSourceArgs;
use std::path::Path;
use verify::{engine::Engine, report::CaseReport};

/// The options that only bare shaders take.
#[derive(clap::Args, Default, PartialEq)]
pub struct PairArgs {
    #[command(flatten)]
    sources: PairSourceArgs,
}

pub fn check(_: &Args, _: &Engine, _original: &Path, _port: &Path) -> Fallible<CaseReport> {
    Err("two bare shaders cannot be checked yet".into())
}
