//! The simple facts about values that a goal comes down to, and how far a run is from each.

use super::side::Kind;
use d3d11::{Register, Scalar};
use ir::{Layout, Memory, Node, Op, Program, Query, Value, eval::World, flushed};

/// A relation between two terms of one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relation {
    pub terms: [Term; 2],
    pub test: Test,
    /// How the terms are read.
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Node(Value),
    Number(f64),
    /// A size of a view at the mip that a node names, in units of so many.
    Size {
        view: Register,
        query: Query,
        mip: Option<Value>,
        unit: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Less,
    LessEqual,
    Equal,
    Unequal,
    /// The first is not lost when the second is added to it.
    Outweighs,
    /// The first is a NaN.
    IsNan,
}

/// How much larger the other operand of a sum may be.
pub const OUTWEIGHED: f64 = 256.0;

/// Gives the values of one lane.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub word: &'a dyn Fn(Value) -> u32,
    pub world: &'a dyn World,
    pub lane: usize,
}

pub fn number(bits: u32, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => flushed(bits).into(),
        Scalar::Int => bits.cast_signed().into(),
        Scalar::Uint => bits.into(),
    }
}

pub fn bits(number: f64, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Float => (number as f32).to_bits(),
        _ => number.round() as i64 as u32,
    }
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::Node(value)
    }
}

impl From<f64> for Term {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl Relation {
    pub fn new(scalar: Scalar, a: impl Into<Term>, test: Test, b: impl Into<Term>) -> Self {
        Self { terms: [a.into(), b.into()], test, scalar }
    }

    pub fn floats(a: impl Into<Term>, test: Test, b: impl Into<Term>) -> Self {
        Self::new(Scalar::Float, a, test, b)
    }

    /// That a word has some bit set, or none.
    pub fn truth(value: Value, holds: bool) -> Self {
        Self::new(Scalar::Uint, value, if holds { Test::Unequal } else { Test::Equal }, 0.0)
    }

    /// That a comparison has an outcome, if the node is one.
    pub fn outcome(node: &Node, holds: bool) -> Option<Self> {
        let [a, b] = node.operands[..] else { return None };
        let scalar = node.op.reads(0, 2)?;
        Some(match (node.op, holds) {
            (Op::Equal, false) if a == b => Self::floats(a, Test::IsNan, b),
            (Op::Less | Op::ILess | Op::ULess, true) => Self::new(scalar, a, Test::Less, b),
            (Op::Less | Op::ILess | Op::ULess, false) => Self::new(scalar, b, Test::LessEqual, a),
            (Op::LessEqual, true) => Self::floats(a, Test::LessEqual, b),
            (Op::LessEqual, false) => Self::floats(b, Test::Less, a),
            (Op::Equal | Op::IEqual, true) => Self::new(scalar, a, Test::Equal, b),
            (Op::Equal | Op::IEqual, false) => Self::new(scalar, a, Test::Unequal, b),
            _ => return None,
        })
    }

    /// That the operands of a comparison are equal, if the node is one.
    pub fn tie(node: &Node) -> Option<Self> {
        Some(Self { test: Test::Equal, ..Self::outcome(node, true)? })
    }

    /// That a minimum or a maximum takes the operand at a position, if the node is one.
    pub fn arm(node: &Node, at: usize) -> Option<Self> {
        let is_least = matches!(node.op, Op::Min | Op::IMin | Op::UMin);
        if !is_least && !matches!(node.op, Op::Max | Op::IMax | Op::UMax) {
            return None;
        }
        let lower = if is_least { at } else { 1 - at };
        Some(Self::new(
            node.op.reads(0, 2)?,
            node.operands[lower],
            Test::Less,
            node.operands[1 - lower],
        ))
    }

