//! Listings, with the lines marked that a run has something to say about.

use super::parts::fold;
use crate::report::markup::{Element, element};
use std::collections::BTreeMap;
use verify::{
    explain::{Code, Explanation},
    report::{Listing, RunReport},
};

/// What is said of one instruction, and the class that colours its line.
struct Remark {
    class: &'static str,
    text: String,
}

/// A section for each listing. Those with a remark come first, and the very first is open.
pub fn sections<'a>(run: &RunReport, listings: impl Iterator<Item = &'a Listing>) -> Vec<Element> {
    let mut all: Vec<_> = listings.map(|it| (it, remarks(run, &it.shader))).collect();
    all.sort_by_key(|(_, remarks)| remarks.is_empty());
    let sections = all.iter().enumerate().map(|(order, (listing, remarks))| {
        section(listing, remarks).flag("open", order == 0 && !remarks.is_empty())
    });
    sections.collect()
}

fn section(listing: &Listing, remarks: &BTreeMap<usize, Vec<Remark>>) -> Element {
    let mut text = element("pre");
    for (number, line) in listing.lines() {
        text = match number.and_then(|number| remarks.get(&number)) {
            None => text.text(line).text("\n"),
            Some(remarks) => {
                let said: Vec<_> = remarks.iter().map(|remark| remark.text.as_str()).collect();
                let classes: Vec<_> = remarks.iter().map(|remark| remark.class).collect();
                let said = element("em").text(said.join("; "));
                text.child(element("mark").class(classes.join(" ")).text(line).child(said))
            }
        };
    }
    let title = format!("Listing of {}", listing.shader);
    fold(title).class("listing").child(element("div").class("scroll").child(text))
}

fn remarks(run: &RunReport, shader: &str) -> BTreeMap<usize, Vec<Remark>> {
    let Explanation { suspects, near_misses, nans, .. } = &run.explanation;
    let mut remarks = BTreeMap::<_, Vec<_>>::new();
    let mut add = |code: &Code, class, text| {
        if let Some(number) = code.instruction.filter(|_| code.shader == shader) {
            remarks.entry(number).or_default().push(Remark { class, text });
        }
    };
    for (rank, suspect) in (1..).zip(suspects) {
        for computed in suspect.original.iter().chain(&suspect.port) {
            let class = if rank == 1 { "suspect likeliest" } else { "suspect" };
            let gives = computed.value.map(|value| format!(": gives {value}")).unwrap_or_default();
            add(&computed.code, class, format!("suspect {rank}{gives}"));
        }
    }
    for miss in near_misses {
        add(&miss.original_code, "hint", format!("the port has {}", miss.port));
        add(&miss.port_code, "hint", format!("the original has {}", miss.original));
    }
    for nan in nans {
        add(&nan.code, "hint", "a NaN begins here".into());
    }
    let coverage = run.generated.iter().flat_map(|it| [&it.original, &it.port]);
    for &number in coverage.filter(|it| it.shader == shader).flat_map(|it| &it.never_ran) {
        let remark = Remark { class: "unreached", text: "never ran".into() };
        remarks.entry(number).or_default().push(remark);
    }
    remarks
}
