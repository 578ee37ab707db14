//! One port of a case.

use super::{
    heading, output,
    page::{Page, count},
};
use crate::report::{generated::GeneratedText, outline::Standing, proof};
use casefile::ONLY_RUN;
use serde_json::json;
use shaders::{BindingReason, changes_meaning};
use std::fmt;
use verify::{
    Verdict,
    report::{PortReport, RunReport, ShaderReport, Written},
};

/// Writes a port, its name padded to `width`. One that `is_alone` in the report gets its bindings too.
pub fn write(page: &mut Page, port: &PortReport, width: usize, is_alone: bool) -> fmt::Result {
    let name = format!("{:width$}  ", port.name);
    let differing = runs(port, RunReport::shows_difference);
    let state = match (port.effect(), port.expected, differing.first()) {
        (Some(Verdict::Equal), Verdict::Different, Some(run)) => {
            let difference = output::first_difference(&run.conclusion);
            let place =
                if run.name == ONLY_RUN { String::new() } else { format!(" in {}", run.name) };
            return page
                .verdict(port.effect(), [&name, "caught", &format!("{place}: {difference}")]);
        }
        (None | Some(Verdict::Error), ..) => {
            return page.verdict(port.effect(), [&name, &heading(port.verdict, &port.skipped), ""]);
        }
        (Some(Verdict::Equal), ..) => Standing::of_port(port).words(port.proved),
        (_, Verdict::Equal, _) => heading(port.verdict, &None),
        (_, expected, _) => {
            format!("EXPECTED TO BE {}, BUT IS {}", expected, port.verdict).to_uppercase()
        }
    };
    let extent = match (differing.len(), port.runs.len() as u64) {
        (_, 1) => String::new(),
        (0, all) if port.proved => format!(", and drawn in {}", count(all, "run")),
        (0, all) => format!(" in {}", count(all, "run")),
        (some, all) => format!(" in {some} of {all} runs"),
    };
    page.verdict(port.effect(), [&name, &state, &extent])?;

    let page = &mut page.indented();
    port.description.iter().filter(|_| is_alone).try_for_each(|text| page.hanging(text))?;
    match differing.first() {
        Some(run) if port.runs.len() == 1 => difference(page, run)?,
        Some(run) => {
            let first = if differing.len() > 1 { "first " } else { "" };
            page.line(format_args!("{first}in {}:", names(&[run])))?;
            difference(&mut page.indented(), run)?;
        }
        None => agreement(page, port)?,
    }
    port.reasons.iter().try_for_each(|reason| page.hanging(reason))?;
    proof::overruling(port).iter().try_for_each(|note| page.line(note))?;
    page.block(proof::account(port, proof::LISTED_PLACES))?;
    for shader in &port.shaders {
        let matters = |it: &&String| port.verdict != Verdict::Equal || changes_meaning(it);
        for warning in shader.warnings.iter().filter(matters) {
            page.hanging(format_args!("warning: {warning}"))?;
        }
        if let Some(binds) = guesses(port, shader) {
            page.line(format_args!(
                "if the guesses are right, add to dxparity.toml: bind = {binds}"
            ))?;
        }
        let mut inferred = shader.bindings.clone();
        inferred.rows.retain(|row| row.reason != BindingReason::Register);
        if is_alone && !inferred.rows.is_empty() {
            page.line(format_args!("bindings of the {} shader {}:", shader.stage, shader.name))?;
            page.indented().block(&inferred)?;
        }
    }
    Ok(())
}

/// The bindings that keep a port from a firm verdict, as a TOML list.
fn guesses(port: &PortReport, shader: &ShaderReport) -> Option<String> {
    let rows = shader.bindings.rows.iter();
    let rows =
        Vec::from_iter(rows.filter(|it| it.reason.is_by_use() || it.reason.is_unconfirmed()));
    let differs = port.runs.iter().any(RunReport::shows_difference);
    let is_cause = rows
        .iter()
        .any(|it| if differs { it.reason.is_by_use() } else { it.reason.is_unconfirmed() });
    // A JSON string is a TOML one too.
    let binds = rows.iter().map(|it| json!(format!("{}={}", it.name, it.target)).to_string());
    (is_cause && port.verdict == Verdict::Inconclusive)
        .then(|| format!("[{}]", Vec::from_iter(binds).join(", ")))
}

fn difference(page: &mut Page, first: &RunReport) -> fmt::Result {
    first.conclusion.reasons.iter().try_for_each(|reason| page.hanging(reason))?;
    page.block(&first.explanation)?;
    first.generated.iter().try_for_each(|generated| page.block(GeneratedText(generated)))?;
    output::differences(page, &first.conclusion.outputs)
}

fn agreement(page: &mut Page, port: &PortReport) -> fmt::Result {
    let mut reasons: Vec<_> = Vec::new();
    for reason in port.runs.iter().flat_map(|run| &run.conclusion.reasons) {
        if !reasons.contains(&reason) {
            let runs = runs(port, |run| run.conclusion.reasons.contains(reason));
            let place =
                if port.runs.len() > 1 { format!("{}: ", names(&runs)) } else { String::new() };
            page.hanging(format_args!("{place}{reason}"))?;
            reasons.push(reason);
        }
    }
    output::agreements(page, port.runs.iter().flat_map(|run| &run.conclusion.outputs))?;

    port.runs
        .iter()
        .flat_map(|run| &run.generated)
        .try_for_each(|generated| page.block(GeneratedText(generated)))?;
    port.runs.iter().try_for_each(|run| page.block(&run.explanation))?;

    let [full, identities, empty] =
        [Written::Full, Written::RgbIdentity, Written::Empty].map(|kind| {
            runs(port, |run| run.evidence == kind && run.conclusion.verdict == Verdict::Equal)
        });
    let carrying = if full.len() < port.runs.len() { &full[..] } else { &[] };
    for (what, runs) in [
        ("the comparison is carried by", carrying),
        ("an RGB identity, which proves nothing about the port:", &identities),
        ("nothing drawn on either side, as expected:", &empty),
    ] {
        if !runs.is_empty() {
            page.line(format_args!("{what} {}", names(runs)))?;
        }
    }
    Ok(())
}

fn runs(port: &PortReport, keep: impl Fn(&RunReport) -> bool) -> Vec<&RunReport> {
    port.runs.iter().filter(|run| keep(run)).collect()
}

/// The first run with its mark, and how many follow.
fn names(runs: &[&RunReport]) -> String {
    let Some((first, rest)) = runs.split_first() else { return String::new() };
    let mark = first.mark.map(|mark| format!(" ({})", mark.to_string().replace('_', "-")));
    let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
    format!("{}{}{}", first.name, mark.unwrap_or_default(), more.unwrap_or_default())
}
