//! The program in the terms of a shading language. It is still scalar, as the IR is.

mod address;
mod angles;
mod cross;
mod excerpt;
mod idioms;
mod intrinsics;
mod matrices;
mod packs;
mod raise;
mod types;

pub use address::{Buffer, Place, accesses};
pub use excerpt::Excerpt;
pub use packs::{PackId, Packs};
pub use raise::raise;

use crate::tree::Scalar;
use d3d11::Register;
use ir::{Access, Atomic, Double, LoopId, Op, Output, Range, Sampling};
use smallvec::SmallVec;
use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
};

const MAX_FREE_PARTS: usize = 200;

/// A node, by its place. Nodes can run in the order of their places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

pub type Ids = SmallVec<[Id; 4]>;

/// What a node does. Brackets list the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// As in the IR, but that a state or a guard is no operand.
    Op(Op),
    Call(Intrinsic),
    /// One lane of a result that has several.
    Lane(Wide, u8),
    /// \[indices…\]
    Read(Place),
    /// \[indices…, word\]
    Write(Place),
    /// \[indices…, any word to compare with, word\]
    Atomic(Place, Atomic),
}

/// A function with one result, for which bytecode has no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Pow,
    Exp,
    Log,
    Tan,
    Lerp,
    Clamp,
    Step,
    Smoothstep,
    Sign,
    Fmod,
    /// HLSL's `%` of floats.
    Modulo,
    /// \[the lanes of a vector\]
    Length,
    /// \[the lanes of a vector, the index of one\]
    Element,
    IAbs,
    IDiv,
    IRem,
}

/// An operation whose lanes are computed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wide {
    Sample(Sampling),
    /// A load from a texture or a typed buffer.
    Texel(Access),
    /// \[mip\]
    Size(Register),
    Double(Double),
    Normalize,
    /// \[the lanes of one vector, then those of the other\], as for the next.
    Cross,
    Reflect,
    /// \[the matrix's indices…, the lanes of the vector\]
    Product(Product),
}

/// A product of a matrix in a buffer with a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    pub matrix: Place,
    /// Whether each lane is a dot product with one register. Otherwise the registers are summed.
    pub is_dots: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Ids,
    /// The state of the memory that it uses, if the shader writes that memory.
    pub state: Option<Id>,
    /// The condition under which an effect happens, or a loop is entered.
    pub guard: Option<Id>,
    /// `None` for a state of memory.
    pub scalar: Option<Scalar>,
    pub range: Range,
    pub instruction: Option<u32>,
    /// The innermost loop that it stands in.
    pub home: Option<LoopId>,
    /// The instruction that ends the arm of a branch that it stands in.
    pub arm_end: u32,
    /// Whether control flow made it, so that a selection stands for a branch.
    pub is_flow: bool,
    pub is_precise: bool,
}

