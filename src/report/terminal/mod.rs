//! What the commands print. The summary of `check` has what went wrong first, and the verdict last.

mod inspection;
mod output;
mod page;
mod port;
mod run;
mod self_test;
mod sweep;

pub use inspection::Tables;
pub use page::printable;
pub use run::RunSummary;
pub use self_test::SelfTestSummary;
pub use sweep::SweepSummary;

use super::{
    outline::{Standing, by_gravity, device, proved_ports, tally},
    proof,
};
use page::Page;
pub(super) use page::count;
use std::{cmp::Reverse, fmt};
use verify::{
    Verdict,
    report::{CaseReport, Figure, MeasurementReport, Mutant, Mutants, Report},
};

/// With more cases than this, one that is equal gets a single line.
const DETAILED_CASES: usize = 4;

/// A report as text. With `{:#}`, it has colour where standard output is a terminal.
pub struct Summary<'a>(pub &'a Report);

/// The errors of a case as text, for standard error.
pub struct Errors<'a>(pub &'a CaseReport);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (report, page) = (self.0, &mut Page::new(f));
        let cases = by_gravity(report);
        let is_detailed = |case: &CaseReport| {
            case.verdict != Verdict::Equal || cases.len() <= DETAILED_CASES || is_warned_of(case)
        };
        for (index, (_, case)) in cases.iter().enumerate() {
            let standing = Standing::of_case(case);
            let words = match standing.0 {
                Some(_) if let Some(port) = case.expected_failure() => {
                    let reason = port.description.as_ref().map(|it| format!(": {it}"));
                    format!("{}, as expected{}", port.verdict, reason.unwrap_or_default())
                }
                Some(Verdict::Equal) => standing.words(case.proved),
                _ => heading(case.verdict, &case.skipped),
            };
            let places = proof::brief(case.ports.iter()).filter(|_| !is_detailed(case));
            let places = places.map(|it| format!(" ({it})")).unwrap_or_default();
            page.verdict(standing.0, [&format!("{}: ", case.name), &words, &places])?;
            if is_detailed(case) && case.skipped.is_none() {
                details(&mut page.indented(), case, cases.len() == 1)?;
            }
            if is_detailed(case) || index + 1 == cases.len() {
                page.line("")?;
            }
        }
        for file in &report.unpaired {
            page.line(format_args!("unpaired: {file}"))?;
        }
        let standing = Standing::of_report(report);
        let rest = format!(": {} on {}", extent(report), device(report));
        page.verdict(standing.0, ["", &standing.words(report.proved), &rest])
    }
}

impl fmt::Display for Errors<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (case, mut page) = (self.0, Page::new(f));
        let mut shown = Vec::new();
        let is_named = case.error.as_ref().is_some_and(|error| error.starts_with(&case.name));
        let own = if is_named { String::new() } else { format!("{}: ", case.name) };
        let of_ports = case
            .ports
            .iter()
            .map(|port| (format!("{}, port {}: ", case.name, port.name), &port.error));
        for (place, error) in [(own, &case.error)].into_iter().chain(of_ports) {
            // Ports that are like one another fail alike.
            if let Some(error) = error.as_ref().filter(|error| !shown.contains(error)) {
                page.hanging(format_args!("error: {place}{error}"))?;
                shown.push(error);
            }
        }
        Ok(())
    }
}

fn is_warned_of(case: &CaseReport) -> bool {
    let shaders = case.ports.iter().flat_map(|port| &port.shaders);
    shaders.flat_map(|shader| &shader.warnings).any(|it| shaders::changes_meaning(it))
}

/// A verdict, in capitals if it needs attention.
fn heading(verdict: Verdict, skipped: &Option<String>) -> String {
    match (skipped, verdict) {
        (Some(why), _) => format!("skipped: {why}"),
        (None, Verdict::Equal) => verdict.to_string(),
        (None, _) => verdict.to_string().to_uppercase(),
    }
}

