//! Aligns two traces by value, and finds where they part.
//!
//! Two faithful shaders may order and group their work differently, but they keep arriving at the
//! same values. So a walk back from the outputs that differ stops at each value that the other side
//! has too. What it passes through is the spread of the fault, mixed with steps that are merely
//! another way to the same end; `descent` tells those apart. The fault starts at a node that has
//! little of the spread behind it, and that has a `likeness` to such a node of the other side.

mod descent;
mod likeness;
mod standing;

pub use likeness::near_literals;

use super::trace::{Run, Trace, is_common, is_finite};
use descent::Descent;
use likeness::likeness;
use rustc_hash::FxHashMap;
use standing::Standing;
use std::collections::BTreeSet;

/// The most nodes of each side that are tried in pairs, and the most of them from one site.
const CANDIDATES: usize = 96;
const TURNS: u32 = 16;

/// A node of the original's trace and one of the port's.
pub type Parting = [Option<usize>; 2];

/// The places where the traces part, the likeliest first. `outputs` are the nodes of the outputs
/// that differ. `run` repeats the trace of that side.
pub fn partings(
    traces: [&Trace; 2],
    outputs: &[Parting],
    run: Option<(usize, &Run)>,
    is_edited: bool,
) -> Vec<Parting> {
    let halves = [0, 1].map(|side| Half {
        trace: traces[side],
        standings: standing::standings(traces[side], traces[1 - side], is_edited),
        outputs: outputs.iter().filter_map(|it| it[side]).collect(),
        is_like_other: traces.iter().all(|trace| !trace.code.is_empty()),
    });
    let chain =
        run.map(|(side, run)| narrowest_chain(&halves, outputs, side, run)).unwrap_or_default();
    let [original, port] =
        [0, 1].map(|side| halves[side].candidates(chain.last().map(|it| it[side])));

    let mut scored: Vec<(f32, Parting)> = Vec::new();
    for &(a, own) in &original {
        for &(b, theirs) in &port {
            let likeness = likeness(&traces[0].nodes[a], &traces[1].nodes[b]);
            // A node that stands out by itself must not drag a stranger up with it.
            let likeness = likeness.filter(|&it| it > 0.5 || own.min(theirs) >= 0.0);
            scored.extend(likeness.map(|it| (it - own - theirs, [Some(a), Some(b)])));
        }
    }
    let alone = |distance: f32| -0.5 - distance - distance.max(0.0);
    scored.extend(original.iter().map(|&(node, distance)| (alone(distance), [Some(node), None])));
    scored.extend(port.iter().map(|&(node, distance)| (alone(distance), [None, Some(node)])));
    // What the experiment proves ranks with the best guess, unless that is nearly certain.
    let best = scored.iter().map(|it| it.0).fold(f32::MIN, f32::max);
    if let [_, .., last] | [last] = chain[..] {
        scored.push((
            if best > 3.0 || chain.len() == 1 { best - 1.0 } else { best + 0.1 },
            last.map(Some),
        ));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

    let mut chosen: Vec<Parting> = Vec::new();
    let place =
        |parting: Parting, side: usize| parting[side].map(|it| traces[side].nodes[it].site.place());
    for (_, parting) in scored.into_iter().take_while(|it| it.0 > best - 2.5) {
        let is_known = |side| chosen.iter().any(|&it| place(it, side) == place(parting, side));
        let first_side = usize::from(parting[0].is_none());
        let is_repeat = is_known(first_side) || halves[0].is_like_other && is_known(1);
        if chosen.len() < super::SUSPECTS && !is_repeat {
            chosen.push(parting);
        }
    }
    chosen
}

/// Of the chains from each output, the one that leaves the fewest nodes to suspect.
fn narrowest_chain(
    halves: &[Half; 2],
    outputs: &[Parting],
    side: usize,
    run: &Run,
) -> Vec<[usize; 2]> {
    let turned = |pair: [usize; 2]| [pair[side], pair[1 - side]];
    let descent = Descent::new(run, [&halves[side], &halves[1 - side]]);
    let starts = outputs.iter().filter_map(|&[a, b]| Some([a?, b?]));
    let chains =
        starts.map(|start| Vec::from_iter(descent.chain(turned(start)).into_iter().map(turned)));
    let left = |chain: &Vec<[usize; 2]>| chain.last().map(|it| halves[side].cone(it[side]).len());
    chains.min_by_key(left).unwrap_or_default()
}

/// One side of an alignment.
struct Half<'a> {
    trace: &'a Trace,
    standings: Vec<Standing>,
    /// The nodes of the outputs that differ.
    outputs: BTreeSet<usize>,
    /// Whether both are bytecode, so that a move or mask which only one has tells something.
    is_like_other: bool,
}

