//! What every report says of a port's proofs.

use std::collections::HashMap;
use verify::{
    Verdict,
    report::{Excerpt, OpenPlace, PortReport, ProofReport},
};

/// The lines with open places that a summary lists for one port. The page has them all.
pub const LISTED_PLACES: usize = 6;

/// The proofs that are worth a word. A difference has its explanation, which says more than an open
/// place does, and nobody needs to be told why a wrong port is not proved.
pub fn telling(port: &PortReport) -> &[ProofReport] {
    let is_told = port.skipped.is_none()
        && port.expected == Verdict::Equal
        && port.verdict <= Verdict::Inconclusive;
    if is_told { &port.proofs } else { &[] }
}

/// Says so if the device has overruled a complete proof.
pub fn overruling(port: &PortReport) -> Option<&'static str> {
    let is_matched = !port.proofs.is_empty() && port.proofs.iter().all(|proof| proof.complete);
    let differs = port.runs.iter().any(|run| run.conclusion.verdict == Verdict::Different);
    (is_matched && differs).then_some(
        "the code matches but for the order and the rounding of its operations, yet the results differ",
    )
}

/// What the proofs assume, and where they fall short, as whole lines with up to `most` places.
pub fn account(port: &PortReport, most: usize) -> String {
    let (mut lines, mut left) = (Vec::new(), most);
    for ProofReport { stage, obstacle, open, open_only_for_nan, .. } in telling(port) {
        let subject = match port.proofs.len() {
            1 => String::new(),
            _ => format!(" in the {stage} shader"),
        };
        lines.extend(obstacle.iter().map(|why| format!("not proved{subject}: {why}")));
        if !open.is_empty() {
            let ending = if open.len() == 1 { "" } else { "s" };
            let why = if *open_only_for_nan {
                ", where only a NaN or an infinity can differ"
            } else {
                ""
            };
            lines.push(format!("not proved{subject} at {} open place{ending}{why}:", open.len()));
        }
        let groups = by_line(open);
        let (listed, rest) = groups.split_at(groups.len().min(left));
        left -= listed.len();
        lines.extend(listed.iter().flat_map(|group| entry(group, !open_only_for_nan)));
        let rest: usize = rest.iter().map(Vec::len).sum();
        lines.extend((rest > 0).then(|| format!("  and {rest} more")));
    }
    let mut assumptions = Vec::new();
    for assumption in telling(port).iter().flat_map(|it| &it.assumptions).filter(|_| port.proved) {
        if !assumptions.contains(&assumption.as_str()) {
            assumptions.push(assumption);
        }
    }
    if !assumptions.is_empty() {
        lines.push("the proof assumes:".into());
        lines.extend(assumptions.iter().map(|sentence| format!("  {sentence}")));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// `open at sky.wgsl:12, sky.wgsl:40`, for a line that has room for no more.
pub fn brief<'a>(ports: impl Iterator<Item = &'a PortReport>) -> Option<String> {
    let mut places = Vec::new();
    let open = ports.flat_map(telling).flat_map(|proof| &proof.open);
    for place in open.filter_map(OpenPlace::place) {
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let more = if places.len() > 3 { ", …" } else { "" };
    places.truncate(3);
    (!places.is_empty()).then(|| format!("open at {}{more}", places.join(", ")))
}

/// The components of a vector are places of their own, but a reader needs only one for each line.
fn by_line(open: &[OpenPlace]) -> Vec<Vec<&OpenPlace>> {
    let (mut groups, mut known) = (Vec::<Vec<_>>::new(), HashMap::new());
    for place in open {
        let at = *known.entry((place.place(), &place.role, place.tested)).or_insert(groups.len());
        groups.resize(groups.len().max(at + 1), Vec::new());
        groups[at].push(place);
    }
    groups
}

/// The last place of a line is the nearest to its result.
fn entry(group: &[&OpenPlace], needs_evidence: bool) -> [String; 3] {
    let (open, others) = group.split_last().expect("a group has a place");
    let others = match others.len() {
        0 => String::new(),
        more => format!(", and {more} more there"),
    };
    let at = open.place().map(|place| format!("{place}: ")).unwrap_or_default();
    let tested = if open.tested && needs_evidence { " (tested)" } else { "" };
    let side = |excerpt: &Option<Excerpt>, is_placed: bool| match excerpt {
        None => "nothing".into(),
        Some(excerpt) => match excerpt.place().filter(|_| !is_placed) {
            Some(place) => format!("{}  ({place})", excerpt.expression),
            None => excerpt.expression.clone(),
        },
    };
    let is_in_port = open.port.as_ref().is_some_and(|it| it.place().is_some());
    [
        format!("  {at}{}{others}{tested}", open.role),
        format!("    original  {}", side(&open.original, !is_in_port)),
        format!("    port      {}", side(&open.port, is_in_port)),
    ]
}
