//! How much closer a replay comes to the other side's values than the trace itself does.
//!
//! The measure is in bits, roughly: a value that has 12 more bits in common with one of the other
//! side's than chance would give counts 12, unless it is so round that any shader might have it.

use super::{change::Change, replay::Replay};
use diff::Value;
use shaders::dataflow::{Trace, agree, float, is_nan, ulp};

const SIGN: u32 = 1 << 31;
/// The most that a value counts, and an output.
const VALUE_BITS: f32 = 12.0;
const OUTPUT_BITS: f32 = 16.0;
/// What is left of a value's worth if it has the other sign.
const OTHER_SIGN: f32 = 0.7;
/// The ULP by which the sides may differ at no cost.
const ROUNDING: f32 = 8.0;

/// A value of the other side.
struct Target {
    /// The bits without a float's sign, and whether they occur with each sign.
    key: u32,
    signs: [bool; 2],
    /// What is stored is held only against what the other side stores.
    is_stored: bool,
    /// The first node that has it or is given it.
    node: usize,
    /// How close the trace comes, and how many of its values come that close.
    best: f32,
    holders: u32,
    /// How close the replay comes, and how many of those holders it changes.
    reached: f32,
    lost: u32,
}

/// An output, and what the other side puts out there.
struct Goal {
    node: usize,
    wanted: Value,
    slack: f32,
    /// The other side's node.
    partner: Option<usize>,
}

pub struct Fit<'a> {
    trace: &'a Trace,
    targets: Vec<Target>,
    /// The target that each node is a holder of.
    held: Vec<Option<usize>>,
    /// Whether each node is a store.
    stores: Vec<bool>,
    goals: Vec<Goal>,
    touched: Vec<usize>,
}

/// What a replay achieves.
#[derive(Clone, Copy, Debug)]
pub struct Gain {
    pub bits: f32,
    /// The other side's node for the first value that is new to this side.
    pub partner: Option<usize>,
    /// Whether all outputs agree now.
    pub reconciles: bool,
    /// Whether it mends an output that is no round number, and so hardly does that by chance.
    pub is_telling: bool,
}

impl<'a> Fit<'a> {
    pub fn new(trace: &'a Trace, other: &Trace) -> Self {
        let goals = trace.outputs.iter().filter_map(|(lane, own)| {
            let theirs = other.outputs.get(lane)?;
            let slack = 2.0 * other.slack_of(theirs).max(trace.slack_of(own));
            Some(Goal { node: own.node()?, wanted: theirs.value, slack, partner: theirs.node() })
        });
        let (held, touched) = (vec![None; trace.nodes.len()], Vec::new());
        let mut fit = Self {
            trace,
            targets: targets(other),
            held,
            stores: trace.nodes.iter().map(|it| it.site.stores()).collect(),
            goals: goals.collect(),
            touched,
        };
        let own = Vec::from_iter(values(trace).filter_map(|(node, is_result, bits)| {
            Some((is_result.then_some(node), fit.nearest(bits, is_result && fit.stores[node])?))
        }));
        for &(_, (target, closeness)) in &own {
            fit.targets[target].best = fit.targets[target].best.max(closeness);
        }
        for (node, (target, closeness)) in own {
            if closeness > fit.targets[target].best - 1.0 {
                fit.targets[target].holders += 1;
                node.into_iter().for_each(|node| fit.held[node] = Some(target));
            }
        }
        fit
    }

    /// What a replay with a change gains. A value that the change hands over proves nothing, but an
    /// operand may rightly go straight to an output.
    pub fn gain(&mut self, replay: &Replay, change: Change) -> Gain {
        let (handed, is_result) = match change {
            Change::Result(bits) => (Some(bits), true),
            Change::Operand(_, bits) => (Some(bits), false),
            _ => (None, false),
        };
        let is_earned = |bits: u32| handed.is_none_or(|handed| key(handed) != key(bits));
        let maker = handed.filter(|_| is_result).and_then(|bits| self.nearest(bits, false));
        let mut partner = maker.map(|(target, _)| self.targets[target].node);
        for &node in &replay.changed {
            if let Some(target) = self.held[node] {
                self.targets[target].lost += 1;
                self.touched.push(target);
            }
            let bits = Some(replay.bits(node)).filter(|&bits| is_earned(bits));
            if let Some((index, closeness)) =
                bits.and_then(|bits| self.nearest(bits, self.stores[node]))
            {
                let target = &mut self.targets[index];
                target.reached = target.reached.max(closeness);
                partner = partner.or((closeness > target.best + 1.5).then_some(target.node));
                self.touched.push(index);
            }
        }
        let mut bits = 0.0;
        for target in self.touched.drain(..) {
            let target = &mut self.targets[target];
            let kept = if target.lost < target.holders { target.best } else { 0.0 };
            if target.lost > 0 || target.reached > 0.0 {
                bits += kept.max(target.reached) - target.best;
            }
            (target.reached, target.lost) = (0.0, 0);
        }
        let (mut reconciles, mut is_telling) = (!self.goals.is_empty(), false);
        for goal in &self.goals {
            let (old, new) = (self.trace.nodes[goal.node].value.bits, replay.bits(goal.node));
            let [old, new] = [old, new].map(|bits| Value { bits, ..goal.wanted });
            reconciles &= agree(new, goal.wanted, goal.leeway());
            if old != new && (!is_result || is_earned(new.bits)) {
                let more = goal.closeness(new) - goal.closeness(old);
                partner = partner.or(goal.partner.filter(|_| more > 0.0));
                is_telling |= more > 0.0 && worth(key(goal.wanted.bits)) == VALUE_BITS;
                bits += more;
            }
        }
        Gain { bits, partner, reconciles, is_telling }
    }

