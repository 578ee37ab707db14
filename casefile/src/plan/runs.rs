//! Crosses the matrix into runs.

use crate::{
    Channels, Result, Run,
    document::{Key, Node, Text},
    limits,
    syntax::{self, MatrixAxis},
};
use std::{collections::HashSet, sync::Arc};

/// The tables that are laid over the case for a run, in order.
pub type Layers = Vec<Arc<syntax::Run>>;

/// The name of the run of a case that states none.
pub const ONLY_RUN: &str = "default";

pub fn read(case: &syntax::Case) -> Result<Vec<(Run, Layers)>> {
    let too_many = |at: &Text| at.error(format!("a case may have {} runs", limits::RUNS));
    let mut runs: Vec<(String, Layers)> = Vec::new();
    for (name, axis) in case.matrix.iter() {
        let entries = entries(name, axis)?;
        if runs.len().max(1) * entries.len() > limits::RUNS {
            return Err(too_many(name));
        }
        let cross = |(first, layers): &(String, Layers)| {
            let joined = entries
                .iter()
                .map(|(last, more)| (format!("{first},{last}"), [&layers[..], more].concat()));
            joined.collect::<Vec<_>>()
        };
        runs = if runs.is_empty() { entries } else { runs.iter().flat_map(cross).collect() };
    }
    for (name, run) in case.runs.iter() {
        if runs.len() == limits::RUNS {
            return Err(too_many(name));
        }
        runs.push(single(name.to_string(), &run.node)?);
    }
    if runs.is_empty() {
        runs.push((ONLY_RUN.into(), Vec::new()));
    }
    let mut seen = HashSet::new();
    if let Some((name, layers)) = runs.iter().find(|(name, _)| !seen.insert(name)) {
        return Err(layers[0].node.error(format!("two runs are called `{name}`")));
    }
    Ok(runs.into_iter().map(|(name, layers)| (describe(name, &layers), layers)).collect())
}

fn single(name: String, node: &Node) -> Result<(String, Layers)> {
    Ok((name, vec![Arc::new(syntax::Run::read(node)?)]))
}

fn entries(name: &Text, axis: &MatrixAxis) -> Result<Vec<(String, Layers)>> {
    let entries: Result<Vec<_>> = match axis {
        MatrixAxis::Runs(runs) => {
            runs.iter().map(|(name, run)| single(name.to_string(), &run.node)).collect()
        }
        MatrixAxis::Values(values) => values
            .iter()
            .map(|value| {
                single(format!("{name}={}", value.spell()), &value.under(name).under("values"))
            })
            .collect(),
    };
    match entries? {
        entries if entries.is_empty() => Err(name.error(format!("`{name}` has no entries"))),
        entries => Ok(entries),
    }
}

fn describe(name: String, layers: &Layers) -> Run {
    let last = || layers.iter().rev();
    let empty = last().find_map(|run| run.empty).unwrap_or(false);
    let unchanged = last().find_map(|run| run.unchanged).unwrap_or(Channels::NONE);
    Run {
        name,
        description: last().find_map(|run| run.description.as_ref()).map(Text::to_string),
        mark: last().find_map(|run| run.mark),
        empty,
        unchanged: if empty { Channels::ALL } else { unchanged },
    }
}

/// The runs that any of the patterns names, or all if there are none.
pub fn matching(runs: &[Run], patterns: &[Text]) -> Result<Vec<usize>> {
    let names = || runs.iter().map(|run| &run.name);
    if let Some(idle) = patterns.iter().find(|it| !names().any(|name| matches(it, name))) {
        return Err(idle.unknown("run", names()));
    }
    let is_named = |name| patterns.is_empty() || patterns.iter().any(|it| matches(it, name));
    Ok((0..runs.len()).filter(|&run| is_named(&runs[run].name)).collect())
}

/// Whether a name fits a pattern in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let rest = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ str, part| rest.find(part).map(|at| at + str::len(part));
    rest.and_then(|rest| {
        middle.split('*').try_fold(rest, |rest, part| Some(&rest[after(rest, part)?..]))
    })
    .is_some()
}
