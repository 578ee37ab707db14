//! The figures of the outputs.

use super::page::{Page, count};
use crate::report::outline::{basis, share_of_bound};
use diff::{ChannelStatistics, Real, Sample};
use std::fmt;
use verify::verdict::{Conclusion, Finding};

/// The outputs that get lines of their own.
const LISTED: usize = 4;
/// A pass with a deviation of this size owes it to a huge value.
const TELLING_DEVIATION: f64 = 1.0;

/// What differs first, in a few words.
pub fn first_difference(conclusion: &Conclusion) -> String {
    let mut outputs = conclusion.outputs.iter();
    match outputs.find_map(|output| Some((output, output.statistics.max_over_tolerance()?))) {
        Some((output, worst)) if worst.deviation.0.is_finite() => {
            format!("{} is off by {}", output.name, worst.deviation)
        }
        Some((output, Sample { original, port, .. })) => {
            format!(
                "{} is {} where the original has {}",
                output.name,
                port.decimal(),
                original.decimal()
            )
        }
        None => Vec::from_iter(conclusion.reasons.iter().map(ToString::to_string)).join("; "),
    }
}

/// The outputs that are over tolerance, in pipeline order.
pub fn differences(page: &mut Page, outputs: &[Finding]) -> fmt::Result {
    let differing = outputs.iter().filter_map(|it| Some((it, it.statistics.max_over_tolerance()?)));
    let differing: Vec<_> = differing.collect();
    for &(output, worst) in differing.iter().take(LISTED) {
        let Finding { name, statistics, tolerance, .. } = output;
        let samples = all_channels(output);
        let (over, all) = if output.field {
            (samples.over_tolerance, samples.samples)
        } else {
            (statistics.pixels_over_tolerance, statistics.pixels)
        };
        let Sample { x, y, original, port, deviation, .. } = worst;
        let (unit, place) = if output.vertex {
            let lane = ["x", "y", "z", "w"][worst.channel];
            ("vertices", format!("{lane} of vertex {x}, instance {y}"))
        } else if output.field {
            ("values", format!("component {} of record {y}", 4 * x as usize + worst.channel))
        } else {
            ("pixels", format!("({x}, {y}).{}", worst.channel_name()))
        };
        page.line(format_args!(
            "{name}: {over} of {all} {unit} over tolerance ({})",
            basis(*tolerance)
        ))?;
        let page = &mut page.indented();
        let by =
            if deviation.0.is_finite() { format!(", off by {deviation}") } else { String::new() };
        page.line(format_args!("worst at {place}: original {original}, port {port}{by}"))?;
        remarks(page, output)?;
    }
    rest(page, differing.len(), "differ")
}

/// The outputs of runs that agree, each summed over runs and frames, and the vertex outputs as one.
pub fn agreements<'a>(page: &mut Page, outputs: impl Iterator<Item = &'a Finding>) -> fmt::Result {
    // Each with whether its tolerance differs from run to run.
    let mut merged: Vec<(Finding, bool)> = Vec::new();
    for output in outputs {
        let name =
            if output.vertex { "vertex outputs".into() } else { without_frame(&output.name) };
        match merged.iter_mut().find(|(known, _)| known.name == name) {
            Some((known, varies)) => {
                *varies |= matches!(output.tolerance, verify::verdict::Basis::Stated(_))
                    && known.tolerance != output.tolerance;
                known.merge(output);
            }
            None => merged.push((Finding { name, ..output.clone() }, false)),
        }
    }
    for (output, varies) in merged.iter().take(LISTED) {
        let Finding { name, statistics, tolerance, .. } = output;

        let is_set_apart = output.unstable != [0; 4] || output.extreme != [0; 4];
        let result = match statistics.max() {
            None if is_set_apart => "the same where judged".into(),
            None if statistics.is_identical() => "identical".into(),
            None => "the same numbers".into(),
            Some(_) if !statistics.is_within_tolerance() => {
                "over its bound".to_owned() + &sizes(output)
            }
            Some(_) => share_of_bound(output.share_of_bound) + &sizes(output),
        };
        let scope = if *varies { "; it varies by run" } else { "" };
        if statistics.is_identical() {
            page.line(format_args!("{name}: {result}"))?;
        } else {
            page.line(format_args!("{name}: {result} (tolerance {}{scope})", basis(*tolerance)))?;
        }
        remarks(&mut page.indented(), output)?;
    }
    rest(page, merged.len(), "agree")
}

/// `state.value` for `state@12.value`.
fn without_frame(name: &str) -> String {
    let Some((resource, rest)) = name.rsplit_once('@') else { return name.into() };
    format!("{resource}{}", rest.trim_start_matches(|letter: char| letter.is_ascii_digit()))
}

/// The deviations themselves, unless the values are too large for those to mean anything.
fn sizes(output: &Finding) -> String {
    let statistics = &output.statistics;
    match statistics.max().filter(|it| it.deviation.0 < TELLING_DEVIATION) {
        None => String::new(),
        Some(worst) if output.vertex => format!("; max {}", worst.deviation),
        Some(_) if output.field || statistics.alpha.samples == 0 => {
            format!("; {}", figures(&all_channels(output)))
        }
        Some(_) => {
            format!("; RGB {}; alpha {}", figures(&statistics.rgb), figures(&statistics.alpha))
        }
    }
}

fn figures(channels: &ChannelStatistics) -> String {
    match (channels.samples, channels.not_identical) {
        (0, _) => "not compared".into(),
        (_, 0) => "identical".into(),
        _ => format!("max {}, mean {}", Real(channels.max_deviation()), Real(channels.mean)),
    }
}

fn all_channels(output: &Finding) -> ChannelStatistics {
    let mut all = output.statistics.rgb.clone();
    all.merge(&output.statistics.alpha);
    all
}

/// What was not a number, or was left out.
fn remarks(page: &mut Page, output: &Finding) -> fmt::Result {
    let all = all_channels(output);
    for (what, census) in [("NaN", all.nan), ("infinite", all.infinity)] {
        let diff::Census { original, port, disagree, .. } = census;
        if disagree > 0 {
            page.line(format_args!(
                "{what}: {} in the original, {port} in the port",
                count(original, "value")
            ))?;
        } else if original > 0 && port > 0 {
            page.line(format_args!(
                "{what} on both sides alike: {}",
                count(census.agree, "value")
            ))?;
        }
    }
    let set_apart = [
        (output.unstable.iter().sum::<u64>(), "unstable under rounding"),
        (output.extreme.iter().sum(), "that need an overflow or underflow (see --strict)"),
        (output.undefined, "undefined in Direct3D"),
    ];
    let set_apart = set_apart.into_iter().filter(|&(number, _)| number > 0);
    page.list(
        "not judged",
        set_apart.map(|(number, why)| format!("{} {why}", count(number, "value"))),
    )
}

fn rest(page: &mut Page, outputs: usize, verb: &str) -> fmt::Result {
    match outputs.saturating_sub(LISTED) {
        0 => Ok(()),
        more => page.line(format_args!("further outputs that {verb}: {more}")),
    }
}