    /// The target that some bits are close to, and how close.
    fn nearest(&self, bits: u32, is_stored: bool) -> Option<(usize, f32)> {
        let key = key(bits);
        let above = self.targets.partition_point(|it| (it.is_stored, it.key) < (is_stored, key));
        let around = above.saturating_sub(1)..self.targets.len().min(above + 1);
        let index = around
            .filter(|&it| self.targets[it].is_stored == is_stored)
            .min_by_key(|&it| self.targets[it].key.abs_diff(key))?;
        let target = &self.targets[index];
        let ulps = target.key.abs_diff(key);
        if ulps > 4096 || ulps > 0 && !is_float(bits) {
            return None;
        }
        let sign = if target.signs[usize::from(bits >= SIGN)] { 1.0 } else { OTHER_SIGN };
        let closeness = (VALUE_BITS - cost(ulps as f32 / ROUNDING)).min(worth(target.key));
        (closeness > 0.0).then_some((index, sign * closeness))
    }
}

impl Goal {
    fn leeway(&self) -> f32 {
        self.slack.max(ROUNDING * float(self.wanted).map_or(0.0, ulp))
    }

    fn closeness(&self, value: Value) -> f32 {
        let most = OUTPUT_BITS - VALUE_BITS + worth(key(self.wanted.bits));
        match float(value).zip(float(self.wanted)) {
            _ if agree(value, self.wanted, 0.0) => most + if is_nan(value) { 4.0 } else { 0.0 },
            Some((own, wanted)) if (own - wanted).is_finite() => {
                (OUTPUT_BITS - cost((own - wanted).abs() / self.leeway())).clamp(0.0, most)
            }
            _ => 0.0,
        }
    }
}

/// The bits that are lost by being some times further off than rounding explains.
fn cost(times: f32) -> f32 {
    if times <= 1.0 { 0.0 } else { 1.5 * times.log2() }
}

/// Whether some bits are more likely to be a float than a small integer.
fn is_float(bits: u32) -> bool {
    f32::from_bits(bits).is_normal()
}

fn key(bits: u32) -> u32 {
    if is_float(bits) { bits & !SIGN } else { bits }
}

/// The most that having a value in common can tell.
fn worth(key: u32) -> f32 {
    let number = f32::from_bits(key);
    match key.cast_signed().unsigned_abs() {
        _ if number == 1.0 || number == 0.0 => 0.0,
        _ if is_float(key) => (25 - key.trailing_zeros().min(23)).min(VALUE_BITS as u32) as f32,
        size @ ..0x40_0000 => size.ilog2().saturating_sub(1).min(8) as f32,
        _ => 0.0,
    }
}

/// Each value of a trace: the node that has it or is given it, whether as its result, and the bits.
fn values(trace: &Trace) -> impl Iterator<Item = (usize, bool, u32)> {
    trace.nodes.iter().enumerate().flat_map(|(index, node)| {
        let given = node.operands.iter().filter(|it| it.node().is_none()).map(|it| it.value);
        let given = given.chain(node.product()).map(move |value| (index, false, value.bits));
        given.chain([(index, true, node.value.bits)])
    })
}

fn targets(other: &Trace) -> Vec<Target> {
    let target = |(node, is_result, bits): (usize, bool, u32)| Target {
        is_stored: is_result && other.nodes[node].site.stores(),
        key: key(bits),
        signs: [bits < SIGN, bits >= SIGN],
        node,
        best: 0.0,
        holders: 0,
        reached: 0.0,
        lost: 0,
    };
    let mut targets = Vec::from_iter(values(other).map(target).filter(|it| worth(it.key) > 0.0));
    targets.sort_by_key(|it| (it.is_stored, it.key));
    targets.dedup_by(|later, first| {
        let is_same = (later.is_stored, later.key) == (first.is_stored, first.key);
        if is_same {
            first.signs = [0, 1].map(|sign| first.signs[sign] || later.signs[sign]);
        }
        is_same
    });
    targets
}
