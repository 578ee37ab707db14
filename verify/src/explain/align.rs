//! Aligns two traces by value, and finds where they part.
//!
//! Two faithful shaders may order and group their work differently, but they keep arriving at the
//! same values. So a walk back from the outputs that differ stops at each value that the other side
//! has too. What it passes through is the spread of the fault, which starts at the nodes that have
//! no such node among their operands. Those of the two sides are paired by how alike they are.

use super::trace::{Node, Operand, Origin, Site, Trace, agree, float};
use d3d11::Scalar;
use diff::Value;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most nodes of each side that are tried in pairs.
const CANDIDATES: usize = 96;

/// A node of the original's trace and one of the port's.
pub type Parting = [Option<usize>; 2];

/// Up to `count` places where the traces part, the likeliest first. `starts` are the nodes of each
/// side that give the outputs which differ.
pub fn partings(traces: [&Trace; 2], starts: [Vec<usize>; 2], count: usize) -> Vec<Parting> {
    let [original, port] =
        [0, 1].map(|side| candidates(traces[side], traces[1 - side], &starts[side]));
    let mut scored: Vec<(f32, Parting)> = Vec::new();
    for a in &original {
        for b in &port {
            let likeness = likeness(&traces[0].nodes[a.node], &traces[1].nodes[b.node]);
            scored.extend(
                likeness.map(|it| (it - a.distance - b.distance, [Some(a.node), Some(b.node)])),
            );
        }
    }
    scored.extend(original.iter().map(|it| (-1.0 - 2.0 * it.distance, [Some(it.node), None])));
    scored.extend(port.iter().map(|it| (-1.0 - 2.0 * it.distance, [None, Some(it.node)])));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

    let mut chosen: Vec<Parting> = Vec::new();
    let best = scored.first().map_or(0.0, |it| it.0);
    for (_, parting) in scored.into_iter().take_while(|it| it.0 > best - 4.0) {
        let site =
            |parting: Parting, side: usize| parting[side].map(|it| &traces[side].nodes[it].site);
        let repeats = |earlier: &Parting| {
            (0..2)
                .any(|side| parting[side].is_some() && site(*earlier, side) == site(parting, side))
        };
        if chosen.len() < count && !chosen.iter().any(repeats) {
            chosen.push(parting);
        }
    }
    chosen
}

/// A node that the fault may start at.
struct Candidate {
    node: usize,
    /// How far it seems to lie from the start of the fault.
    distance: f32,
}

/// What the other side has of a node.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// The same value, and by no accident.
    Shared,
    /// Its value proves nothing, being common or a mere copy.
    Doubtful,
    /// The same value with the other sign.
    Negated,
    Unshared,
}

fn candidates(trace: &Trace, other: &Trace, starts: &[usize]) -> Vec<Candidate> {
    let standings = standings(trace, other);
    // An output that differs counts even if the other side has its value elsewhere.
    let outputs = trace.outputs.values().filter_map(Operand::node).filter(|it| starts.contains(it));
    let outputs: Vec<_> = outputs.collect();
    let mut reached = vec![None; trace.nodes.len()];
    // A branch may bear on any output, but less surely than what the output is computed from.
    for (seeds, penalty) in [(starts, 0.0), (&trace.effects[..], 0.5)] {
        let mut pending = seeds.to_vec();
        while let Some(node) = pending.pop() {
            if reached[node].is_none()
                && (standings[node] != Standing::Shared || outputs.contains(&node))
            {
                reached[node] = Some(penalty);
                pending.extend(trace.nodes[node].parents());
            }
        }
    }

    // Bytecode has moves and masks as the other side's bytecode has, so their absence tells more.
    let doubt: f32 = if trace.is_bytecode && other.is_bytecode { 0.6 } else { 0.1 };
    let mut passed_on = vec![0.0_f32; trace.nodes.len()];
    let (mut found, mut seen) = (Vec::new(), FxHashMap::default());
    for (index, node) in trace.nodes.iter().enumerate() {
        let Some(penalty) = reached[index] else { continue };
        let inherited = node.parents().map(|parent| passed_on[parent]).fold(0.0, f32::max);
        let (own, weight) = match (standings[index], &*node.site) {
            (Standing::Shared, _) => (1.0, 0.0),
            (_, Site::Input(_)) => (0.3, 0.3),
            (Standing::Doubtful, _) => (0.7 - doubt, doubt),
            (Standing::Negated, _) => (0.3, doubt.max(0.3)),
            (Standing::Unshared, _) => (0.0, 1.0),
        };
        passed_on[index] = inherited + weight;
        // A loop would otherwise fill the list with one instruction.
        let turns = seen.entry(&node.site).or_insert(0);
        *turns += 1;
        let lateness = 0.3 * found.len() as f32 / (found.len() as f32 + 8.0);
        if *turns <= 16 {
            found.push(Candidate { node: index, distance: inherited + own + penalty + lateness });
        }
    }
    found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    found.truncate(CANDIDATES);
    found
}

