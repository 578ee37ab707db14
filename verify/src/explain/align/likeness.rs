//! How likely two nodes are to be the same step, gone different ways.

use super::standing::relatives;
use diff::Value;
use shaders::dataflow::{Node, Origin, agree, gap, is_common};

/// The gap up to which two values may be versions of each other.
const NEAR: f32 = 3e-2;

/// About 0 for strangers and up to 8 for the same step; `None` if they do not differ.
pub fn likeness(a: &Node, b: &Node) -> Option<f32> {
    if agree(a.value, b.value, 0.0) {
        return None;
    }
    let is_same_kind = match a.opcode().zip(b.opcode()) {
        Some((own, theirs)) => own == theirs,
        None => {
            a.site.operation() == b.site.operation()
                || a.site.reads_texture() && b.site.reads_texture()
        }
    };
    let is_related = || relatives(a).any(|(form, slack)| agree(form, b.value, slack + b.slack));
    let closeness = match gap(a.value, b.value) {
        _ if is_common(a.value) && is_common(b.value) => 0.0,
        _ if !is_same_kind && is_related() => -2.0,
        ..1e-3 => 2.0,
        ..NEAR => 1.0,
        _ => 0.0,
    };
    if a.is_input() || b.is_input() {
        let base = if is_same_kind { 4.0 } else { 1.0 };
        return (is_same_kind || closeness > 0.0).then_some(base + closeness);
    }
    let worth = |([own, _], gap, are_literals): ([Value; 2], f32, bool)| match gap {
        _ if is_common(own) => 0.6,
        _ if gap < 1e-5 || are_literals => 1.0,
        _ => 0.4,
    };
    let shared: f32 = paired_operands(a, b).map(worth).sum();
    let shared = 2.0 * shared / (a.operands.len() + b.operands.len()).max(1) as f32;
    let slip = if near_literals(a, b).is_some() { 2.0 } else { 0.0 };
    Some(3.0 * shared + closeness + slip + if is_same_kind { 0.5 } else { 0.0 })
}

/// Whether two nodes read one channel of a texture at the same place, and get other values.
pub fn read_otherwise(a: &Node, b: &Node) -> bool {
    let mut coordinates = a.operands.iter().zip(&b.operands).take(2);
    a.rule.or(b.rule).is_none()
        && a.spot.channel == b.spot.channel
        && !agree(a.value, b.value, 0.0)
        && coordinates.all(|(own, theirs)| agree(own.value, theirs.value, 1e-6))
        && a.site.reads_texture()
        && b.site.reads_texture()
}

/// A literal of each node that nearly match.
pub fn near_literals(a: &Node, b: &Node) -> Option<[Value; 2]> {
    paired_operands(a, b).find(|&(_, gap, are_literals)| are_literals && gap > 1e-6).map(|it| it.0)
}

/// The operands that are near each other, their gap, and whether both are literals.
fn paired_operands(a: &Node, b: &Node) -> impl Iterator<Item = ([Value; 2], f32, bool)> {
    let mut unpaired: Vec<_> = b.operands.iter().collect();
    a.operands.iter().filter_map(move |own| {
        let gaps = unpaired.iter().map(|theirs| gap(own.value, theirs.value)).enumerate();
        let (at, gap) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 < NEAR)?;
        let pair = [own, unpaired.swap_remove(at)];
        Some((pair.map(|it| it.value), gap, pair.iter().all(|it| it.origin == Origin::Literal)))
    })
}
