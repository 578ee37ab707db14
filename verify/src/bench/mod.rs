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
pub use change::{Change, Comparable, Comparison, listed};
pub use interval::Interval;
pub use record::{Deviations, Record, RunRecord, Times};

use crate::{
    case::{self, Ports},
    engine::{self, Engine},
    judge::{self, Plane},
    report::CaseReport,
};
use casefile::{Case, Expect, Setup, Side};
use std::{path::Path, sync::Arc, time::Duration};
use timing::TimedSide;

/// What is benched, and for how long.
#[derive(Clone, Debug)]
pub struct Options {
    /// The ports. Those that the case expects to differ are not timed unless they are picked.
    pub ports: Ports,
    /// The names of the runs that are timed; all if there are none.
    pub runs: Vec<String>,
    /// The time after which a port's timing ends, however wide its interval still is.
    pub time_limit: Duration,
}

/// Why a case was not benched.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(case::Error);

/// The result of benching one case.
#[derive(Clone, Debug)]
pub struct Measured {
    /// What `check` says of the case.
    pub check: CaseReport,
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
    let chosen = case.choose(&options.ports)?;
    let named = options.runs.iter().map(|name| case.run(name)).collect::<Result<Vec<_>, _>>()?;
    let runs = (0..case.runs.len()).filter(|run| named.is_empty() || named.contains(run));
    let runs: Vec<_> = runs.collect();

    let mut skipped = Vec::new();
    let mut enter = |side, name: &str| {
        let setups = runs.iter().map(|&run| case.resolve(run, side).map(Arc::new));
        match setups.collect::<Result<Vec<_>, _>>().map_err(case::Error::from) {
            Ok(setups) => Ok(Some(TimedSide::warm_up(engine, setups)?)),
            Err(error) => {
                let why = error.absent_file().ok_or(error)?;
                skipped.push(format!("{}, {name}: {why}", case.name));
                Ok::<_, case::Error>(None)
            }
        }
    };
    // The sides warm up before the check, which would otherwise do their compiling.
    let original = enter(Side::Original, "original")?;
    let mut ports = Vec::new();
    let timed = chosen.iter().filter(|it| it.skipped.is_none() && it.expect != Expect::Different);
    for timed in timed.filter(|_| original.is_some()) {
        let name = &case.ports[timed.port].name;
        ports.extend(enter(Side::Port(timed.port), name)?.map(|port| (name, port)));
    }
    let terms = case::Options {
        ports: options.ports.clone(),
        skips_explanations: true,
        skips_proofs: true,
        ..case::Options::default()
    };
    let check = case::check_chosen(engine, &case, &chosen, &terms);

    let mut records = Vec::new();
    let Some(original) = original.filter(|_| !ports.is_empty()) else {
        return Ok(Measured { check, records, skipped });
    };
    let hashes = original.setups.iter().map(|it| repeatable_hash(engine, it));
    let hashes = hashes.collect::<Result<Vec<_>, _>>()?;
    let sides = Vec::from_iter(ports.iter().map(|it| &it.1));
    let races = timing::race(engine, &original, &sides, options.time_limit)?;
    for ((name, port), race) in ports.iter().zip(races) {
        let checked = check.ports.iter().filter(|it| it.name == **name).flat_map(|it| &it.runs);
        let mut drawn = Vec::new();
        for ((&run, theirs), setup) in runs.iter().zip(&hashes).zip(&port.setups) {
            if let Some(report) = checked.clone().find(|it| it.name == case.runs[run].name) {
                drawn.push(RunRecord::new(
                    report,
                    [theirs.clone(), repeatable_hash(engine, setup)?],
                ));
            }
        }
        records.push(Record {
            case: case.name.clone(),
            name: name.to_string(),
            original: race.times[0],
            port: race.times[1],
            ratio: race.ratio,
            rounds: race.rounds,
            original_shaders: record::hash_shaders(&original.setups),
            runs: drawn,
        });
    }
    Ok(Measured { check, records, skipped })
}

/// The hash of what a side draws, if it draws the same a second time.
fn repeatable_hash(engine: &Engine, setup: &Arc<Setup>) -> Result<Option<String>, engine::Error> {
    let draw = || {
        judge::observe(engine, [setup.clone()], &judge::Options::default())
            .map(|mut it| it.remove(0))
    };
    let (first, again) = (draw()?, draw()?);
    let hash = record::hash_outputs(&first);
    let [planes, later] = [&first, &again].map(|it| it.planes.iter().map(Plane::texels));
    Ok((planes.eq(later) || record::hash_outputs(&again) == hash).then_some(hash))
}
