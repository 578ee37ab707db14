//! What one invocation computed, scalar by scalar, in a form that is the same for every language.

mod bytecode;
mod recorder;
mod spirv;
mod value;

pub use bytecode::{Entry, Run};
pub use spirv::from_log;
pub use value::*;

use d3d11::Semantic;
use diff::Value;
use std::{collections::BTreeMap, sync::Arc};
use translator::{Family, Opcode};

/// The most values kept of one invocation.
pub const MAX_NODES: usize = 1 << 16;

/// A lane of an input or output.
pub type Lane = (Semantic, usize);

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order that they were computed.
    pub nodes: Vec<Node>,
    /// Empty for a pixel that was discarded.
    pub outputs: BTreeMap<Lane, Operand>,
    /// The nodes that steer the flow or are stored in memory.
    pub effects: Vec<usize>,
    /// The z and 1/w of a pixel.
    pub depth: Option<[f32; 2]>,
    /// A hash of each instruction of bytecode; empty for SPIR-V.
    pub code: Vec<u64>,
    pub is_discarded: bool,
    /// Whether the invocation ran on after the trace was full.
    pub is_cut: bool,
}

/// One scalar, and how it came about.
#[derive(Clone, Debug)]
pub struct Node {
    pub site: Arc<Site>,
    pub value: Value,
    pub operands: Vec<Operand>,
    /// How far rounding may have moved it from what another faithful shader computes.
    pub slack: f32,
    /// In bytecode: the count of steps before its own, which result of that it is, and the lane.
    pub spot: [usize; 3],
}

/// Where a value is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Input(Lane),
    /// An instruction of bytecode, by its number.
    Instruction(usize, Opcode),
    /// A SPIR-V operation, with its file and line.
    Operation(String, Option<(String, u32)>),
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Node(usize),
    Literal,
    /// A lane of a constant buffer, such as `cb0[2].x`.
    Named(String),
    Unknown,
}

impl Trace {
    fn push(&mut self, site: &Arc<Site>, value: Value, operands: Vec<Operand>) -> usize {
        self.nodes.push(Node { site: site.clone(), value, operands, slack: 0.0, spot: [0; 3] });
        self.nodes.len() - 1
    }

    fn push_input(&mut self, lane: Lane, value: Value) -> usize {
        self.push(&Arc::new(Site::Input(lane)), value, Vec::new())
    }

    pub fn slack_of(&self, operand: &Operand) -> f32 {
        operand.node().map_or(0.0, |node| self.nodes[node].slack)
    }

    /// The nodes that no other takes as an operand, such as what is stored.
    pub fn ends(&self) -> Vec<usize> {
        let mut is_end = Vec::from_iter(self.nodes.iter().map(|it| !it.operands.is_empty()));
        self.nodes.iter().flat_map(Node::parents).for_each(|parent| is_end[parent] = false);
        (0..self.nodes.len()).filter(|&node| is_end[node]).collect()
    }

    /// Every value that it computed or was given.
    pub fn values(&self) -> impl Iterator<Item = (Value, f32)> {
        self.nodes.iter().flat_map(|node| {
            let given = node.operands.iter().filter(|operand| operand.node().is_none());
            let given = given.map(|operand| (operand.value, 0.0));
            given.chain(node.product().map(|it| (it, node.slack))).chain([(node.value, node.slack)])
        })
    }
}

impl Node {
    pub fn parents(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().filter_map(Operand::node)
    }

    pub fn is_input(&self) -> bool {
        matches!(*self.site, Site::Input(_))
    }

    /// Whether it only hands on one of its operands.
    pub fn is_copy(&self) -> bool {
        self.operands.iter().any(|operand| operand.value.bits == self.value.bits)
    }

    /// The product within a `mad`, which is a value of its own in other languages.
    fn product(&self) -> Option<Value> {
        let (Site::Instruction(_, Opcode::Mad), [a, b, ..]) = (&*self.site, &self.operands[..])
        else {
            return None;
        };
        Some(Value { bits: (float(a.value)? * float(b.value)?).to_bits(), ..a.value })
    }

    pub fn received(&self) -> Vec<Value> {
        self.operands.iter().map(|operand| operand.value).collect()
    }
}

impl Operand {
    pub fn node(&self) -> Option<usize> {
        match self.origin {
            Origin::Node(node) => Some(node),
            _ => None,
        }
    }
}

impl Site {
    /// The same for all sites that a reader would take for one place.
    pub fn place(&self) -> Self {
        match self {
            Self::Operation(_, line @ Some(_)) => Self::Operation(String::new(), line.clone()),
            Self::Input((semantic, _)) => Self::Input((semantic.clone(), 0)),
            other => other.clone(),
        }
    }

    pub fn reads_texture(&self) -> bool {
        match self {
            Self::Input(_) => false,
            Self::Instruction(_, opcode) => opcode.family() == Family::Sample,
            Self::Operation(name, _) => name.starts_with("Image"),
        }
    }

    /// What is done there, such as `sqrt`, or the name of an input.
    pub fn operation(&self) -> String {
        match self {
            Self::Input(lane) => lane_name(lane),
            Self::Instruction(_, opcode) => opcode.to_string(),
            Self::Operation(name, _) => name.clone(),
        }
    }
}

pub fn lane_name((semantic, lane): &Lane) -> String {
    format!("{semantic}.{}", ["x", "y", "z", "w"][*lane])
}
