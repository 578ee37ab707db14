//! Domain maps: where along a swept variable each side draws, and where they differ.

use super::parts::{facts, fold, row, table};
use crate::report::{
    markup::{Element, element},
    outline::map_title,
};
use verify::sweep::{DomainMap, Mark, Segment, State};

/// The stretches that a map's table lists. Its plot has them all.
const MOST_ROWS: usize = 200;

/// A band for each side and one for their agreement, above a table of the same.
pub fn map(map: &DomainMap) -> Element {
    let state = |state: State| match state {
        State::Draws => "draws",
        State::Vanishes => "vanishes",
        State::Nan => "nan",
    };
    let mut bands = vec![("original", band(map, |mark| state(mark.original)))];
    if map.side != "original" {
        bands.push((&map.side, band(map, |mark| state(mark.port))));
        bands.push(("outputs", band(map, |mark| if mark.differs { "differ" } else { "agree" })));
    }
    let ends = map.stretches.first().zip(map.stretches.last());
    let ends = ends.into_iter().flat_map(|(first, last)| [&first.from, &last.to]);
    let ends = ends.map(|it| element("span").text(format_args!("{} ({})", it.decimal, it.bits)));
    bands.push(("", element("div").class("axis").children(ends)));

    let rows =
        map.stretches.iter().take(MOST_ROWS).map(|stretch| {
            row(cells(stretch)).class(if stretch.mark.differs { "over" } else { "" })
        });
    let stretches = fold(format_args!("Stretches: {}", map.stretches.len()))
        .flag("open", map.stretches.iter().any(|stretch| stretch.mark.differs))
        .child(table(&["Values", "Bits", "Original", &map.side, "Outputs"], rows));
    element("figure")
        .class("map")
        .child(element("figcaption").text(map_title(map)))
        .child(facts(bands))
        .child(stretches)
}

/// What the colours of the bands mean.
pub fn legend() -> Element {
    let keys = ["draws", "vanishes", "nan", "agree", "differ"].map(|class| {
        element("span").class(class).text(if class == "nan" { "turns NaN" } else { class })
    });
    element("p").class("legend").children(keys)
}

fn band(map: &DomainMap, class: impl Fn(Mark) -> &'static str) -> Element {
    let percent = |places: f64| format!("{:.3}%", 100.0 * places / (map.last as f64 + 1.0));
    let mut stretches: Vec<_> = map.stretches.iter().collect();
    // Each is widened by a thousandth and narrow ones are drawn last, so that a single value shows.
    stretches.sort_by_key(|it| std::cmp::Reverse(it.places[1] - it.places[0]));
    element("svg").children(stretches.into_iter().map(|stretch| {
        let [first, last] = stretch.places;
        element("rect")
            .class(class(stretch.mark))
            .attribute("x", percent(first as f64))
            .attribute("width", percent((last - first) as f64 + 1.0 + map.last as f64 / 1e3))
            .attribute("height", "100%")
            .child(element("title").text(cells(stretch).join(", ")))
    }))
}

fn cells(Segment { from, to, mark, .. }: &Segment) -> [String; 5] {
    let span = |first: &str, last: &str| {
        if from == to { first.to_owned() } else { format!("{first} to {last}") }
    };
    [
        span(&from.decimal, &to.decimal),
        span(&from.bits, &to.bits),
        mark.original.to_string(),
        mark.port.to_string(),
        if mark.differs { "differ" } else { "agree" }.into(),
    ]
}
