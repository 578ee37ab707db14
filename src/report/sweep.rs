//! A sweep, as the writers of other reports take it.

use super::terminal::count;
use verify::{
    Verdict,
    report::{CaseReport, PortReport, Report, RunReport},
    sweep::{ClaimReport, Failure, Setting, SweepReport},
    verdict::Conclusion,
};

/// The values of a failure that are shown.
const SHOWN: usize = 8;

/// The same as the report of a check, with a run for each claim. The original counts as a port.
pub fn as_check(report: &SweepReport) -> Report {
    let mut case = CaseReport::new(&report.case);
    (case.verdict, case.command, case.inputs) =
        (report.verdict(), report.command.clone(), report.inputs.clone());
    for sweep in &report.sweeps {
        for claim in sweep.claims.iter().filter(|it| !it.wrong || it.verdict == Verdict::Different)
        {
            let known = case.ports.iter().position(|port| port.name == claim.side);
            let at = known.unwrap_or_else(|| {
                let port = PortReport::new(&claim.side, Vec::new());
                case.ports.push(PortReport { verdict: Verdict::Equal, ..port });
                case.ports.len() - 1
            });
            let port = &mut case.ports[at];
            port.expected = if claim.wrong { Verdict::Different } else { Verdict::Equal };
            port.verdict = port.verdict.max(claim.verdict);
            port.runs.push(as_run(claim, &sweep.name));
        }
    }
    Report::new(report.command.clone(), Some(report.device.clone()), report.seed, vec![case])
}

fn as_run(claim: &ClaimReport, sweep: &str) -> RunReport {
    let (verdict, reasons) = (claim.verdict, claim.reason.iter().cloned().collect());
    let (mut run, description) = match &claim.failure {
        Some(failure) if failure.confirmed => (failure.evidence.clone(), trial(failure)),
        _ => (
            RunReport::new("", Conclusion { verdict, reasons, outputs: Vec::new() }),
            format!("{} trials", claim.tried),
        ),
    };
    (run.name, run.description) = (format!("{sweep}: {}", claim.property), Some(description));
    run
}

/// The trial of a failure, in one line.
pub(super) fn trial(Failure { settings, records, .. }: &Failure) -> String {
    if settings.is_empty() {
        return "the run's own values".into();
    }
    let values = settings.iter().take(SHOWN).map(|Setting { variable, record, value }| {
        let record = record.map(|record| format!(" in record {record}")).unwrap_or_default();
        format!("{variable} = {} ({}){record}", value.decimal, value.bits)
    });
    let more = (settings.len() > SHOWN).then(|| format!("{} more", settings.len() - SHOWN));
    let records = records
        .iter()
        .map(|(buffer, &held)| format!("{} of {buffer}", count(held as u64, "record")));
    Vec::from_iter(values.chain(more).chain(records)).join(", ")
}