fn details(page: &mut Page, case: &CaseReport, is_alone: bool) -> fmt::Result {
    // Standard error has the whole of an error, but among many cases it has scrolled away.
    if let Some(error) = case.error.as_ref().filter(|_| !is_alone) {
        page.line(error.lines().next().unwrap_or_default())?;
    }
    case.reasons.iter().try_for_each(|reason| page.hanging(reason))?;
    let mut ports: Vec<_> = case.ports.iter().collect();
    ports.sort_by_key(|port| Reverse(port.effect()));
    let width = ports.iter().map(|port| port.name.chars().count()).max().unwrap_or(0);
    for port in &ports {
        port::write(page, port, width, is_alone && ports.len() == 1)?;
    }
    measurements(page, case)?;
    if let Some(mutants) = &case.mutants {
        strength(page, mutants)?;
    }
    if case.error.is_none() {
        let labels =
            case.labels.iter().map(|(name, label)| format!("{name}={}", serde_json::json!(label)));
        page.list("labels", labels)?;
        let stand_ins = case.marks.iter().filter(|(_, mark)| **mark == casefile::Mark::StandIn);
        page.list("stand-ins", stand_ins.map(|(name, _)| name.clone()))?;
    }
    if !is_alone && case.verdict != Verdict::Equal && !case.command.is_empty() {
        page.line(format_args!("again: {}", case.command))?;
    }
    Ok(())
}

fn measurements(page: &mut Page, case: &CaseReport) -> fmt::Result {
    let mut all: Vec<_> = case.measurements.iter().collect();
    all.sort_by_key(|(_, measurement)| measurement.position);
    let names = all.iter().map(|(name, _)| name.chars().count()).max();
    let values = all.iter().map(|(_, it)| shown(it).to_string().len()).max();
    let Some((names, values)) = names.zip(values) else { return Ok(()) };
    page.line("measurements:")?;
    let page = &mut page.indented();
    for (name, measurement) in all {
        let figure = format!("{name:names$}  {:values$}  ", shown(measurement));
        let reading = measurement.readings.iter().min_by_key(|reading| reading.met);
        match reading.and_then(|reading| reading.expected.as_ref()) {
            Some(expected) if measurement.met => {
                page.verdict(None, [&figure, &format!("expected {expected}"), ""])?
            }
            Some(expected) => page.verdict(
                Some(Verdict::Different),
                [&figure, "MISSED", &format!(": expected {expected}")],
            )?,
            None => page.line(figure)?,
        }
    }
    Ok(())
}

/// The first reading that misses its expectation, or else the largest.
fn shown(measurement: &MeasurementReport) -> &Figure {
    let missed = measurement.readings.iter().find(|reading| !reading.met);
    missed.map_or(&measurement.value, |reading| &reading.value)
}

fn strength(page: &mut Page, Mutants { planted, missed }: &Mutants) -> fmt::Result {
    if *planted == 0 {
        return page.line("mutants: none; faults can be planted only in bytecode or HLSL");
    }
    page.line(format_args!("mutants: {} of {planted} caught", planted - missed.len()))?;
    let page = &mut page.indented();
    for of_shader in missed.chunk_by(|a, b| a.shader == b.shader) {
        page.line(format_args!("missed in {}:", of_shader[0].shader))?;
        for Mutant { kind, instruction, before, after, .. } in of_shader {
            page.indented().line(format_args!(
                "{kind} at instruction {instruction}: `{after}` for `{before}`"
            ))?;
        }
    }
    Ok(())
}

/// `2 cases`, or `5 cases (1 different, 4 equal; 3 of 5 ports proved)`.
fn extent(report: &Report) -> String {
    let total = count(report.cases.len() as u64, "case");
    let is_typical = |case| Standing::of_case(case).0 == Some(report.verdict());
    let tally = (!report.cases.iter().all(is_typical)).then(|| tally(report));
    match Vec::from_iter(tally.into_iter().chain(proved_ports(report))).join("; ") {
        counts if counts.is_empty() => total,
        counts => format!("{total} ({counts})"),
    }
}