pub struct Loop {
    pub running: Id,
    pub repeat: Id,
    /// Each variable, with its value in the next turn.
    pub variables: Vec<(Id, Id)>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    pub outputs: BTreeMap<Output, Id>,
}

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<Id> for Graph {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Kind {
    /// Which lane of a wide result it is.
    pub fn lane(self) -> u8 {
        if let Self::Lane(_, lane) = self { lane } else { 0 }
    }

    /// How an input is interpolated.
    pub fn point(self) -> Option<ir::Interpolation> {
        let Self::Op(Op::Input(ir::Input::Varying(_, interpolation))) = self else { return None };
        Some(interpolation)
    }
}

impl Node {
    fn new(kind: Kind, operands: &[Id]) -> Self {
        Self {
            kind,
            operands: operands.into(),
            state: None,
            guard: None,
            scalar: Some(Scalar::Uint),
            range: if let Kind::Op(Op::Literal(bits)) = kind {
                Range::exactly(bits)
            } else {
                Range::ANY
            },
            instruction: None,
            home: None,
            arm_end: u32::MAX,
            is_flow: false,
            is_precise: false,
        }
    }

    /// Whether it is spelt out at each use, and never gets a variable.
    pub fn is_free(&self) -> bool {
        match self.kind {
            Kind::Op(Op::Input(_)) => self.operands.is_empty(),
            Kind::Op(Op::Literal(_) | Op::Initial(_)) => true,
            Kind::Read(place) => place.buffer.is_constant(),
            _ => self.is_modifier(),
        }
    }

    pub fn is_modifier(&self) -> bool {
        matches!(self.kind, Kind::Op(Op::Neg | Op::Abs | Op::INeg | Op::Not))
    }

    pub fn reads_neighbours(&self) -> bool {
        match self.kind {
            Kind::Lane(Wide::Sample(sampling), _) => Op::Sample(sampling).reads_neighbours(),
            Kind::Op(op) => op.reads_neighbours(),
            _ => false,
        }
    }

    pub fn place(&self) -> Option<Place> {
        match self.kind {
            Kind::Read(place) | Kind::Write(place) | Kind::Atomic(place, _) => Some(place),
            _ => None,
        }
    }
}

impl Graph {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    pub fn literal(&self, id: Id) -> Option<u32> {
        match self[id].kind {
            Kind::Op(Op::Literal(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The operands of a node, if it is this operation.
    pub fn operands<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        (self[id].kind == Kind::Op(op)).then(|| self[id].operands[..].try_into().ok())?
    }

    /// A condition without its negation, and whether it had none.
    pub fn polarity(&self, condition: Id) -> (Id, bool) {
        self.operands(condition, Op::Not).map_or((condition, true), |[inner]| (inner, false))
    }

    /// A value without its signs and bars.
    pub fn unmodified(&self, mut id: Id) -> Id {
        while self[id].is_modifier() {
            id = self[id].operands[0];
        }
        id
    }

    /// The opposite of a condition. A free node has no place in the order, so it can be added late.
    pub fn negated(&mut self, condition: Id) -> Id {
        match self.polarity(condition) {
            (inner, false) => inner,
            _ => self.add_condition(Op::Not, &[condition]),
        }
    }

    pub fn truth(&mut self, holds: bool) -> Id {
        self.add_condition(Op::Literal(if holds { ir::TRUE } else { 0 }), &[])
    }

    fn add_condition(&mut self, op: Op, operands: &[Id]) -> Id {
        self.nodes.push(Node { scalar: Some(Scalar::Bool), ..Node::new(Kind::Op(op), operands) });
        Id(self.nodes.len() as u32 - 1)
    }

    /// What a loop's variable is in the next turn.
    pub fn next(&self, id: Id) -> Option<Id> {
        let Kind::Op(Op::Variable(of, nth)) = self[id].kind else { return None };
        Some(self.loops[of.0 as usize].variables[nth as usize].1)
    }

    /// All that a node depends on directly.
    pub fn sources(&self, id: Id) -> impl Iterator<Item = Id> {
        let node = &self[id];
        let of_loop = match node.kind {
            Kind::Op(Op::Variable(of, _) | Op::Exit(of)) => Some(&self.loops[of.0 as usize]),
            _ => None,
        };
        let ends = of_loop.into_iter().flat_map(|it| [it.running, it.repeat]);
        let others = node.state.into_iter().chain(node.guard).chain(self.next(id));
        node.operands.iter().copied().chain(others).chain(ends)
    }

    /// Whether finite inputs can bring a NaN to a test for equality.
    pub fn may_equate_nan(&self) -> bool {
        let tests = self.nodes.iter().filter(|it| it.kind == Kind::Op(Op::Equal));
        tests
            .flat_map(|it| &it.operands)
            .any(|&it| self[it].range.floats.worst == ir::Singularity::Nan)
    }

    /// An error if a free node, which is spelt out at each use, would be very long.
    pub fn check_size(&self) -> Result<(), ir::Error> {
        let mut sizes = Vec::<usize>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parts = node.operands.iter().filter(|_| node.is_free()).map(|it| sizes[it.index()]);
            match 1 + parts.sum::<usize>() {
                size @ ..=MAX_FREE_PARTS => sizes.push(size),
                _ => {
                    return Err(ir::Error::TooLarge {
                        what: "signs and indices on one value",
                        limit: MAX_FREE_PARTS,
                    });
                }
            }
        }
        Ok(())
    }

    /// The nodes that can reach an output, in order. An idiom leaves its parts behind.
    pub fn live(&self) -> Vec<Id> {
        let mut is_live = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(self.outputs.values().copied());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_live[id.index()], true) {
                pending.extend(self.sources(id));
                if let Kind::Op(Op::Running(of)) = self[id].kind {
                    pending.extend(self.loops[of.0 as usize].variables.iter().map(|it| it.0));
                }
            }
        }
        self.ids().filter(|id| is_live[id.index()]).collect()
    }

    /// For each node, whether it is among `seeds` or follows one. `follows` says whether a node
    /// takes after its sources.
    pub fn spread(
        &self,
        seeds: impl Fn(&Node) -> bool,
        follows: impl Fn(&Node, Id) -> bool,
    ) -> Vec<bool> {
        let mut users = vec![Ids::new(); self.nodes.len()];
        for id in self.ids() {
            let sources = self.sources(id).filter(|&source| follows(&self[id], source));
            sources.for_each(|source| users[source.index()].push(id));
        }
        let mut is_reached = vec![false; self.nodes.len()];
        let mut pending = Vec::from_iter(self.ids().filter(|&id| seeds(&self[id])));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id.index()], true) {
                pending.extend(&users[id.index()]);
            }
        }
        is_reached
    }
}
