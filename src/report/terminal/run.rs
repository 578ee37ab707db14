//! What `run` prints.

use std::{
    collections::BTreeSet,
    fmt::{self, Display, Formatter},
};
use verify::run::{Invocation, Output, Report, Row, Step, Word};

/// The elements that are printed of a resource. JSON has more.
const SHOWN_ROWS: usize = 16;

/// What a run computed, as text.
pub struct RunSummary<'a>(pub &'a Report);

impl Display for RunSummary<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let report = self.0;
        match (&report.device, report.engine) {
            (Some(device), "cpu") => writeln!(f, "engine: cpu, rasterised by {device}")?,
            (Some(device), engine) => writeln!(f, "engine: {engine}, on {device}")?,
            (None, engine) => writeln!(f, "engine: {engine}")?,
        }
        report.traces.iter().try_for_each(|it| trace(f, "trace of", it))?;
        report.outputs.iter().try_for_each(|it| output(f, it))?;
        if report.discarded == Some(true) {
            writeln!(f, "\nThe pixel was discarded, so its targets are still zero.")?;
        }
        if let Some(first) = &report.first_non_finite {
            trace(f, "first NaN or infinity, in", first)?;
        }
        report.hazards.iter().try_for_each(|hazard| writeln!(f, "\nhazard: {hazard}"))?;
        report.reason.iter().try_for_each(|reason| writeln!(f, "\ninconclusive: {reason}"))
    }
}

fn output(f: &mut Formatter, output: &Output) -> fmt::Result {
    let shown = match output.changed {
        Some([changed, all]) => {
            writeln!(f, "\n{}: {changed} of {all} elements changed", output.name)?;
            &output.rows[..output.rows.len().min(SHOWN_ROWS)]
        }
        None => {
            writeln!(f, "\n{}", output.name)?;
            &output.rows[..]
        }
    };
    let label = |row: &Row| match row.sample {
        Some(sample) => format!("{} sample {sample}", row.name),
        None => row.name.clone(),
    };
    let width = shown.iter().map(|row| label(row).len()).max().unwrap_or(0);
    for row in shown {
        let hex: Vec<_> = row.words.iter().map(|word| word.value.hex()).collect();
        writeln!(f, "  {:width$}  {}  {}", label(row), hex.join(" "), decimals(row))?;
    }
    if output.changed.is_some_and(|[changed, _]| changed > shown.len()) {
        writeln!(f, "  ...")?;
    }
    let words = shown.iter().flat_map(|row| &row.words);
    let reasons: BTreeSet<_> = words.filter_map(|word| word.undefined.as_ref()).collect();
    reasons.iter().try_for_each(|reason| writeln!(f, "  ? is undefined: {reason}"))
}

fn trace(f: &mut Formatter, title: &str, trace: &Invocation) -> fmt::Result {
    writeln!(f, "\n{title} {}", trace.invocation)?;
    let width = trace.steps.iter().map(|step| step.place.len()).max().unwrap_or(0);
    for Step { place, code, sources, results } in &trace.steps {
        if let [result] = &results[..]
            && result.name.is_empty()
        {
            writeln!(f, "  {place:>width$}  {code} = {}", decimals(result))?;
            continue;
        }
        writeln!(f, "  {place:>width$}  {code}")?;
        for (mark, rows) in [(' ', sources), ('>', results)] {
            for row in rows {
                writeln!(f, "  {:width$}    {mark} {} = {}", "", row.name, decimals(row))?;
            }
        }
    }
    if trace.is_cut { writeln!(f, "  ... the rest did not fit") } else { Ok(()) }
}

fn decimals(row: &Row) -> String {
    let decimal = |word: &Word| match word.undefined {
        Some(_) => "?".to_owned(),
        None => word.value.decimal(),
    };
    row.words.iter().map(decimal).collect::<Vec<_>>().join(", ")
}
