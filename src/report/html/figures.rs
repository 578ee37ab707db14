//! The statistics of a run's outputs.

use super::parts::{row, table};
use crate::report::{
    markup::{Element, element},
    outline::{basis, share_of_bound},
};
use diff::{Bin, Census, ChannelStatistics, Real, Sides};
use std::ops::Range;
use verify::verdict::Finding;

const TITLES: &[&str] =
    &["Output", "Over tolerance", "Maximum", "Mean", "RMSE", "ULP", "Changed", "Also", "Tolerance"];

/// A table with a row for RGB and one for alpha, then the worst samples and the histograms.
pub fn outputs(outputs: &[Finding]) -> Vec<Element> {
    let groups: Vec<_> = outputs.iter().flat_map(Group::both).collect();
    let worst = groups.iter().filter_map(|group| {
        let sample = group.statistics.max_over_tolerance?;
        Some(element("li").text(format_args!("{} is off by {sample}", group.output.name)))
    });
    let histograms = groups.iter().filter_map(Group::histogram);
    if groups.is_empty() {
        return Vec::new();
    }
    vec![
        table(TITLES, groups.iter().map(Group::row)),
        element("ul").class("worst").children(worst),
        element("div").class("histograms").children(histograms),
    ]
}

/// The colour or the alpha of one output.
struct Group<'a> {
    output: &'a Finding,
    statistics: &'a ChannelStatistics,
    channels: Range<usize>,
}

impl<'a> Group<'a> {
    fn both(output: &'a Finding) -> impl Iterator<Item = Self> {
        let groups = [(&output.statistics.rgb, 0..3), (&output.statistics.alpha, 3..4)];
        let groups = groups.map(|(statistics, channels)| Self { output, statistics, channels });
        groups.into_iter().filter(|group| group.statistics.samples + group.set_apart() > 0)
    }

    fn name(&self) -> String {
        let letters = if self.output.vertex { "xyzw" } else { "rgba" };
        let written = self.output.written;
        let present = self.channels.clone().filter(|&at| written[at] > 0 || written == [0; 4]);
        format!("{}.{}", self.output.name, String::from_iter(present.map(|at| &letters[at..=at])))
    }

    fn set_apart(&self) -> u64 {
        self.channels.clone().map(|at| self.output.unstable[at] + self.output.extreme[at]).sum()
    }

    fn row(&self) -> Element {
        let ChannelStatistics { pixels_over_tolerance: over, mean, rmse, .. } = *self.statistics;
        let Sides { original, port } = self.statistics.pixels_changed;
        row([
            self.name(),
            format!("{over} of {}", self.output.statistics.pixels),
            Real(self.statistics.max_deviation()).to_string(),
            Real(mean).to_string(),
            Real(rmse).to_string(),
            self.statistics.max_ulps.to_string(),
            if self.output.vertex { String::new() } else { format!("{original} / {port}") },
            self.remarks().join(", "),
            basis(self.output.tolerance),
        ])
        .class(if over > 0 { "over" } else { "" })
    }

    fn remarks(&self) -> Vec<String> {
        let census = |name, Census { original, port, .. }| {
            (original + port > 0).then(|| format!("{name} {original} / {port}"))
        };
        let count = |name, count: u64| (count > 0).then(|| format!("{count} {name}"));
        let sum = |counts: [u64; 4]| counts[self.channels.clone()].iter().sum();
        let remarks = [
            census("NaN", self.statistics.nan),
            census("infinite", self.statistics.infinity),
            count("zeros of opposite sign", self.statistics.signed_zeros),
            count("unstable", sum(self.output.unstable)),
            count("out of range", sum(self.output.extreme)),
            (self.statistics.max.is_some() && self.output.statistics.is_within_tolerance())
                .then(|| share_of_bound(self.output.share_of_bound)),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// A bar for each power of two, as high as the logarithm of its count.
    fn histogram(&self) -> Option<Element> {
        let bins = &self.statistics.histogram;
        let (low, high) = (bins.first()?.exponent, bins.last()?.exponent + 1);
        let height = |count: u64| (count as f64 + 1.0).ln();
        let tallest = height(bins.iter().map(|bin| bin.count).max()?);
        let power = |exponent| Real(2f64.powi(exponent));
        let bars = bins.iter().map(|&Bin { exponent, count }| {
            let title = format!("{count} from {} to {}", power(exponent), power(exponent + 1));
            element("rect")
                .attribute("x", exponent - low)
                .attribute("width", 0.9)
                .attribute("height", format_args!("{:.3}", height(count) / tallest))
                .child(element("title").text(title))
        });
        let chart = element("svg")
            .attribute("viewBox", format_args!("0 0 {} 1", high - low))
            .attribute("preserveAspectRatio", "none")
            .children(bars);
        let axis = [low, high].map(|exponent| element("span").text(power(exponent)));
        let caption = element("figcaption").text(format_args!("Deviations in {}", self.name()));
        Some(
            element("figure")
                .child(caption)
                .child(chart)
                .child(element("div").class("axis").children(axis)),
        )
    }
}
