//! Works out what a trace's values would be if some of them were others. The flow stays as it was.

use shaders::dataflow::{Node, Operand, Trace};

/// The most operands that a replayed node sees.
pub const MAX_OPERANDS: usize = 8;

/// The operands of a node in a replay.
pub type Given = [u32; MAX_OPERANDS];

pub struct Replay<'a> {
    pub trace: &'a Trace,
    bits: Vec<u32>,
    /// The nodes whose bits are not the trace's, in order.
    pub changed: Vec<usize>,
}

impl<'a> Replay<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let bits = trace.nodes.iter().map(|node| node.value.bits).collect();
        Self { trace, bits, changed: Vec::new() }
    }

    pub fn bits(&self, node: usize) -> u32 {
        self.bits[node]
    }

    /// An operand of a node, as it now is.
    pub fn operand(&self, node: &Node, operand: &Operand) -> u32 {
        match operand.node().filter(|&it| self.is_changed(it)) {
            Some(parent) => node.modified(operand, self.bits[parent]),
            None => operand.value.bits,
        }
    }

    pub fn given(&self, node: &Node) -> Given {
        let mut given = Given::default();
        given.iter_mut().zip(&node.operands).for_each(|(bits, it)| *bits = self.operand(node, it));
        given
    }

    /// Whether any operand of a node has changed.
    pub fn disturbs(&self, node: &Node) -> bool {
        node.operands.iter().filter_map(Operand::node).any(|parent| self.is_changed(parent))
    }

    /// What a node is by its rule; without one, it stays as it was.
    pub fn result(&self, node: &Node) -> u32 {
        let rule = node.rule.filter(|_| self.disturbs(node));
        rule.map_or(node.value.bits, |rule| rule.apply(&self.given(node)))
    }

    /// Starts afresh, and gives some nodes in ascending order the bits that `make` says.
    pub fn run(
        &mut self,
        nodes: impl IntoIterator<Item = usize>,
        mut make: impl FnMut(&Self, usize, &Node) -> u32,
    ) {
        for node in self.changed.drain(..) {
            self.bits[node] = self.trace.nodes[node].value.bits;
        }
        for node in nodes {
            self.bits[node] = make(self, node, &self.trace.nodes[node]);
            if self.is_changed(node) {
                self.changed.push(node);
            }
        }
    }

    /// The trace with the values of the last run.
    pub fn to_trace(&self) -> Trace {
        let mut trace = self.trace.clone();
        for (index, (node, old)) in trace.nodes.iter_mut().zip(&self.trace.nodes).enumerate() {
            node.value.bits = self.bits[index];
            node.operands.iter_mut().for_each(|it| it.value.bits = self.operand(old, it));
        }
        for output in trace.outputs.values_mut() {
            output.value.bits = output.node().map_or(output.value.bits, |node| self.bits[node]);
        }
        trace
    }

    fn is_changed(&self, node: usize) -> bool {
        self.bits[node] != self.trace.nodes[node].value.bits
    }
}

/// Some nodes, in ascending order, and all that is computed from them.
pub fn reach(trace: &Trace, starts: &[usize]) -> Vec<usize> {
    let mut is_reached = vec![false; trace.nodes.len()];
    starts.iter().for_each(|&start| is_reached[start] = true);
    let later = starts[0]..trace.nodes.len();
    let reached = later.filter(|&node| {
        let mut parents = trace.nodes[node].operands.iter().filter_map(Operand::node);
        is_reached[node] |= parents.any(|parent| is_reached[parent]);
        is_reached[node]
    });
    reached.collect()
}
