//! What `bench` reports.

use super::{problems, terminal::printable};
use serde::Serialize;
use std::fmt::{self, Display, Formatter};
use verify::{
    Verdict,
    bench::{self, Change, Comparable, Comparison, Platform, Record, Times, listed},
};

/// Against a ratio with a wider interval, even a slowdown of a quarter may go unproven.
const WIDE: f64 = 0.1;

/// The results of all cases. It displays as text.
#[derive(Serialize)]
pub struct Summary {
    /// Where they were measured.
    pub platform: Platform,
    /// What they were held against.
    pub baseline: Option<Against>,
    /// The file that the results were saved in.
    pub saved: Option<String>,
    /// Each port that was timed.
    pub ports: Vec<Entry>,
    /// What `check` says of each case that is not skipped.
    pub cases: Vec<Checked>,
    /// Why each thing was left out.
    pub skipped: Vec<String>,
    /// Why a case could not be benched.
    pub errors: Vec<String>,
}

/// The baseline that the results were held against.
#[derive(Serialize)]
pub struct Against {
    /// Where it was measured.
    pub platform: Platform,
    /// How much of it can be compared here.
    pub comparable: Comparable,
}

/// The verdict of a case.
#[derive(Serialize)]
pub struct Checked {
    /// Its name.
    pub name: String,
    /// Its verdict.
    pub verdict: Verdict,
    /// What keeps it from being equal.
    pub problems: Vec<String>,
}

/// The results of one port.
#[derive(Serialize)]
pub struct Entry {
    /// The port's verdict against its original.
    pub verdict: Verdict,
    /// What was measured.
    #[serde(flatten)]
    pub record: Record,
    /// What has changed from the baseline.
    #[serde(flatten)]
    pub comparison: Comparison,
}

impl Summary {
    /// One with no results yet.
    pub fn new(platform: Platform) -> Self {
        let (ports, cases, skipped, errors) = Default::default();
        Self { platform, baseline: None, saved: None, ports, cases, skipped, errors }
    }

    /// Adds the results of a case, unless it has failed or its name is taken.
    pub fn add(&mut self, measured: bench::Measured) -> Result<(), String> {
        let mut names = measured.records.iter().map(|record| &record.case);
        if let Some(name) = names.find(|&name| self.ports.iter().any(|it| it.record.case == *name))
        {
            return Err(format!("another case is called `{name}` too; give each its own `name`"));
        }
        let bench::Measured { check, records, skipped } = measured;
        let problems = problems(&check);
        if check.verdict == Verdict::Error {
            return Err(problems.join("\n"));
        }
        self.ports.extend(records.into_iter().map(|record| {
            let ports = check.ports.iter().filter(|port| port.name == record.name);
            let verdict = Verdict::of_parts(ports.map(|port| port.verdict));
            Entry { verdict, record, comparison: Comparison::default() }
        }));
        if check.skipped.is_none() {
            self.cases.push(Checked { name: check.name, verdict: check.verdict, problems });
        }
        self.skipped.extend(skipped);
        Ok(())
    }

    /// The gravest of what `check` says, and of what changed.
    pub fn verdict(&self) -> Verdict {
        let changes = self.ports.iter().flat_map(|it| &it.comparison.changes).map(Change::verdict);
        let error = self.errors.first().map(|_| Verdict::Error);
        Verdict::of_parts(self.cases.iter().map(|case| case.verdict).chain(changes).chain(error))
    }

    fn conclusion(&self) -> &str {
        let verdict = self.verdict();
        let is_checks = self.cases.iter().any(|case| case.verdict == verdict);
        match verdict {
            Verdict::Error => "error: not every case was benched, and nothing was saved",
            Verdict::Equal if self.baseline.is_some() => "equal: no worse than the baseline",
            Verdict::Equal => "equal: the ports match their originals",
            Verdict::Different if is_checks => {
                "different: a port differs from its original, or a case misses what it expects"
            }
            Verdict::Different => "different: changed from the baseline",
            Verdict::Inconclusive if is_checks => "inconclusive: a check showed too little",
            Verdict::Inconclusive => "inconclusive: not all could be compared",
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut lines: Vec<_> = self.ports.iter().flat_map(Entry::lines).collect();
        for Checked { name, verdict, problems } in &self.cases {
            lines.extend(problems.iter().map(|problem| format!("{name} is {verdict}: {problem}")));
        }
        lines.extend(self.skipped.iter().map(|why| format!("skipped: {why}")));
        lines.extend(self.baseline.as_ref().and_then(Against::caveat));
        lines.extend(self.saved.iter().map(|path| format!("saved the baseline {path}")));
        let Platform { device, driver, .. } = &self.platform;
        lines.push(format!("{} (on {device}, {driver})", self.conclusion()));
        lines.iter().try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}

impl Against {
    fn caveat(&self) -> Option<String> {
        let Platform { device, driver, architecture, processors, dxparity } = &self.platform;
        match self.comparable {
            Comparable::Times => None,
            Comparable::Pictures => Some(format!(
                "the baseline is from another number of processors ({}): times are not compared",
                processors.unwrap_or_default()
            )),
            Comparable::Verdicts => Some(format!(
                "the baseline is from another driver, device or dxparity ({device}, {driver}, \
                 {architecture}, dxparity {dxparity}): only verdicts are compared"
            )),
        }
    }
}

impl Entry {
    fn lines(&self) -> Vec<String> {
        let Record { case, name, original, port, ratio, rounds, runs, .. } = &self.record;
        let times = |side: &str, Times { compile_ms, draw_ms }: &Times| {
            format!("  {side:<9}compile {compile_ms:>7.1} ms   draw {draw_ms:>9.3} ms")
        };
        let errors = runs.iter().flat_map(|run| &run.errors);
        let error = match errors.max_by(|a, b| a.1.max.0.total_cmp(&b.1.max.0)) {
            Some((output, worst)) => {
                format!("up to {} in {output}, RMSE {}", worst.max, worst.rmse)
            }
            None => "none".into(),
        };
        let factor =
            self.comparison.factor.map(|it| format!("; {:.2} times the baseline", it.median));
        let mut lines = vec![
            format!("{case}, port {name}"),
            times("original", original),
            times("port", port),
            format!("  ratio    {ratio} over {rounds} rounds{}", factor.unwrap_or_default()),
            format!("  error    {error}; the check's verdict is {}", self.verdict),
        ];
        if ratio.width() > WIDE && self.comparison.changes.is_empty() {
            lines.push("  the ratio is too vague for a good baseline; raise --time".into());
        }
        lines.extend(
            self.comparison.changes.iter().map(|change| format!("  ! {}", describe(change))),
        );
        lines.push(String::new());
        lines
    }
}

fn describe(change: &Change) -> String {
    match change {
        Change::PictureChanged { side, runs } => {
            format!("the picture changed: the {side}'s, in {}", listed(runs))
        }
        Change::ErrorGrew { runs, first } => {
            format!("the error grew, in {}: {first}", listed(runs))
        }
        Change::Slower { factor } => format!("it got slower: {factor} times the baseline"),
        Change::TooNoisy { factor } => {
            format!("too noisy to tell: {factor} times the baseline; raise --time")
        }
        Change::NotCompared { reason } => format!("not compared: {reason}"),
    }
}
