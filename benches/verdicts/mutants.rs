//! Checks single faults as ports, and counts those that are caught.

use crate::sets::Pair;
use dxparity::verify::{
    Verdict,
    engine::Engine,
    mutate::{self, Kind},
    pair,
    report::CaseReport,
};
use std::collections::BTreeMap;

#[derive(Default)]
struct Tally {
    caught: u32,
    /// Those that were not caught, though some result differed or the check did not conclude.
    missed: u32,
    /// Those that were not caught, and gave the original's bits in every trial.
    silent: u32,
}

pub fn measure(engine: &Engine, originals: &[Pair], count: usize, options: &pair::Options) {
    let mut tallies: BTreeMap<Option<Kind>, Tally> = BTreeMap::new();
    for pair @ Pair { name, sides: [original, _] } in originals {
        let seed = options.seed ^ crate::sets::key(pair);
        let check = |port| {
            pair::check(engine, &[[original.clone(), port]], options)
                .unwrap_or_else(|error| CaseReport::failed(name, error))
        };
        // Tiles are always mapped, and the status that says so drowns these shaders' results.
        let mut code = original.dxbc().into_iter().flat_map(|it| &it.program.instructions);
        if code.any(|it| it.opcode != it.opcode.without_feedback()) {
            continue;
        }
        let mut is_checkable = None;
        for planted in mutate::plant(original, count, seed).expect("mutants load") {
            let report = check(planted.shader);
            // An original that cannot be found equal to itself has nothing to show a fault in.
            if matches!(report.verdict, Verdict::Inconclusive | Verdict::Error)
                && !*is_checkable
                    .get_or_insert_with(|| check(original.clone()).verdict == Verdict::Equal)
            {
                break;
            }
            let mut outputs = report
                .ports
                .iter()
                .flat_map(|port| &port.runs)
                .flat_map(|run| &run.conclusion.outputs);
            let is_silent = report.verdict == Verdict::Equal
                && outputs.all(|it| {
                    it.statistics.is_identical() && it.unstable == [0; 4] && it.extreme == [0; 4]
                });
            let fault = planted.description;
            for kind in [Some(fault.kind), None] {
                let tally = tallies.entry(kind).or_default();
                *match report.verdict {
                    Verdict::Different => &mut tally.caught,
                    _ if is_silent => &mut tally.silent,
                    _ => &mut tally.missed,
                } += 1;
            }
            if report.verdict != Verdict::Different {
                let fate = if is_silent {
                    "silent".into()
                } else {
                    format!("MISSED, {}", report.error.unwrap_or(report.verdict.to_string()))
                };
                println!(
                    "{name} {}: `{}` for `{}`: {fate}",
                    fault.instruction, fault.after, fault.before
                );
            }
        }
    }
    for (kind, Tally { caught, missed, silent }) in tallies {
        let rate = |of: u32| 100.0 * f64::from(caught) / f64::from(of.max(1));
        let kind = kind.map_or("all".into(), |it| it.to_string());
        println!(
            "{kind:10} {caught} caught, {missed} missed, {silent} silent: {:.1}% of all, {:.1}% without the silent",
            rate(caught + missed + silent),
            rate(caught + missed)
        );
    }
}
