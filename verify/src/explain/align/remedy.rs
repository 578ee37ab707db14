//! Puts the change that makes the outputs agree into words.

use super::change::{Change, Operands};
use super::{Nodes, experiments::Finding, replay::MAX_OPERANDS};
use rustc_hash::FxHashSet;
use shaders::dataflow::{Node, Operand, Origin, Site, Trace, lane_name};
use translator::Mask;

/// The bits by which a change may trail the best and be its rival, and the most pieces of code that
/// may have one. There are many ways to the same zero, and few to the same arbitrary number.
const TIE: f32 = 3.0;
const RIVALS: usize = 3;

const PLACES: [&str; MAX_OPERANDS] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];

/// The simplest change to one of two nodes that makes the outputs agree, unless that may be chance.
pub fn remedy(traces: [&Trace; 2], findings: &[Vec<Finding>; 2], nodes: Nodes) -> Option<String> {
    let of_side = |side: usize| {
        let (trace, best) = (traces[side], findings[side].first()?.score);
        let tied = findings[side].iter().take_while(|it| it.score >= best - TIE);
        let rivals = FxHashSet::from_iter(tied.clone().map(|it| trace.nodes[it.node].spot.code));
        let Finding { node, change, lane, gain, .. } =
            *tied.clone().find(|it| Some(it.node) == nodes[side])?;
        (gain.reconciles && gain.is_telling && rivals.len() <= RIVALS).then_some(())?;
        let words = describe(change, &trace.nodes[node], [trace, traces[1 - side]])?;
        let lane = lane.filter(|&it| it < 4).map(|it| format!(", in lane {}", Mask(1 << it)));
        let lane = lane.unwrap_or_default();
        Some((change.cost(), format!("the {} {words}{lane}", ["original", "port"][side])))
    };
    Some([1, 0].into_iter().filter_map(of_side).min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

/// What a side would do otherwise, such as `negated its second operand`. It holds for any inputs,
/// so it quotes no value but a literal.
fn describe(change: Change, node: &Node, [own, other]: [&Trace; 2]) -> Option<String> {
    let operand = |at: usize| {
        let named = node.operands.get(at).and_then(|it| name(it, own));
        named.unwrap_or_else(|| format!("the {} operand", PLACES[at]))
    };
    let operands = |those: Operands| match (those.count, node.rule) {
        (1, _) => operand(those.first),
        (_, None) => "the coordinates".into(),
        _ => format!("the {} vector", if those.first == 0 { "first" } else { "second" }),
    };
    // Where a value is negative, only the other side tells a missing `abs` from a wrong sign.
    let lacks_absolute = |those: Operands| {
        let mut theirs = other.nodes.iter().flat_map(|node| &node.operands);
        let own = node.operands[those.first].value.number();
        own < 0.0 && theirs.any(|it| it.is_absolute && (it.value.number() / own + 1.0).abs() < 1e-4)
    };
    Some(match change {
        Change::Negate(those) if lacks_absolute(those) => {
            return describe(Change::Absolute(those), node, [own, other]);
        }
        Change::Negate(those) => format!("negated {}", operands(those)),
        Change::Absolute(those) => format!("took the absolute value of {}", operands(those)),
        Change::Signed(those) => format!("kept the sign of {}", operands(those)),
        Change::Saturate if node.rule.is_some_and(|rule| rule.saturates) => {
            "did not clamp the result between 0 and 1".into()
        }
        Change::Saturate => "clamped the result between 0 and 1".into(),
        Change::Skip(at) => {
            format!("left this `{}` out, and went on with {}", node.operation(), operand(at))
        }
        Change::Swap(a, b) => format!("swapped {} and {}", operand(a), operand(b)),
        Change::Operation(rule) if Some(rule.opcode) == node.opcode() => {
            format!("took the other result of `{}`", rule.opcode)
        }
        Change::Operation(rule) => format!("had `{}` for `{}`", rule.opcode, node.operation()),
        Change::Omit(at) => format!("left out {}", operand(at)),
        Change::Lanes(at, lanes) => {
            let [a, b] = lanes.map(|lane| Mask(1 << lane));
            format!("swapped lanes {a} and {b} of the {} operand", PLACES[at])
        }
        Change::Tie => "let a tie go the other way".into(),
        Change::Channel(channel) => format!("read channel {} of the texture", Mask(1 << channel)),
        Change::Beside(at, other) => {
            let beside = &own.nodes[*node.operands.get(at)?.beside.get(other)?];
            let new =
                input_name(beside).unwrap_or_else(|| "another lane of the same vector".into());
            format!("had {new} for {}", operand(at))
        }
        Change::Operand(at, bits) => {
            let named = [own, other].into_iter().find_map(|trace| {
                let operands = trace.nodes.iter().flat_map(|node| &node.operands);
                operands.filter(|it| it.value.bits == bits).find_map(|it| name(it, trace))
            });
            format!("had {} for {}", named.unwrap_or_else(|| "another value".into()), operand(at))
        }
        Change::Input(_) | Change::Direct3d(_) | Change::Result(_) => return None,
    })
}

fn name(operand: &Operand, trace: &Trace) -> Option<String> {
    match &operand.origin {
        Origin::Literal => Some(operand.value.decimal()),
        Origin::Named(name) => Some(format!("`{name}`")),
        &Origin::Node(node) => input_name(&trace.nodes[node]),
        Origin::Unknown => None,
    }
}

fn input_name(node: &Node) -> Option<String> {
    let Site::Input(lane) = &*node.site else { return None };
    Some(format!("`{}`", lane_name(lane)))
}
