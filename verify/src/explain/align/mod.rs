//! Aligns two traces by value, and finds where they part.
//!
//! Two faithful shaders may order and group their work differently, but they keep arriving at the
//! same values. So a walk back from the outputs that differ stops at each value that the other side
//! has too. What it passes through is the spread of the fault, mixed with steps that are merely
//! another way to the same end. `experiments` try small changes there, and one that gives a side
//! the other's values marks the fault. Failing that, the fault starts at a node that has little of
//! the spread behind it, and that has a `likeness` to such a node of the other side.

mod aligned_side;
mod change;
mod experiments;
mod fit;
mod guidance;
mod leads;
mod likeness;
mod memory;
mod ranking;
mod remedy;
mod replay;
mod rounding;
mod standing;
mod texels;

pub use likeness::near_literals;

use aligned_side::AlignedSide;
use d3d11::Semantic;
use shaders::dataflow::{Trace, agree};

/// A node of the original's trace and one of the port's.
pub type Nodes = [Option<usize>; 2];

/// The difference that is to be explained.
pub struct Focus {
    /// The output of a vertex that it is in.
    pub semantic: Option<Semantic>,
    pub channel: usize,
    /// Whether nothing but this stage's code can have made it.
    pub is_surely_here: bool,
}

/// A place where the traces part.
#[derive(Clone, Debug)]
pub struct Parting {
    pub nodes: Nodes,
    /// The change there that makes all outputs agree.
    pub remedy: Option<String>,
}

pub struct Alignment {
    /// The traces, as they were changed to be aligned. Their nodes keep their numbers.
    traces: [Trace; 2],
    /// The outputs that differ, or the test by which one side discards. Where outputs are unknown,
    /// the nodes that might differ.
    pub outputs: Vec<Nodes>,
    /// The likeliest first.
    pub partings: Vec<Parting>,
}

/// Aligns the traces with allowance for rounding. If they agree so, and the difference is surely
/// here, aligns them again with none. A `guide` is the alignment of the same fault on richer inputs.
pub fn align(traces: &[Trace; 2], focus: &Focus, guide: Option<&Alignment>) -> Alignment {
    let mut exact = traces.clone();
    exact.iter_mut().for_each(memory::link_loads);
    let mut traces = exact.clone();
    if traces[0].depth.is_some() {
        traces[0] = rounding::with_readings_of(&traces[0], &traces[1]);
    }
    for side in [0, 1] {
        let slacks = rounding::slacks(&traces[side], &traces[1 - side]);
        traces[side].nodes.iter_mut().zip(slacks).for_each(|(node, slack)| node.slack = slack);
    }
    let lenient = Alignment::new(traces, focus, guide);
    if lenient.partings.is_empty() && focus.is_surely_here {
        return Alignment::new(exact, focus, guide);
    }
    lenient
}

impl Alignment {
    fn new(traces: [Trace; 2], focus: &Focus, guide: Option<&Self>) -> Self {
        let outputs = differing_outputs(&traces, focus);
        let agree = outputs.is_empty() && traces[0].is_discarded == traces[1].is_discarded;
        let mut partings = Vec::new();
        if !agree {
            let halves = [0, 1].map(|side| AlignedSide::new(&traces, side, &outputs));
            let guided = guide.and_then(|guide| guidance::follow(guide, &halves));
            partings = guided.unwrap_or_else(|| ranking::partings(&halves));
        }
        Self { traces, outputs, partings }
    }
}

fn differing_outputs(traces: &[Trace; 2], focus: &Focus) -> Vec<Nodes> {
    if traces.iter().any(|trace| trace.is_discarded) {
        let test = |trace: &Trace| trace.effects.last().copied().filter(|_| trace.is_discarded);
        let differs = traces[0].is_discarded != traces[1].is_discarded;
        return Vec::from_iter(differs.then(|| traces.each_ref().map(test)));
    }
    if traces.iter().any(|trace| trace.outputs.is_empty()) {
        let [own, theirs] = traces.each_ref().map(|trace| trace.ends().into_iter().map(Some));
        return own.map(|it| [it, None]).chain(theirs.map(|it| [None, it])).collect();
    }
    let differing = traces[0].outputs.iter().filter_map(|(lane, own)| {
        let theirs = traces[1].outputs.get(lane)?;
        let counts = focus.semantic.as_ref().is_none_or(|semantic| *semantic == lane.0);
        let slack = traces[0].slack_of(own) + traces[1].slack_of(theirs);
        (counts && !agree(own.value, theirs.value, slack))
            .then(|| (lane.1, [own.node(), theirs.node()]))
    });
    // Other channels may differ within tolerance. They count only if the sample's own agrees,
    // as when blending carries a difference over from alpha.
    let (own, others): (Vec<_>, _) = differing.partition(|it| it.0 == focus.channel);
    (if own.is_empty() { others } else { own }).into_iter().map(|it| it.1).collect()
}