    /// That the address of an access lies in its memory.
    pub fn inside(program: &Program, node: &Node) -> Vec<Self> {
        let below = |value, view, query, mip, unit| {
            Self::new(Scalar::Uint, value, Test::Less, Term::Size { view, query, mip, unit })
        };
        let (access, address) = match node.op {
            Op::Load(access) | Op::Store(access) | Op::Atomic(access, _) => {
                (access, node.address())
            }
            Op::Constant(view) if program.literal(node.operands[0]).is_none() => {
                return vec![below(node.operands[0], view, Query::Words, None, 4)];
            }
            _ => return Vec::new(),
        };
        match (access.memory, access.layout) {
            (Memory::Shared(at), Layout::Words { stride }) => {
                let elements = program.header.shared[at as usize] / stride.max(1);
                vec![Self::new(Scalar::Uint, address[0], Test::Less, f64::from(elements))]
            }
            (Memory::View(view), Layout::Words { stride }) => {
                vec![below(address[0], view, Query::Words, None, stride)]
            }
            (Memory::View(view), Layout::Typed) => {
                vec![below(address[0], view, Query::Elements, None, 1)]
            }
            (Memory::View(view), Layout::Texels(shape)) => {
                use d3d11::Shape::{D2Multisampled, D2MultisampledArray};
                let has_samples = matches!(shape, D2Multisampled | D2MultisampledArray);
                let has_last = has_samples || view.class == d3d11::RegisterClass::Resource;
                let (axes, last) = address.split_at(address.len() - usize::from(has_last));
                let query = if has_samples { Query::Samples } else { Query::Mips };
                let mip = last.first().copied().filter(|_| !has_samples);
                let axes =
                    (0..).zip(axes).map(|(axis, &it)| below(it, view, Query::Size(axis), mip, 1));
                last.iter().map(|&it| below(it, view, query, None, 1)).chain(axes).collect()
            }
            _ => Vec::new(),
        }
    }

    /// That two words differ.
    pub fn apart(kind: Kind, a: Value, b: Value) -> Self {
        let scalar = if kind == Kind::Float { Scalar::Float } else { Scalar::Uint };
        Self::new(scalar, a, Test::Unequal, b)
    }

    pub fn values(&self, reading: Reading) -> [f64; 2] {
        self.terms.map(|term| match term {
            Term::Node(value) => number((reading.word)(value), self.scalar),
            Term::Number(number) => number,
            Term::Size { view, query, mip, unit } => {
                let size =
                    reading.world.query(reading.lane, view, query, mip.map_or(0, reading.word));
                (size / unit.max(1)).into()
            }
        })
    }

    pub fn holds(&self, reading: Reading) -> bool {
        let [a, b] = self.values(reading);
        match self.test {
            Test::Less => a < b,
            Test::LessEqual => a <= b,
            Test::Equal => a == b,
            // Bits that are no float are told apart as they stand.
            Test::Unequal => a != b || (a == 0.0 && self.differs_in_low_bits(reading)),
            Test::Outweighs => a.abs() * OUTWEIGHED >= b.abs(),
            Test::IsNan => a.is_nan(),
        }
    }

    fn differs_in_low_bits(&self, reading: Reading) -> bool {
        matches!(self.terms, [Term::Node(a), Term::Node(b)] if (reading.word)(a) << 1 != (reading.word)(b) << 1)
    }

    /// What has to be brought down to zero, or past it.
    pub fn residual(&self, reading: Reading) -> f64 {
        let [a, b] = self.values(reading);
        if self.test == Test::Outweighs { (b / a / OUTWEIGHED).abs().ln() } else { a - b }
    }

    /// Whether it tests for a NaN or an infinity.
    pub fn is_about_nan(&self, program: &Program) -> bool {
        let is_infinity =
            |it| program.literal(it).is_some_and(|it| f32::from_bits(it).is_infinite());
        self.test == Test::IsNan || self.nodes().any(is_infinity)
    }

    /// Whether it cannot hold together with another, as the two outcomes of a comparison cannot.
    pub fn contradicts(&self, other: &Self) -> bool {
        match (self.test, other.test) {
            (Test::Equal, Test::Unequal) | (Test::Unequal, Test::Equal) => {
                self.terms == other.terms
            }
            (Test::Less, Test::Less | Test::LessEqual) | (Test::LessEqual, Test::Less) => {
                self.terms == [other.terms[1], other.terms[0]]
            }
            _ => false,
        }
    }

    /// The same, between the values that its own stand for.
    pub fn map(mut self, mut to: impl FnMut(Value) -> Option<Value>) -> Option<Self> {
        for term in &mut self.terms {
            if let Term::Node(value) | Term::Size { mip: Some(value), .. } = term {
                *value = to(*value)?;
            }
        }
        Some(self)
    }

    /// The nodes that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Value> {
        self.terms.into_iter().filter_map(|term| match term {
            Term::Node(value) | Term::Size { mip: Some(value), .. } => Some(value),
            _ => None,
        })
    }

    /// Those that it compares.
    pub fn nodes(&self) -> impl Iterator<Item = Value> {
        self.terms.into_iter().filter_map(|term| match term {
            Term::Node(value) => Some(value),
            _ => None,
        })
    }
}
