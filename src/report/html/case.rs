//! One case, with its ports and their runs.

use super::{
    KeptPictures, Place, figures, listing, maps,
    parts::{
        badge, command, description, facts, fold, notes, passage, plain_badge, row, table, tag,
    },
    picture::Picture,
    picture_id, source,
};
use crate::report::{
    generated::GeneratedText,
    markup::{Element, element},
    outline::{Standing, port_headline, run_headline},
    proof,
};
use casefile::Label;
use std::cmp::Reverse;
use verify::{
    Verdict,
    report::{CaseReport, Mutant, Mutants, PortReport, RunReport, ShaderReport, Written},
    sweep::DomainMap,
};

pub fn section(
    index: usize,
    case: &CaseReport,
    exhibits: &KeptPictures,
    maps: &[DomainMap],
) -> Element {
    let mut ports: Vec<_> = case.ports.iter().enumerate().collect();
    ports.sort_by_key(|(_, port)| Reverse(port.effect()));
    let ports = ports.into_iter().enumerate().map(|(order, (at, report))| {
        let place = Place { case: index, port: at, run: 0, output: 0 };
        port(place, report, exhibits).flag("open", order == 0)
    });
    element("article")
        .child(element("h2").text(&case.name).child(badge(Standing::of_case(case), case.proved)))
        .children(description(case.description.as_deref()))
        .children(notes(case.error.iter().chain(&case.skipped)))
        .children(notes(&case.reasons))
        .children((!case.command.is_empty()).then(|| command(&case.command)))
        .children(titled("Domain maps", !maps.is_empty(), || {
            element("div").child(maps::legend()).children(maps.iter().map(maps::map))
        }))
        .children(ports)
        .children(titled("Measurements", !case.measurements.is_empty(), || measurements(case)))
        .children(case.mutants.as_ref().map(mutants))
        .children(titled("Labels", case.labels.len() + case.marks.len() > 0, || labels(case)))
        .children(titled("Inputs", !case.inputs.is_empty(), || inputs(case)))
}

fn titled(title: &str, is_wanted: bool, content: impl FnOnce() -> Element) -> Option<Element> {
    is_wanted.then(|| element("section").child(element("h3").text(title)).child(content()))
}

fn port(place: Place, port: &PortReport, exhibits: &KeptPictures) -> Element {
    let expectation = (port.expected != Verdict::Equal).then(|| match port.effect() {
        Some(Verdict::Equal) => tag("as expected"),
        _ => tag(format_args!("expected to be {}", port.expected)),
    });
    let summary = element("summary")
        .child(element("strong").text(&port.name))
        .child(badge(Standing::of_port(port), port.proved))
        .children(expectation)
        .child(element("small").text(port_headline(port)));
    let mut runs: Vec<_> = port.runs.iter().enumerate().collect();
    runs.sort_by_key(|(_, run)| (Reverse(run.conclusion.verdict), run.evidence != Written::Full));
    let mut runs = runs.into_iter().map(|(at, it)| run(Place { run: at, ..place }, it, exhibits));
    let first = runs.next().map(|run| run.flag("open", true));
    let others = (runs.len() > 0)
        .then(|| fold(format_args!("Other runs: {}", runs.len())).class("runs").children(runs));
    // A difference is shown before the sources.
    let is_told = !proof::telling(port).is_empty();
    let sources = exhibits.sources.range(place..Place { port: place.port + 1, ..place });
    let mut sources = sources.map(|(at, it)| source::section(&port.proofs[at.run], it, is_told));
    element("details")
        .class("port")
        .child(summary)
        .children(description(port.description.as_deref()))
        .children(notes(port.error.iter().chain(&port.skipped)))
        .children(notes(&port.reasons))
        .children(notes(proof::overruling(port)))
        .children(passage(&proof::account(port, usize::MAX)))
        .children(sources.by_ref().take(if is_told { usize::MAX } else { 0 }))
        .children(first)
        .children(others)
        .children(sources)
        .children(
            port.shaders
                .iter()
                .filter(|it| it.bindings.rows.len() + it.warnings.len() > 0)
                .map(shader),
        )
}