fn standings(trace: &Trace, other: &Trace) -> Vec<Standing> {
    let known = Known::of(other);
    let mut twins: FxHashMap<_, u32> = FxHashMap::default();
    other.nodes.iter().for_each(|node| *twins.entry(fingerprint(node)).or_default() += 1);
    let standing = |node: &Node| {
        let twins = twins.get_mut(&fingerprint(node));
        if twins.is_some_and(|left| left.checked_sub(1).inspect(|it| *left = *it).is_some()) {
            let is_telling =
                node.operands.iter().any(|it| it.node().is_some() && !is_common(it.value));
            if is_telling || !is_common(node.value) || node.parents().next().is_none() {
                return Standing::Shared;
            }
        }
        let is_copy = node.operands.iter().any(|operand| operand.value.bits == node.value.bits);
        let negated = Value { bits: node.value.bits ^ 1 << 31, ..node.value };
        match known.has(node.value, node.slack) {
            true if is_copy || is_common(node.value) => Standing::Doubtful,
            false if is_common(node.value) => Standing::Doubtful,
            true => Standing::Shared,
            false if known.has(negated, node.slack) => Standing::Negated,
            false => Standing::Unshared,
        }
    };
    trace.nodes.iter().map(standing).collect()
}

/// The same for two nodes that make the same value of the same operands.
fn fingerprint(node: &Node) -> (u32, u64) {
    let scramble =
        |bits: u32| (u64::from(bits) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let operands = node.operands.iter().map(|operand| scramble(operand.value.bits));
    (node.value.bits, operands.fold(0, u64::wrapping_add))
}

/// Whether any shader is likely to have this value, whatever it computes.
fn is_common(value: Value) -> bool {
    match float(value) {
        Some(number) => !number.is_finite() || [0.0, 1.0].contains(&number.abs()),
        None => (value.bits as i32).unsigned_abs() <= 1,
    }
}

/// The values of a trace, to look up.
struct Known {
    bits: FxHashSet<u32>,
    /// Floats and their slack, in ascending order.
    floats: Vec<(f32, f32)>,
}

impl Known {
    fn of(trace: &Trace) -> Self {
        let floats = trace.values().filter_map(|(value, slack)| Some((float(value)?, slack)));
        let mut floats: Vec<_> = floats.filter(|(value, _)| value.is_finite()).collect();
        floats.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        floats.dedup_by_key(|(value, _)| *value);
        Self { bits: trace.values().map(|(value, _)| value.bits).collect(), floats }
    }

    fn has(&self, value: Value, slack: f32) -> bool {
        let is_near = |number: f32| {
            let at = self.floats.partition_point(|&(known, _)| known < number);
            let mut around = self.floats.iter().skip(at.saturating_sub(3)).take(6);
            around.any(|&(known, own)| (known - number).abs() <= slack + own)
        };
        self.bits.contains(&value.bits) || float(value).is_some_and(is_near)
    }
}

/// How likely two nodes are to be the same step gone different ways, if they can be.
fn likeness(a: &Node, b: &Node) -> Option<f32> {
    if agree(a.value, b.value, 0.0) {
        return None;
    }
    let closeness = match gap(a.value, b.value) {
        _ if is_common(a.value) && is_common(b.value) => 0.0,
        ..1e-3 => 2.0,
        ..3e-2 => 1.0,
        _ => 0.0,
    };
    let is_same_kind = a.site.operation() == b.site.operation();
    if let (Site::Input(_), _) | (_, Site::Input(_)) = (&*a.site, &*b.site) {
        return (is_same_kind || closeness > 0.0)
            .then_some(if is_same_kind { 4.0 } else { 1.0 } + closeness);
    }

    let (mut shared, mut near_miss) = (0.0, 0.0);
    let mut unpaired: Vec<_> = b.operands.iter().collect();
    for own in &a.operands {
        let gaps = unpaired.iter().map(|theirs| gap(own.value, theirs.value)).enumerate();
        let Some((at, gap @ ..3e-2)) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        let is_literal =
            [own, unpaired.swap_remove(at)].iter().all(|it| it.origin == Origin::Literal);
        shared += match gap {
            _ if is_common(own.value) => 0.6,
            ..1e-5 => 1.0,
            _ if is_literal => 1.0,
            _ => 0.4,
        };
        if is_literal && gap > 1e-6 {
            near_miss = 2.0;
        }
    }
    let shared = 2.0 * shared / (a.operands.len() + b.operands.len()).max(1) as f32;
    Some(3.0 * shared + closeness + near_miss + if is_same_kind { 0.5 } else { 0.0 })
}

/// How far apart the sizes of two values are, as a part of the larger.
pub fn gap(a: Value, b: Value) -> f32 {
    let [x, y] = [a, b].map(|value| f32::from_bits(value.bits).abs());
    match (a.scalar, b.scalar) {
        _ if a.bits == b.bits || x == y && a.scalar == Scalar::Float => 0.0,
        (Scalar::Float, Scalar::Float) if x.is_finite() && y.is_finite() => {
            (x - y).abs() / x.max(y)
        }
        _ => 1.0,
    }
}
