//! Links what a thread loads to what it stored.

use rustc_hash::FxHashMap;
use shaders::dataflow::{Operand, Origin, Rule, Trace, is_common};
use translator::Opcode;

/// A load of a value that was stored becomes a copy of it. Any other comes after the last store,
/// since other threads will have stored the like, with the same fault.
pub fn link_loads(trace: &mut Trace) {
    let (mut by_value, mut by_lane, mut last) = (FxHashMap::default(), [None; 4], None);
    for index in 0..trace.nodes.len() {
        let node = &trace.nodes[index];
        let lane = usize::from(node.spot.channel) % 4;
        if node.site.stores() {
            by_value.insert(node.value.bits, index);
            (by_lane[lane], last) = (Some(index), Some(index));
        }
        let same = by_value.get(&node.value.bits).copied().filter(|_| !is_common(node.value));
        let Some(store) = same.or(by_lane[lane]).or(last).filter(|_| node.site.loads()) else {
            continue;
        };
        let stored = Operand::new(trace.nodes[store].value, Origin::Node(store));
        let node = &mut trace.nodes[index];
        if node.rule.is_none() {
            node.operands.insert(0, stored);
            node.rule = same.and(Rule::of(Opcode::Mov));
        }
    }
}
