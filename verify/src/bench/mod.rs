//! Regression benches: what a case's ports draw and how fast, held against an earlier record.
//!
//! [`measure`] gives a [`Record`] for each port of a case. A [`Baseline`] keeps records with the
//! [`Platform`] that gave them, and [`Baseline::compare`] says how a later record departs from them.

mod baseline;
mod change;
mod interval;
mod record;
#[cfg(test)]
mod tests;
mod timing;

pub use baseline::{Baseline, BaselineError, Platform};
pub use change::{Change, Comparable, Comparison};
pub use interval::Interval;
pub use record::{Deviations, Record, RunRecord, Times};

use crate::{
    case::{self, Ports},
    engine::Engine,
    judge::{self, Trial},
};
use casefile::{Case, Channels, Setup, Side};
use std::{path::Path, sync::Arc, time::Duration};
use timing::Contender;

/// What is benched, and for how long.
#[derive(Clone, Debug)]
pub struct Options {
    /// The ports. Those that the case expects to differ are left out unless they are picked.
    pub ports: Ports,
    /// The names of the runs; all if there are none.
    pub runs: Vec<String>,
    /// The time after which a port's timing ends, however wide its interval still is.
    pub time_limit: Duration,
}

/// Why a case was not benched.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(case::Error);

/// The result of benching one case.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// A record for each port.
    pub records: Vec<Record>,
    /// The sides that were left out because an optional file is absent, and which file.
    pub skipped: Vec<String>,
}

/// Checks and times the ports of a case file.
pub fn measure(engine: &Engine, path: &Path, options: &Options) -> Result<Measured, Error> {
    measure_case(engine, path, options).map_err(Error)
}

fn measure_case(engine: &Engine, path: &Path, options: &Options) -> Result<Measured, case::Error> {
    let mut case = Case::load(path)?;
    let mut chosen = case.choose(&options.ports)?;
    chosen.retain(|it| it.skipped.is_none() && it.expect != casefile::Expect::Different);
    let named = options.runs.iter().map(|name| case.run(name)).collect::<Result<Vec<_>, _>>()?;
    let runs = (0..case.runs.len()).filter(|run| named.is_empty() || named.contains(run));
    let runs: Vec<_> = runs.collect();

    let mut skipped = Vec::new();
    let mut enter = |side, name: &str| {
        let setups = runs.iter().map(|&run| case.resolve(run, side).map(Arc::new));
        match setups.collect::<Result<Vec<_>, _>>().map_err(case::Error::from) {
            Ok(setups) => Ok(Some(Contender::warm_up(engine, setups)?)),
            Err(error) => {
                let why = error.absent_file().ok_or(error)?;
                skipped.push(format!("{}, {name}: {why}", case.name));
                Ok::<_, case::Error>(None)
            }
        }
    };
    let mut records = Vec::new();
    if let Some(original) = enter(Side::Original, "original")? {
        for index in chosen.into_iter().map(|it| it.port) {
            let name = case.ports[index].name.clone();
            let Some(port) = enter(Side::Port(index), &name)? else { continue };
            let pairs = runs.iter().zip(original.setups.iter().zip(&port.setups));
            let checked = pairs.map(|(&run, (a, b))| check(engine, &case.runs[run], [a, b]));
            let runs = checked.collect::<Result<_, _>>()?;
            let race = timing::race(engine, [&original, &port], options.time_limit)?;
            records.push(Record {
                case: case.name.clone(),
                name,
                original: race.times[0],
                port: race.times[1],
                ratio: race.ratio,
                rounds: race.rounds,
                original_shaders: record::hash_shaders(&original.setups),
                runs,
            });
        }
    }
    Ok(Measured { records, skipped })
}

/// Judges one run. Each side draws twice, to find out whether its picture repeats at all.
fn check(
    engine: &Engine,
    run: &casefile::Run,
    setups: [&Arc<Setup>; 2],
) -> Result<RunRecord, case::Error> {
    let terms = judge::Options::default();
    let observe = || judge::observe(engine, setups.map(Arc::clone), &terms);
    let again: Vec<_> = observe()?.iter().map(record::hash_outputs).collect();
    let sides = observe()?;
    let [original_hash, port_hash] =
        [0, 1].map(|at| Some(record::hash_outputs(&sides[at])).filter(|hash| *hash == again[at]));
    let rulings = judge::judge(engine, &[Trial { original: &sides[0], port: &sides[1] }], &terms)?;
    let conclusion = judge::conclude(&rulings, run.unchanged != Channels::NONE);
    Ok(RunRecord {
        name: run.name.clone(),
        verdict: conclusion.verdict,
        original_hash,
        port_hash,
        errors: conclusion.outputs.iter().flat_map(Deviations::of).collect(),
    })
}
