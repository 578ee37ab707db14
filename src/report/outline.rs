//! What every summary of a report says: each case's standing, in order of gravity, and why.

use super::{generated::GeneratedText, proof};
use diff::{Real, Tolerances};
use std::{cmp::Reverse, fmt};
use verify::{
    Verdict,
    judge::FLOOR_ULPS,
    report::{CaseReport, PortReport, Report, RunReport},
    sweep::DomainMap,
    verdict::{Basis, Reason},
};

/// A verdict, or none because the case or port was skipped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing(pub Option<Verdict>);

impl Standing {
    pub fn of_report(report: &Report) -> Self {
        Self(Some(report.verdict()))
    }

    pub fn of_case(case: &CaseReport) -> Self {
        Self(case.skipped.is_none().then_some(case.verdict))
    }

    pub fn of_port(port: &PortReport) -> Self {
        Self(port.skipped.is_none().then_some(port.verdict))
    }

    pub fn is_failure(self) -> bool {
        self.0 > Some(Verdict::Equal)
    }

    /// The same in words that tell what a pass rests on.
    pub fn words(self, is_proved: bool) -> String {
        match self.0 {
            Some(Verdict::Equal) if is_proved => "equal, proved".into(),
            Some(Verdict::Equal) => "equal, tested".into(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(verdict) => verdict.fmt(f),
            None => f.pad("skipped"),
        }
    }
}

/// The cases and their indices, failures first.
pub fn by_gravity(report: &Report) -> Vec<(usize, &CaseReport)> {
    let mut cases: Vec<_> = report.cases.iter().enumerate().collect();
    cases.sort_by_key(|(_, case)| Reverse(Standing::of_case(case)));
    cases
}

/// How many cases have each standing, as in `1 different, 20 equal`.
pub fn tally(report: &Report) -> String {
    let standings: Vec<_> =
        by_gravity(report).iter().map(|(_, it)| Standing::of_case(it)).collect();
    let counts =
        standings.chunk_by(Standing::eq).map(|alike| format!("{} {}", alike.len(), alike[0]));
    counts.collect::<Vec<_>>().join(", ")
}

/// How many of the ports that should be equal are proved, as in `3 of 5 ports proved`, if there are several.
pub fn proved_ports(report: &Report) -> Option<String> {
    let cases = report.cases.iter().filter(|case| case.skipped.is_none());
    let ports = cases.flat_map(|case| &case.ports).filter(|port| port.skipped.is_none());
    let right = Vec::from_iter(ports.filter(|port| port.expected == Verdict::Equal));
    let proved = right.iter().filter(|port| port.proved).count();
    (right.len() > 1).then(|| format!("{proved} of {} ports proved", right.len()))
}

/// [`tally`], with the ports that are proved.
pub fn totals(report: &Report) -> String {
    tally(report) + &proved_ports(report).map(|it| format!("; {it}")).unwrap_or_default()
}

/// The device and its driver, or that there was none.
pub fn device(report: &Report) -> String {
    report.device.as_ref().map_or("no device".into(), ToString::to_string)
}

/// What keeps a case from being equal, the gravest first.
pub fn problems(case: &CaseReport) -> Vec<String> {
    let mut ports: Vec<_> =
        case.ports.iter().filter(|port| Standing(port.effect()).is_failure()).collect();
    ports.sort_by_key(|port| Reverse(port.effect()));
    let named = |port: &PortReport| match case.ports.len() {
        1 => port_problem(port),
        _ => format!("{}: {}", port.name, port_problem(port)),
    };
    let own = case
        .error
        .iter()
        .chain(&case.skipped)
        .cloned()
        .chain(case.reasons.iter().map(Reason::to_string));
    own.chain(ports.into_iter().map(named)).collect()
}

/// Why the ports differ that should not, as whole lines.
pub fn explanations(case: &CaseReport) -> String {
    let ports = case.ports.iter().filter(|port| Standing(port.effect()).is_failure());
    let runs = ports.flat_map(|port| port.runs.iter().map(move |run| (port, run)));
    let differing = runs.filter(|(_, run)| run.conclusion.verdict == Verdict::Different);
    let explained = differing.filter_map(|(port, run)| {
        let input =
            run.generated.as_ref().map(|it| GeneratedText(it).to_string()).unwrap_or_default();
        let lines = format!("{}{input}", run.explanation);
        (!lines.is_empty()).then(|| format!("{}, {}:\n{lines}", port.name, run.name))
    });
    explained.collect()
}

/// What the proofs of a case's ports assume and leave open, as whole lines.
pub fn proofs(case: &CaseReport) -> String {
    let accounts = case.ports.iter().map(|it| (it, proof::account(it, proof::LISTED_PLACES)));
    let told = accounts.filter(|(_, lines)| !lines.is_empty());
    told.map(|(port, lines)| format!("{}:\n{lines}", port.name)).collect()
}

/// One line on a case.
pub fn headline(case: &CaseReport) -> String {
    if let Some(problem) = problems(case).first() {
        return problem.lines().next().unwrap_or_default().to_owned();
    }
    let right = case.ports.iter().filter(|port| port.expected == Verdict::Equal);
    let mut line = deviation(right.flat_map(|port| &port.runs));
    let caught = case.ports.iter().filter(|port| port.verdict == Verdict::Different).count();
    if caught > 0 {
        line += &format!("; wrong ports caught: {caught}");
    }
    line.extend(proof::brief(case.ports.iter()).map(|places| format!("; {places}")));
    line
}

/// The index of the first run that has the port's verdict.
pub fn telling_run(port: &PortReport) -> Option<usize> {
    port.runs.iter().position(|run| run.conclusion.verdict == port.verdict)
}

/// A map's variable, and how it was gone through.
pub fn map_title(map: &DomainMap) -> String {
    let how = if map.exhaustive { "every value" } else { "sampled, with exact boundaries" };
    format!("{} ({how})", map.variable)
}

/// One line on a port's runs.
pub fn port_headline(port: &PortReport) -> String {
    match telling_run(port).map(|at| &port.runs[at]) {
        Some(_) if port.verdict == Verdict::Equal => deviation(&port.runs),
        run => run.map(run_headline).unwrap_or_default(),
    }
}

/// One line on a run.
pub fn run_headline(run: &RunReport) -> String {
    let conclusion = &run.conclusion;
    let over = conclusion.outputs.iter().find_map(|output| {
        let (worst, statistics) = (output.statistics.max_over_tolerance()?, &output.statistics);
        let unit = if output.vertex { "vertices" } else { "pixels" };
        let (over, all) = (statistics.pixels_over_tolerance, statistics.pixels);
        let how = match worst.deviation.0.is_finite() {
            true => format!("by up to {}", worst.deviation),
            false => format!("such as {} for {}", worst.port.decimal(), worst.original.decimal()),
        };
        Some(format!("{} differs in {over} of {all} {unit}, {how}", output.name))
    });
    conclusion.reasons.first().map(Reason::to_string).or(over).unwrap_or_else(|| deviation([run]))
}

fn port_problem(port: &PortReport) -> String {
    if port.expected != Verdict::Equal && port.verdict != Verdict::Error {
        return format!("expected to be {}, but is {}", port.expected, port.verdict);
    }
    let run = telling_run(port).map(|at| &port.runs[at]);
    let own = port.reasons.first().map(Reason::to_string);
    let problem = port.error.clone().or(run.map(run_headline)).or(own);
    problem.unwrap_or_else(|| port.verdict.to_string())
}

fn deviation<'a>(runs: impl IntoIterator<Item = &'a RunReport>) -> String {
    let outputs = runs.into_iter().flat_map(|run| &run.conclusion.outputs);
    let shares = outputs.filter(|it| it.statistics.max().is_some()).map(|it| it.share_of_bound);
    shares.reduce(f32::max).map_or("no deviation".into(), share_of_bound)
}

/// How near a pass comes to failing.
pub fn share_of_bound(share: f32) -> String {
    match share > 0.0 {
        true => format!("error at most {}% of the bound", (100.0 * share).ceil()),
        false => format!("within {FLOOR_ULPS} ULP"),
    }
}

/// A tolerance, and where it came from.
pub fn basis(basis: Basis) -> String {
    match basis {
        Basis::Stated(Tolerances { rgb, alpha }) if rgb == alpha => format!("stated, {rgb}"),
        Basis::Stated(Tolerances { rgb, alpha }) => format!("stated, RGB {rgb}, alpha {alpha}"),
        Basis::Measured { widest, .. } if widest > 0.0 => {
            format!("measured, at most {} relative", Real(widest))
        }
        Basis::Measured { .. } => format!("measured, at most {FLOOR_ULPS} ULP"),
    }
}
