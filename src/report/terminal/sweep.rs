//! The summary that `sweep` prints.

use super::{
    heading, output,
    page::{Page, count},
};
use crate::report::{outline::map_title, sweep::trial};
use std::{collections::BTreeSet, fmt};
use verify::{
    Verdict,
    report::{command_line, path_argument},
    sweep::{ClaimReport, DomainMap, Failure, Mark, Segment, SweepReport, SweepResult},
};

/// The stretches of a map that are printed. The JSON has them all.
const SHOWN_STRETCHES: usize = 16;

/// The report of a sweep as text.
pub struct SweepSummary<'a>(pub &'a SweepReport);

impl fmt::Display for SweepSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (report, page) = (self.0, &mut Page::new(f));
        let verdict = report.verdict();
        page.verdict(Some(verdict), [&format!("{}: ", report.case), &heading(verdict, &None), ""])?;
        let inner = &mut page.indented();
        report.sweeps.iter().try_for_each(|it| sweep(inner, it))?;
        let claims = || report.sweeps.iter().flat_map(|sweep| &sweep.claims);
        let wrong = |caught: bool| -> BTreeSet<_> {
            let wrong =
                claims().filter(|it| it.wrong && (it.verdict == Verdict::Different) == caught);
            wrong.map(|it| it.side.clone()).collect()
        };
        inner.list(
            "wrong ports that were not caught",
            wrong(false).difference(&wrong(true)).cloned(),
        )?;
        inner.list("skipped", report.skipped.keys().cloned())?;
        if claims().all(|claim| claim.wrong) {
            inner
                .line("no property is about the original or a right port, so nothing was shown")?;
        }
        let trials = count(report.sweeps.iter().map(|sweep| sweep.trials).sum(), "trial");
        let shard = if report.shard.count > 1 {
            format!(" of shard {}", report.shard)
        } else {
            String::new()
        };
        page.line("")?;
        page.line(format_args!(
            "{}: {trials}{shard}, seed {}, on {}",
            report.verdict(),
            report.seed,
            report.device
        ))
    }
}

fn sweep(page: &mut Page, sweep: &SweepResult) -> fmt::Result {
    let effort = match sweep.size {
        _ if sweep.vertices_only => " of vertex outputs alone".into(),
        Some([width, height]) => format!(" at {width}×{height}"),
        None => String::new(),
    };
    let (trials, end) =
        (count(sweep.trials, "trial"), if sweep.complete { "" } else { ", stopped early" });
    page.line(format_args!("{}: {trials}{effort}, from the run {}{end}", sweep.name, sweep.run))?;
    let page = &mut page.indented();
    let claims: Vec<_> =
        sweep.claims.iter().filter(|it| !it.wrong || it.verdict == Verdict::Different).collect();
    let label = |claim: &ClaimReport| format!("{}, {}", claim.side, claim.property);
    let width = claims.iter().map(|claim| label(claim).chars().count()).max().unwrap_or(0);
    let (wrong, right): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| claim.wrong);
    for claim in right.into_iter().chain(wrong) {
        let state = match (&claim.failure, &claim.reason) {
            (_, Some(reason)) => format!("INCONCLUSIVE: {reason}"),
            (Some(failure), _) if claim.wrong => format!("caught at {}", trial(failure)),
            (Some(failure), _) => format!("FAILS at {}", trial(failure)),
            (None, None) if claim.unsettled > 0 => {
                format!(
                    "holds in {}; {} more could not be judged",
                    count(claim.tried, "trial"),
                    claim.unsettled
                )
            }
            (None, None) => format!("holds in {}", count(claim.tried, "trial")),
        };
        page.line(format_args!("{:width$}  {state}", label(claim)))?;
        if let Some(found) = claim.failure.as_ref().filter(|_| !claim.wrong) {
            failure(&mut page.indented(), found)?;
        }
        if let Some(why) = &claim.not_searched {
            page.indented()
                .hanging(format_args!("its code was not searched for thresholds: {why}"))?;
        }
    }
    sweep.maps.iter().filter(|it| !it.stretches.is_empty()).try_for_each(|it| map(page, it))
}

fn failure(page: &mut Page, failure: &Failure) -> fmt::Result {
    if !failure.confirmed {
        page.line(format_args!("at {}", trial(failure)))?;
    }
    let conclusion = &failure.evidence.conclusion;
    conclusion.reasons.iter().try_for_each(|reason| page.hanging(reason))?;
    output::differences(page, &conclusion.outputs)?;
    page.block(&failure.evidence.explanation)?;
    let Some(saved) = &failure.saved else { return Ok(()) };
    let when = if failure.replayed { "saved by an earlier sweep" } else { "saved" };
    page.line(format_args!(
        "{when}: {}",
        command_line(["check".into(), path_argument(&saved.path)])
    ))
}

fn map(page: &mut Page, map: &DomainMap) -> fmt::Result {
    page.line(format_args!("{}:", map_title(map)))?;
    let shown = &map.stretches[..map.stretches.len().min(SHOWN_STRETCHES)];
    let numbers = |Segment { from, to, .. }: &Segment| match from == to {
        true => [from.bits.clone(), from.decimal.clone()],
        false => {
            [format!("{}–{}", from.bits, to.bits), format!("{} to {}", from.decimal, to.decimal)]
        }
    };
    let [wide, wider] =
        [0, 1].map(|at| shown.iter().map(|it| numbers(it)[at].chars().count()).max().unwrap_or(0));
    let page = &mut page.indented();
    for stretch in shown {
        let ([bits, decimal], Mark { original, port, differs }) = (numbers(stretch), stretch.mark);
        let what = match map.side.as_str() {
            "original" => format!("the original {original}"),
            side if original == port => format!("the original {original}, and so does {side}"),
            side => format!("the original {original}, but {side} {port}"),
        };
        let differs = if differs { ": DIFFERENT" } else { "" };
        page.line(format_args!("{bits:wide$}  {decimal:wider$}  {what}{differs}"))?;
    }
    match map.stretches.len() - shown.len() {
        0 => Ok(()),
        more => page.line(format_args!("and {more} more, which --json lists")),
    }
}
