//! What the other side has of each value of a trace.

use crate::explain::edits::edits;
use diff::Value;
use rustc_hash::{FxHashMap, FxHashSet};
use shaders::dataflow::{Node, Site, Trace, float, is_common, is_finite};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The same value, and by no accident.
    Shared,
    /// Its value proves nothing, being common or a mere copy.
    Doubtful,
    /// Its negation, complement or reciprocal, as another form of the same formula would have.
    Related,
    Unshared,
}

/// If one side is edited from the other, a value is shared only where the same instruction makes
/// it of the same operands.
pub fn standings(trace: &Trace, other: &Trace) -> Vec<Standing> {
    let is_edited = edits([&trace.code, &other.code]).is_some();
    let known = Known::of(other);
    let stays_finite = other.nodes.iter().all(|node| is_finite(node.value));
    let key = |trace: &Trace, node: &Node| match *node.site {
        Site::Instruction(number, _) if is_edited => (fingerprint(node), trace.code[number]),
        _ => (fingerprint(node), 0),
    };
    let mut twins: FxHashMap<_, i32> = FxHashMap::default();
    other.nodes.iter().for_each(|node| *twins.entry(key(other, node)).or_default() += 1);
    let standing = |node: &Node| {
        let twins = twins.entry(key(trace, node)).or_default();
        *twins -= 1;
        let is_telling = !is_common(node.value)
            || node.operands.iter().any(|it| it.node().is_some() && !is_common(it.value))
            || node.parents().next().is_none();
        match known.has(node.value, node.slack) {
            _ if *twins >= 0 && is_telling => Standing::Shared,
            _ if !is_finite(node.value) && stays_finite => Standing::Unshared,
            _ if is_common(node.value) => Standing::Doubtful,
            true if node.is_copy() || is_edited => Standing::Doubtful,
            true => Standing::Shared,
            false if relatives(node).any(|(value, slack)| known.has(value, slack)) => {
                Standing::Related
            }
            false => Standing::Unshared,
        }
    };
    trace.nodes.iter().map(standing).collect()
}

/// What a value is easily exchanged for, with the slack of each.
pub fn relatives(node: &Node) -> impl Iterator<Item = (Value, f32)> {
    let slack = node.slack;
    let forms = float(node.value).into_iter().flat_map(move |x| {
        let rounding = f32::EPSILON * x.abs().max(1.0);
        [
            (-x, slack),
            (1.0 - x, slack + rounding),
            (x.recip(), (slack / x.abs() + f32::EPSILON) / x.abs()),
        ]
    });
    forms.map(|(form, slack)| (Value { bits: form.to_bits(), ..node.value }, slack))
}

/// The same for two nodes that make the same value of the same operands, whatever their signs.
fn fingerprint(node: &Node) -> (u32, u64) {
    let scramble =
        |bits: u32| (u64::from(bits) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    let operands = node.operands.iter().map(|operand| scramble(operand.value.bits << 1));
    (node.value.bits, operands.fold(0, u64::wrapping_add))
}

/// The values of a trace, to look up.
pub struct Known {
    bits: FxHashSet<u32>,
    /// Floats and their slack, in ascending order.
    floats: Vec<(f32, f32)>,
}

impl Known {
    pub fn of(trace: &Trace) -> Self {
        let floats = trace.values().filter_map(|(value, slack)| Some((float(value)?, slack)));
        let mut floats: Vec<_> = floats.filter(|(value, _)| value.is_finite()).collect();
        floats.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
        floats.dedup_by_key(|(value, _)| *value);
        Self { bits: trace.values().map(|(value, _)| value.bits).collect(), floats }
    }

    pub fn has(&self, value: Value, slack: f32) -> bool {
        let is_near = |number: f32| {
            let at = self.floats.partition_point(|&(known, _)| known < number);
            let mut around = self.floats.iter().skip(at.saturating_sub(3)).take(6);
            around.any(|&(known, own)| (known - number).abs() <= slack + own)
        };
        self.bits.contains(&value.bits) || float(value).is_some_and(is_near)
    }
}