impl Half<'_> {
    /// A node, and all that lies behind it and is not shared.
    fn cone(&self, start: usize) -> BTreeSet<usize> {
        let (mut cone, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(node) = pending.pop() {
            let parents = self.trace.nodes[node].parents();
            pending.extend(
                parents.filter(|&it| self.standings[it] != Standing::Shared && cone.insert(it)),
            );
        }
        cone
    }

    /// For each node that a difference can come from, how indirectly.
    fn remoteness(&self, proven: Option<usize>) -> Vec<f32> {
        let nodes = &self.trace.nodes;
        let mut remoteness = vec![f32::INFINITY; nodes.len()];
        let unproven = if proven.is_some() { 1.5 } else { 0.0 };
        // A branch may bear on any output, but less surely than what the output is computed from.
        let effects = self.trace.effects.iter().map(|&node| (node, 0.5));
        let effects = effects.filter(|&(node, _)| self.standings[node] != Standing::Shared);
        // A true output that differs counts even if the other side has its value elsewhere.
        let counts = |node: &&usize| {
            !self.trace.outputs.is_empty() || self.standings[**node] != Standing::Shared
        };
        let outputs = self.outputs.iter().filter(counts).map(|&node| (node, unproven));
        for (node, how_remote) in effects.chain(outputs).chain(proven.map(|node| (node, 0.0))) {
            remoteness[node] = remoteness[node].min(how_remote);
        }
        let mut is_innocent = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let is_shared = self.standings[index] == Standing::Shared;
            // What is clamped to 0 or 1 on both sides may well have been anything.
            let is_clamped = !self.is_like_other
                && is_common(node.value)
                && is_finite(node.value)
                && !self.outputs.contains(&index)
                && self.trace.effects.binary_search(&index).is_err();
            let onward = remoteness[index] + if is_clamped { 1.0 } else { 0.0 };
            let vouches =
                (is_shared || is_innocent[index]) && !node.is_copy() && !is_common(node.value);
            for parent in node.parents() {
                is_innocent[parent] |= vouches && !self.is_like_other;
                if self.standings[parent] != Standing::Shared {
                    remoteness[parent] = remoteness[parent].min(onward);
                }
            }
            // A value that leads to a shared one is right.
            if is_innocent[index] {
                remoteness[index] += 1.5;
            }
        }
        remoteness
    }

    /// The nodes that the fault may start at, each with how far from that start it seems to lie.
    fn candidates(&self, proven: Option<usize>) -> Vec<(usize, f32)> {
        let remoteness = self.remoteness(proven);
        let mut behind = vec![0.0_f32; remoteness.len()];
        let (mut found, mut turns) = (Vec::new(), FxHashMap::default());
        for (index, node) in
            self.trace.nodes.iter().enumerate().filter(|it| remoteness[it.0].is_finite())
        {
            let inherited = node.parents().map(|parent| behind[parent]).fold(0.0, f32::max);
            // What the node counts against itself, and against those that come of it.
            let (own, passed_on) = match (self.standings[index], self.is_like_other) {
                (Standing::Shared, _) => (1.0, 0.0),
                (Standing::Unshared, _) if node.is_input() => (0.0, 0.3),
                (Standing::Unshared, _) => (0.0, 1.0),
                (Standing::Doubtful | Standing::Related, true) => (0.1, 0.6),
                (Standing::Doubtful, false) => (1.0, 0.1),
                (Standing::Related, false) => (1.0, 0.3),
            };
            behind[index] = inherited + passed_on;
            let leaves_range =
                !is_finite(node.value) && node.operands.iter().all(|it| is_finite(it.value));
            let stands_out =
                leaves_range && self.standings[index] == Standing::Unshared && !self.is_like_other;
            let start = if stands_out { -2.0 } else { inherited + own };
            let lateness = 0.3 * found.len() as f32 / (found.len() as f32 + 8.0);
            let turn = turns.entry(&node.site).or_insert(0);
            *turn += 1;
            if *turn <= TURNS {
                found.push((index, start + remoteness[index] + lateness));
            }
        }
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.truncate(CANDIDATES);
        found
    }
}
