//! A port's source, with each line marked as matched, tested or open.

use super::parts::fold;
use crate::report::markup::{Element, element};
use std::collections::BTreeSet;
use verify::report::{MarkedSource, ProofReport};

/// The evidence that a line has, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Matched,
    Tested,
    Open,
}

impl Mark {
    /// That of a line which is part of these open places.
    fn of(proof: &ProofReport, places: &BTreeSet<usize>) -> Self {
        let open = places.iter().filter_map(|&at| proof.open.get(at));
        let marks = open.map(|place| {
            if place.tested && !proof.open_only_for_nan { Self::Tested } else { Self::Open }
        });
        marks.max().unwrap_or(Self::Matched)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Matched => "matched",
            Self::Tested => "tested",
            Self::Open => "open",
        }
    }
}

/// One file. It starts open if `is_wanted` and some line is not matched.
pub fn section(proof: &ProofReport, source: &MarkedSource, is_wanted: bool) -> Element {
    let marks = Vec::from_iter(source.lines.values().map(|places| Mark::of(proof, places)));
    let counts = [Mark::Matched, Mark::Tested, Mark::Open]
        .map(|mark| format!("{} {}", marks.iter().filter(|&&it| it == mark).count(), mark.name()));
    let mut text = element("pre");
    for (number, line) in (1..).zip(source.text.lines()) {
        let mark = source.lines.get(&number).map(|places| Mark::of(proof, places).name());
        let margin = element("i").text(format_args!("{number:4} {:8}", mark.unwrap_or_default()));
        text = match mark {
            Some(mark) => text.child(element("mark").class(mark).child(margin).text(line)),
            None => text.child(margin).text(line).text("\n"),
        };
    }
    let (stage, counts) = (&proof.stage, counts.join(", "));
    fold(format_args!("Lines of {} in the {stage} shader: {counts}", source.name))
        .class("source")
        .flag("open", is_wanted && marks.iter().any(|&it| it != Mark::Matched))
        .child(element("div").class("scroll").child(text))
}
