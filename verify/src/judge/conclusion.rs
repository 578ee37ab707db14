//! One verdict from many rulings.

use super::{Finding, Ruling};
use crate::{Verdict, engine::CutOff};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A verdict and the figures behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conclusion {
    /// Equal, different or inconclusive.
    pub verdict: Verdict,
    /// Why, where the figures do not say it.
    pub reasons: Vec<String>,
    /// The figures of each output, over all trials.
    pub outputs: Vec<Finding>,
}

/// Sums up rulings on the same two shaders. With `expect_empty`, writing nothing is no objection.
pub fn conclude<'a>(
    rulings: impl IntoIterator<Item = &'a Ruling>,
    expect_empty: bool,
) -> Conclusion {
    let rulings: Vec<_> = rulings.into_iter().collect();
    let mut outputs: Vec<Finding> = Vec::new();
    for finding in rulings.iter().flat_map(|ruling| &ruling.outputs).map(|output| &output.finding) {
        match outputs.iter_mut().find(|known| known.name == finding.name) {
            Some(known) => known.merge(finding),
            None => outputs.push(finding.clone()),
        }
    }
    let (verdict, reasons) = match rulings.iter().find(|ruling| ruling.differs()) {
        Some(ruling) => (Verdict::Different, ruling.misfits.clone()),
        None => match objections(&rulings, &outputs, expect_empty) {
            reasons if reasons.is_empty() => (Verdict::Equal, reasons),
            reasons => (Verdict::Inconclusive, reasons),
        },
    };
    Conclusion { verdict, reasons, outputs }
}

/// What cut off one side alone, or both in most trials.
fn cut_off(rulings: &[&Ruling]) -> Option<(CutOff, &'static str)> {
    let causes = |sides| {
        let all = rulings.iter().map(|ruling| ruling.cut_off);
        all.filter(move |it| it.map(|cause| cause.is_some()) == sides).filter_map(|[a, b]| a.or(b))
    };
    let alone = |sides, whose| Some((causes(sides).next()?, whose));
    let both = || Some((causes([true; 2]).nth(rulings.len() / 2)?, "both sides"));
    alone([true, false], "the original").or_else(|| alone([false, true], "the port")).or_else(both)
}

/// What keeps an absence of differences from meaning "equal".
fn objections(rulings: &[&Ruling], outputs: &[Finding], expect_empty: bool) -> Vec<String> {
    if let Some((cause, whose)) = cut_off(rulings) {
        return vec![format!("{cause} in {whose}: {}", cause.explanation())];
    }
    if let Some(blind_spot) = rulings.iter().find_map(|ruling| ruling.blind_spot.clone()) {
        return vec![blind_spot];
    }
    // Vertex outputs stand in for a picture only where there is none.
    let has_picture = outputs.iter().any(|output| !output.vertex);
    let mut evidence = outputs.iter().filter(|output| output.vertex != has_picture);
    if !expect_empty && evidence.all(|output| output.written == [0; 4]) {
        return vec![
            "neither side wrote anything that Direct3D defines, so nothing was shown".into(),
        ];
    }
    let unsettled = outputs.iter().filter_map(|output| {
        let channels = casefile::Channels(output.unsettled_channels().map(|channel| 1 << channel).sum());
        (channels.0 != 0).then(|| format!("most samples of {}.{channels} differ, and rounding alone moves them by more than a thousandth", output.name))
    });
    unsettled.collect()
}
