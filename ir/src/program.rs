//! A program, as plain data.

use crate::{Op, Output};
use d3d11::Stage;
use smallvec::SmallVec;
use std::{collections::BTreeMap, ops::Index};

/// A node, by its place in the program. Operands come before what uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A loop, by its place in [`Program::loops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub u32);

/// The operands of a node.
pub type Operands = SmallVec<[Value; 4]>;

/// An operation on earlier values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// What it does.
    pub op: Op,
    /// To what.
    pub operands: Operands,
    /// Where the source first computes it.
    pub span: Span,
    /// Whether the source forbids fusing and reordering it.
    pub is_precise: bool,
}

/// A place in a shader's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Span {
    /// The shader does not say.
    #[default]
    Unknown,
    /// An instruction of bytecode, by its number.
    Instruction(u32),
    /// A line of source.
    Line {
        /// An index into [`Header::files`].
        file: u32,
        /// Counted from 1.
        line: u32,
    },
}

/// The nodes from `running` to `repeat`, which run once for each turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// Its [`Op::Running`], which its variables follow at once.
    pub running: Value,
    /// Its [`Op::Repeat`].
    pub repeat: Value,
    /// What one turn hands to the next.
    pub variables: Vec<Variable>,
}

/// A value that changes from turn to turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its [`Op::Variable`].
    pub value: Value,
    /// What it is in the next turn, if there is one.
    pub next: Value,
}

/// What a program declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Vertex, pixel or compute.
    pub stage: Stage,
    /// The size of a thread group; ones in other stages.
    pub threads: [u32; 3],
    /// The words of each shared memory.
    pub shared: Vec<u32>,
    /// Whether those start as zeros, as WGSL's do, and not undefined.
    pub clears_shared: bool,
    /// The files that spans name.
    pub files: Vec<String>,
    /// Whether arithmetic and reads that the source repeats stay apart, each in its place.
    pub keeps_repeats: bool,
    /// Whether each operation and each [copy](Op::Copy) of the source is a node of its own, so that a
    /// change to one node is a change to one place.
    pub is_verbatim: bool,
}

impl Header {
    /// That of a stage with no threads, shared memory or files.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            threads: [1; 3],
            shared: Vec::new(),
            clears_shared: false,
            files: Vec::new(),
            keeps_repeats: false,
            is_verbatim: false,
        }
    }
}

/// What one invocation of a shader computes. Every node can reach an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// What it declares.
    pub header: Header,
    /// In an order in which they can run.
    pub nodes: Vec<Node>,
    /// In the order in which they open.
    pub loops: Vec<Loop>,
    /// Each output that is written on some path, and the place that wrote it last.
    pub outputs: BTreeMap<Output, (Value, Span)>,
}

impl Value {
    /// Its place in [`Program::nodes`], or in any list that runs beside those.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<Value> for Program {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl Index<LoopId> for Program {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0 as usize]
    }
}

impl Program {
    /// Each node with its value, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, &Node)> + Clone {
        self.nodes.iter().enumerate().map(|(at, node)| (Value(at as u32), node))
    }

    /// The bits of a literal.
    pub fn literal(&self, value: Value) -> Option<u32> {
        match self[value].op {
            Op::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// What a value is computed from: its operands, and for a loop's variable its next value too.
    pub fn sources(&self, value: Value) -> impl Iterator<Item = Value> {
        let node = &self[value];
        let next = match node.op {
            Op::Variable(id, at) => Some(self[id].variables[at as usize].next),
            _ => None,
        };
        node.operands.iter().copied().chain(next)
    }

    /// For each node, whether any of `roots` depends on it. The roots count.
    pub fn slice(&self, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_reached[value.index()], true) {
                pending.extend(self.sources(value));
                // A variable's value also depends on how many turns came before.
                if let Op::Variable(id, _) | Op::Running(id) | Op::Repeat(id) = self[value].op {
                    pending.extend([self[id].running, self[id].repeat]);
                }
            }
        }
        is_reached
    }
}