fn shader(shader: &ShaderReport) -> Element {
    fold(format_args!("Bindings of the {} shader {}", shader.stage, shader.name))
        .child(element("pre").text(&shader.bindings))
        .children(notes(&shader.warnings))
}

fn run(place: Place, run: &RunReport, exhibits: &KeptPictures) -> Element {
    let evidence = match run.evidence {
        Written::Full => None,
        Written::RgbIdentity => Some(tag("RGB identity: proves nothing about the port's RGB")),
        Written::Empty => Some(tag("nothing was drawn")),
    };
    let summary = element("summary")
        .child(element("strong").text(&run.name))
        .child(plain_badge(Standing(Some(run.conclusion.verdict))))
        .children(run.mark.map(tag))
        .children(evidence)
        .child(element("small").text(run_headline(run)));
    let KeptPictures { pictures, listings, .. } = exhibits;
    let places = place..Place { run: place.run + 1, ..place };
    let mut own: Vec<_> = pictures.range(places.clone()).collect();
    own.sort_by_key(|(_, picture)| (picture.is_vertex, !picture.differs));
    let is_left_out = own.is_empty() && !pictures.is_empty() && !run.conclusion.outputs.is_empty();
    let absent = is_left_out.then(|| {
        element("small").text("The page has no pictures of this run, so that it stays small.")
    });
    let mut viewers = own.into_iter().map(|(place, picture)| viewer(*place, picture));
    let first = viewers.next().map(|viewer| viewer.flag("open", true));
    element("details")
        .class("run")
        .child(summary)
        .children(description(run.description.as_deref()))
        .children(notes(&run.conclusion.reasons))
        .children(passage(&run.explanation))
        .children(run.generated.as_ref().and_then(|it| passage(&GeneratedText(it))))
        .children(first)
        .children(absent)
        .children(listing::sections(run, listings.range(places).map(|(_, listing)| listing)))
        .children(figures::outputs(&run.conclusion.outputs))
        .children(viewers)
}

/// An empty section that `viewer.js` fills when it is opened.
fn viewer(place: Place, picture: &Picture) -> Element {
    let Picture { name, scalar, exposure, columns, rows, worst, .. } = picture;
    let settings = serde_json::json!({
        "id": picture_id(place),
        "scalar": scalar,
        "exposure": exposure,
        "origin": [columns.start, rows.start],
        "size": [columns.len(), rows.len()],
        "worst": worst,
    });
    let axes = if picture.is_vertex { ", vertices across and instances down" } else { "" };
    fold(format_args!("Picture of {name}{axes}")).attribute("data-picture", settings)
}

fn measurements(case: &CaseReport) -> Element {
    let rows = case.measurements.iter().flat_map(|(name, measurement)| {
        measurement.readings.iter().map(move |reading| {
            let expected = reading.expected.as_deref().unwrap_or_default();
            row([name, &reading.run, &reading.side, &reading.value.to_string(), expected])
                .class(if reading.met { "" } else { "over" })
        })
    });
    table(&["Name", "Run", "Side", "Value", "Expected"], rows)
}

fn mutants(Mutants { planted, missed }: &Mutants) -> Element {
    let title = format!("Mutants: {} of {planted} caught", planted - missed.len());
    let rows = missed.iter().map(|Mutant { shader, kind, instruction, before, after }| {
        row([shader, &instruction.to_string(), &kind.to_string(), before, after])
    });
    let titles = ["Missed in", "Instruction", "Fault", "As it is", "With the fault"];
    let missed = (!missed.is_empty()).then(|| table(&titles, rows));
    element("section").child(element("h3").text(title)).children(missed)
}

fn labels(case: &CaseReport) -> Element {
    let labels = case.labels.iter().map(|(name, label)| {
        let text = match label {
            Label::Text(text) => text.clone(),
            other => serde_json::json!(other).to_string(),
        };
        (name, element("span").text(text))
    });
    facts(labels.chain(case.marks.iter().map(|(name, mark)| (name, tag(mark)))))
}

fn inputs(case: &CaseReport) -> Element {
    table(&["File", "SHA-256"], case.inputs.iter().map(|input| row([&input.path, &input.sha256])))
}
