//! Shader files, with no case file.

use super::{Args, Fallible};
use crate::cli::source::PairSourceArgs;
use std::path::{Path, PathBuf};
use verify::{assignment::Assignment, engine::Engine, pair, report::CaseReport};

/// The options that only bare shaders take.
#[derive(clap::Args, Default, PartialEq)]
pub struct PairArgs {
    /// Keep an input at a value instead of generating it: 'cb0[2]=1.5,0x3f800000,7u,-3i'
    #[arg(long, value_name = "NAME=VALUES", help_heading = "Options")]
    set: Vec<Assignment>,
    #[command(flatten)]
    sources: PairSourceArgs,
}

/// Each original among `paths` with its port: one of each, two of each, or two originals and one
/// port that holds both stages.
pub fn stages(paths: &[PathBuf]) -> Option<Vec<[&Path; 2]>> {
    let places: &[[usize; 2]] = match paths.len() {
        2 => &[[0, 1]],
        3 => &[[0, 2], [1, 2]],
        4 => &[[0, 2], [1, 3]],
        _ => return None,
    };
    Some(places.iter().map(|stage| stage.map(|at| paths[at].as_path())).collect())
}

pub fn check(args: &Args, engine: &Engine, stages: &[[&Path; 2]]) -> Fallible<CaseReport> {
    let PairArgs { set, sources } = &args.pair;
    let load = |[original, port]: &[&Path; 2]| {
        pair::load(&[sources.original(original), sources.port(port)])
    };
    let stages = stages.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    let options = pair::Options {
        seed: args.seed,
        strict: args.strict,
        pins: set.clone(),
        pictures: args.reports.wants_pictures(),
        mutants: args.mutants,
        ..pair::Options::default()
    };
    Ok(pair::check(engine, &stages, &options)?)
}
