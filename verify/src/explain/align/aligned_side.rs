//! One side of an alignment: which of its nodes a fault may start at.

use super::Nodes;
use super::standing::{Standing, standings};
use rustc_hash::{FxHashMap, FxHashSet};
use shaders::dataflow::{Trace, is_common, is_finite};
use std::collections::BTreeSet;

/// The most candidates from one site.
const TURNS: u32 = 16;
/// How remote a branch or store is, and what part of the cost of being unproven it bears.
const BRANCH: f32 = 0.5;
const BRANCH_ASTRAY: f32 = 0.3;
/// What a value that was only read counts against itself: a port may keep its data otherwise.
const READ: f32 = 0.5;

pub struct AlignedSide<'a> {
    pub trace: &'a Trace,
    pub standings: Vec<Standing>,
    /// The nodes of the outputs that differ.
    outputs: BTreeSet<usize>,
    /// Whether both are bytecode, so that a move or mask which only one has tells something.
    is_like_other: bool,
    /// The nodes that the fault may start at, each with how far from that start it seems to lie.
    pub candidates: Vec<(usize, f32)>,
}

impl<'a> AlignedSide<'a> {
    pub fn new(traces: &'a [Trace; 2], side: usize, outputs: &[Nodes]) -> Self {
        let mut half = Self {
            trace: &traces[side],
            standings: standings(&traces[side], &traces[1 - side]),
            outputs: outputs.iter().filter_map(|it| it[side]).collect(),
            is_like_other: traces.iter().all(|trace| !trace.code.is_empty()),
            candidates: Vec::new(),
        };
        half.candidates = half.rank(&[], 0.0);
        half
    }

    /// The candidates, and then whatever else they are computed from, the nearest first. A wrong
    /// value may pass for shared, as when one lane repeats another.
    pub fn sources(&self) -> Vec<usize> {
        let mut sources = Vec::from_iter(self.candidates.iter().map(|it| it.0));
        let mut seen = FxHashSet::from_iter(sources.iter().copied());
        sources
            .extend(self.outputs.iter().chain(&self.trace.effects).filter(|&&it| seen.insert(it)));
        let mut next = 0;
        while let Some(&node) = sources.get(next) {
            sources.extend(self.trace.nodes[node].parents().filter(|&it| seen.insert(it)));
            next += 1;
        }
        sources
    }

    /// For each node that a difference can come from, how indirectly.
    fn remoteness(&self, proven: &[usize], unproven: f32) -> Vec<f32> {
        let nodes = &self.trace.nodes;
        let mut remoteness = vec![f32::INFINITY; nodes.len()];
        // A branch may bear on any output, but less surely than what the output is computed from.
        let effects =
            self.trace.effects.iter().map(|&node| (node, BRANCH + unproven * BRANCH_ASTRAY));
        let effects = effects.filter(|&(node, _)| self.standings[node] != Standing::Shared);
        // A true output that differs counts even if the other side has its value elsewhere.
        let counts = |node: &&usize| {
            !self.trace.outputs.is_empty() || self.standings[**node] != Standing::Shared
        };
        let outputs = self.outputs.iter().filter(counts).map(|&node| (node, unproven));
        for (node, how_remote) in
            effects.chain(outputs).chain(proven.iter().map(|&node| (node, 0.0)))
        {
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

    /// Ranks the candidates. One that leads to no node which is `proven` to differ is further off.
    pub fn rank(&self, proven: &[usize], unproven: f32) -> Vec<(usize, f32)> {
        let remoteness = self.remoteness(proven, unproven);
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
                (Standing::Unshared, false) if node.site.loads() && inherited < 1.0 => (READ, 0.3),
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
        found
    }
}
