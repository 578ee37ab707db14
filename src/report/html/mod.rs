//! The report as one page that works offline.
//!
//! Every case is written out as an inert `<template>`. The script shows one at a time, and unpacks a
//! picture only when it is opened, so the page stays quick however many cases it holds.

mod case;
mod figures;
mod gallery;
mod listing;
mod maps;
mod parts;
mod picture;
mod shelf;
mod source;

pub use gallery::{Gallery, Place};

use super::{
    markup::{Element, element},
    outline::{Standing, by_gravity, device, headline, tally, totals},
};
use gallery::KeptPictures;
use parts::{badge, command, facts, fold};
use verify::{
    report::{CaseReport, Report},
    sweep::DomainMap,
};

const HEAD: &str = r#"<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#;

/// The whole page.
pub fn page(report: &Report, exhibits: &KeptPictures, maps: &[DomainMap]) -> String {
    let head = element("head")
        .literal(HEAD)
        .child(element("title").text(format_args!("dxparity: {}", tally(report))))
        .child(element("style").literal(include_str!("page.css")));
    let templates = report.cases.iter().enumerate().map(|(index, case)| {
        let content = case::section(index, case, exhibits, maps);
        element("template").attribute("id", format_args!("template-{index}")).child(content)
    });
    let data = exhibits.pictures.iter().map(|(place, picture)| {
        let block = element("script").attribute("type", "text/plain");
        block.attribute("id", picture_id(*place)).text(&picture.data)
    });
    let script = concat!(include_str!("viewer.js"), include_str!("page.js"));
    let body = element("body")
        .child(overview(report))
        .child(element("main").child(element("noscript").text("This page needs JavaScript.")))
        .literal(include_str!("viewer.html"))
        .children(templates)
        .children(data)
        .child(element("script").literal(script));
    format!(
        "<!doctype html>\n{}\n",
        element("html").attribute("lang", "en").child(head).child(body)
    )
}

fn picture_id(Place { case, port, run, output }: Place) -> String {
    format!("picture-{case}-{port}-{run}-{output}")
}

fn overview(report: &Report) -> Element {
    let about = facts([
        ("Device", element("span").text(device(report))),
        ("Seed", element("span").text(report.seed)),
        ("Command", command(&report.command)),
    ]);
    let unpaired = report.unpaired.iter().map(|name| element("li").text(name));
    let unpaired = (!report.unpaired.is_empty()).then(|| {
        let title = format!("Files with no partner: {}", report.unpaired.len());
        fold(title).child(element("ul").children(unpaired))
    });
    let header = element("header")
        .child(element("h1").text("dxparity").child(badge(Standing::of_report(report), report.proved)))
        .child(element("p").text(totals(report)))
        .child(about)
        .children(unpaired)
        .literal(r#"<input type="search" placeholder="Filter by name, verdict or finding" aria-label="Filter">"#);
    let entries = by_gravity(report).into_iter().map(|(index, case)| entry(index, case));
    element("aside").child(header).child(element("nav").children(entries))
}

fn entry(index: usize, case: &CaseReport) -> Element {
    element("a")
        .attribute("href", format_args!("#{index}"))
        .child(element("strong").text(&case.name))
        .child(badge(Standing::of_case(case), case.proved))
        .child(element("small").text(headline(case)))
}
