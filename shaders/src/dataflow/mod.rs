//! What one invocation computed, scalar by scalar, in a form that is the same for every language.
//!
//! A [`Recorder`] makes it of the interpreter's steps, and [`retrace`] of a SPIR-V module and what
//! the device read for it. Arithmetic is spelt in Direct3D's opcodes, so it can be done again with
//! other operands.

mod node;
mod recorder;
mod spirv;
mod value;
mod wiring;

pub use node::{Node, Operand, Origin, Rule, Site, Spot};
pub use recorder::Recorder;
pub(crate) use spirv::Division;
pub use spirv::{Readings, retrace};
pub use value::*;
pub use wiring::Wiring;

use d3d11::Semantic;
use diff::Value;
use std::{collections::BTreeMap, sync::Arc};

/// The most values kept of one invocation.
const MAX_NODES: usize = 1 << 16;

/// A lane of an input or output.
pub type Lane = (Semantic, usize);

/// The values of one invocation.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order that they were computed.
    pub nodes: Vec<Node>,
    /// Empty for a pixel that was discarded.
    pub outputs: BTreeMap<Lane, Operand>,
    /// The nodes that steer the flow or are stored in memory, in order.
    pub effects: Vec<usize>,
    /// The z and 1/w of a pixel.
    pub depth: Option<[f32; 2]>,
    /// A hash of each instruction of bytecode; empty for SPIR-V.
    pub code: Vec<u64>,
    /// Whether the pixel was discarded.
    pub is_discarded: bool,
    /// Whether the invocation ran on after the trace ends.
    pub is_cut: bool,
    /// An output to which the device gave another value than the nodes do, and that value.
    pub stray: Option<(Lane, Value)>,
}

impl Trace {
    /// Adds a node, and returns an operand that reads it.
    fn push(&mut self, node: Node) -> Operand {
        let operand = Operand::new(node.value, Origin::Node(self.nodes.len()));
        self.nodes.push(node);
        operand
    }

    fn push_input(&mut self, lane: Lane, value: Value) -> Operand {
        let spot = Spot { lane: lane.1 as u8, ..Spot::default() };
        self.push(Node::new(&Arc::new(Site::Input(lane)), spot, value, Vec::new()))
    }

    /// The slack of the node that an operand reads.
    pub fn slack_of(&self, operand: &Operand) -> f32 {
        operand.node().map_or(0.0, |node| self.nodes[node].slack)
    }

    /// The nodes that no other takes as an operand, such as what is stored.
    pub fn ends(&self) -> Vec<usize> {
        let mut is_end = Vec::from_iter(self.nodes.iter().map(|it| !it.operands.is_empty()));
        let operands = self.nodes.iter().flat_map(|node| &node.operands);
        operands.filter_map(Operand::node).for_each(|parent| is_end[parent] = false);
        (0..self.nodes.len()).filter(|&node| is_end[node]).collect()
    }

    /// Every value that it computed or was given, with its slack.
    pub fn values(&self) -> impl Iterator<Item = (Value, f32)> {
        self.nodes.iter().flat_map(|node| {
            let given = node.operands.iter().filter(|operand| operand.node().is_none());
            let given = given.map(|operand| (operand.value, 0.0));
            given.chain(node.product().map(|it| (it, node.slack))).chain([(node.value, node.slack)])
        })
    }
}

/// Such as `TEXCOORD1.y`.
pub fn lane_name((semantic, lane): &Lane) -> String {
    format!("{semantic}.{}", translator::Mask(1 << lane))
}
