//! How a record departs from its baseline.

use super::{Baseline, Deviations, Interval, Platform, Record, RunRecord};
use crate::Verdict;
use serde::Serialize;

/// How much of a baseline holds on another platform. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparable {
    /// Another device, driver or lifter rounds differently, so only verdicts carry over.
    Verdicts,
    /// With another number of processors, pictures and errors carry over too.
    Pictures,
    /// Time ratios carry over too.
    Times,
}

impl Comparable {
    /// What can be compared between two platforms.
    pub fn between(before: &Platform, now: &Platform) -> Self {
        if before == now {
            Self::Times
        } else if *now == (Platform { processors: now.processors, ..before.clone() }) {
            Self::Pictures
        } else {
            Self::Verdicts
        }
    }
}

/// One way in which a port departs from its baseline, or cannot be held against it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Change {
    /// In these runs, one side wrote something else than before.
    PictureChanged { side: &'static str, runs: Vec<String> },
    /// In these runs the port is further from the original than before; `first` says how.
    ErrorGrew { runs: Vec<String>, first: String },
    /// Against the original, the port surely takes longer than before by more than the threshold.
    Slower { factor: Interval },
    /// The timing cannot rule out a slowdown of twice the threshold.
    TooNoisy { factor: Interval },
    /// The baseline has nothing to compare with.
    NotCompared { reason: String },
}

impl Change {
    /// What it does to the verdict of a bench.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::TooNoisy { .. } | Self::NotCompared { .. } => Verdict::Inconclusive,
            _ => Verdict::Different,
        }
    }
}

/// A record held against a baseline.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    /// The port's time ratio over the baseline's, where the two can be compared.
    pub factor: Option<Interval>,
    /// What departs from the baseline.
    pub changes: Vec<Change>,
}

impl Baseline {
    /// Holds a record against its earlier one. `threshold` is the slowdown that passes, such as 0.1.
    pub fn compare(&self, now: &Record, comparable: Comparable, threshold: f64) -> Comparison {
        let missing = |reason| Change::NotCompared { reason };
        let Some(before) = self.find(now) else {
            let changes = vec![missing("the baseline lacks this port".into())];
            return Comparison { factor: None, changes };
        };
        let earlier = |run: &RunRecord| before.runs.iter().find(|it| it.name == run.name);
        let pairs: Vec<_> = now.runs.iter().filter_map(|run| Some([earlier(run)?, run])).collect();
        let mut changes = Vec::new();
        if comparable >= Comparable::Pictures {
            changes.extend(picture_change("original", &pairs, |run| &run.original_hash));
            changes.extend(picture_change("port", &pairs, |run| &run.port_hash));
        }
        changes.extend(error_growth(&pairs, comparable));

        let new = now.runs.iter().filter(|run| earlier(run).is_none());
        let new: Vec<_> = new.map(|run| run.name.clone()).collect();
        let mut factor = None;
        if !new.is_empty() {
            changes.push(missing(format!("the baseline lacks {}", listed(&new))));
        } else if comparable == Comparable::Times {
            if pairs.len() != before.runs.len() {
                changes.push(missing("the baseline's time covers more runs".into()));
            } else if before.original_shaders != now.original_shaders {
                changes.push(missing("the baseline was timed against another original".into()));
            } else {
                factor = Some(now.ratio.over(before.ratio));
            }
        }
        changes.extend(factor.and_then(|factor| slowdown(factor, threshold)));
        Comparison { factor, changes }
    }
}

/// A picture that did not repeat in the baseline is not compared. One that has ceased to has changed.
fn picture_change(
    side: &'static str,
    pairs: &[[&RunRecord; 2]],
    hash: fn(&RunRecord) -> &Option<String>,
) -> Option<Change> {
    let changed = pairs.iter().filter(|[was, is]| hash(was).is_some() && hash(was) != hash(is));
    let runs: Vec<_> = changed.map(|[_, run]| run.name.clone()).collect();
    (!runs.is_empty()).then_some(Change::PictureChanged { side, runs })
}

fn error_growth(pairs: &[[&RunRecord; 2]], comparable: Comparable) -> Option<Change> {
    let grown = pairs.iter().filter_map(|&[before, now]| {
        let repeats = before.original_hash.is_some() && before.port_hash.is_some();
        let figures =
            grown_figure(before, now).filter(|_| repeats && comparable >= Comparable::Pictures);
        let verdicts = (now.verdict > before.verdict)
            .then(|| format!("the port was {} and is {}", before.verdict, now.verdict));
        let how: Vec<_> = verdicts.into_iter().chain(figures).collect();
        (!how.is_empty()).then(|| (now.name.clone(), how.join("; ")))
    });
    let (runs, hows): (Vec<_>, Vec<_>) = grown.unzip();
    Some(Change::ErrorGrew { runs, first: hows.into_iter().next()? })
}

fn grown_figure(before: &RunRecord, now: &RunRecord) -> Option<String> {
    /// A float may come back from JSON a step off.
    const SLACK: f64 = 1.0 + 1e-9;
    let figures = |it: &Deviations| {
        let count = diff::Real(it.over_tolerance as f64);
        [("maximum", it.max), ("count over tolerance", count), ("RMSE", it.rmse)]
    };
    now.errors.iter().find_map(|(output, is)| {
        let was = before.errors.get(output).unwrap_or(&Deviations::NONE);
        let mut both = figures(was).into_iter().zip(figures(is));
        let ((figure, was), (_, is)) = both.find(|((_, was), (_, is))| is.0 > was.0 * SLACK)?;
        Some(format!("the {figure} of {output} went from {was} to {is}"))
    })
}

fn slowdown(factor: Interval, threshold: f64) -> Option<Change> {
    if factor.low > 1.0 + threshold {
        Some(Change::Slower { factor })
    } else {
        (factor.high > 1.0 + 2.0 * threshold).then_some(Change::TooNoisy { factor })
    }
}

/// Names some runs in a sentence.
pub fn listed(runs: &[String]) -> String {
    match runs {
        [] => "no run".into(),
        [run] => format!("run `{run}`"),
        [first, others @ ..] => format!("run `{first}` and {} more", others.len()),
    }
}
