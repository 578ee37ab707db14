//! What values a node can have.

mod floats;
mod guarded;
mod integers;
mod relations;

pub use floats::{Floats, Singularity};
pub use integers::Integers;

use crate::{Input, Level, Memory, Node, Op, Program, Query, TRUE, Value, flushed};
use relations::Relations;
use smallvec::SmallVec;

/// The longest side of a texture or viewport, and the most groups along an axis.
const LONGEST: u32 = 1 << 16;

/// The values that a word can have, read either way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// As a float, once flushed.
    pub floats: Floats,
    /// As an integer.
    pub integers: Integers,
}

impl Range {
    /// That of an input.
    pub const ANY: Self = Self { floats: Floats::ANY, integers: Integers::ANY };

    /// That of a word which was computed in an unknown way, so that it may be NaN for any input.
    pub const UNKNOWN: Self = Self { floats: Floats::UNKNOWN, integers: Integers::ANY };

    /// One word.
    pub fn exactly(bits: u32) -> Self {
        Self { floats: Floats::exactly(flushed(bits)), integers: Integers::exactly(bits) }
    }

    /// The one word that it holds, if there is only one.
    pub fn word(&self) -> Option<u32> {
        let [low, high] = self.integers.unsigned;
        (low == high).then_some(low)
    }

    /// What is in either.
    pub fn or(&self, other: &Self) -> Self {
        Self { floats: self.floats.or(other.floats), integers: self.integers.or(other.integers) }
    }

    /// That of a node of a program, where it is defined. `range` gives that of any node below it.
    pub fn of(node: &Node, program: &Program, range: impl Fn(Value) -> Self) -> Self {
        let (op, header) = (node.op, &program.header);
        let operands = SmallVec::<[_; 4]>::from_iter(node.operands.iter().map(|&it| range(it)));
        let same = |a: usize, b: usize| node.operands[a] == node.operands[b];
        if operands.iter().all(|it| it.word().is_some())
            && let Some(bits) = op.apply(operands.len(), |at| operands[at].integers.unsigned[0])
        {
            return Self::exactly(bits);
        }
        let floats = SmallVec::<[_; 4]>::from_iter(operands.iter().map(|it| it.floats));
        let integers = SmallVec::<[_; 4]>::from_iter(operands.iter().map(|it| it.integers));
        let up_to = |most: u32| Self::from(Integers::unsigned(0, most));
        match op {
            Op::Select => match operands[0].word() {
                Some(condition) => operands[if condition != 0 { 1 } else { 2 }],
                None => {
                    let [yes, no] =
                        [true, false].map(|holds| guarded::arm(node, holds, program, &range));
                    yes.or(&no)
                }
            },
            Op::Pick => operands[1..].iter().fold(operands[1], |all, it| all.or(it)),
            Op::Defined(_) | Op::Exit(_) => operands[1],
            Op::Index(bounds) => up_to(bounds.length.saturating_sub(1)),
            Op::Input(Input::Position(0 | 1) | Input::SamplePosition(_)) => {
                Floats::between(0.0, LONGEST as f32).into()
            }
            Op::Input(Input::LocalId(axis)) => {
                up_to(header.threads[axis as usize % 3].saturating_sub(1))
            }
            Op::Input(Input::LocalIndex) => {
                up_to(header.threads.into_iter().fold(1, u32::saturating_mul).saturating_sub(1))
            }
            Op::Input(Input::ThreadId(axis)) => {
                up_to(header.threads[axis as usize % 3].saturating_mul(LONGEST))
            }
            Op::Input(Input::GroupId(_) | Input::GroupCount(_)) => up_to(LONGEST - 1),
            Op::Query(_, Query::Size(_)) => up_to(LONGEST),
            Op::Input(Input::SampleIndex) => up_to(31),
            Op::Input(Input::SampleCount) | Op::Query(_, Query::Mips | Query::Samples) => up_to(32),
            _ if op.is_test() => {
                let holds = match op {
                    Op::Less | Op::LessEqual | Op::Equal => {
                        Floats::decide(op, floats[0], floats[1], same(0, 1))
                    }
                    Op::ILess | Op::ULess | Op::IEqual => {
                        Integers::decide(op, integers[0], integers[1], same(0, 1))
                    }
                    _ => None,
                };
                holds.map_or(Integers::signed(-1, 0).into(), |it| {
                    Self::exactly(if it { TRUE } else { 0 })
                })
            }
            _ if op.gives_float() => {
                let own = Floats::of(op, &floats, &integers, same);
                let bounds = Relations { program, range }.bounds(node);
                bounds.map_or(own, |bounds| own.narrowed(bounds)).into()
            }
            Op::Variable(..) | Op::Undefined | Op::Double(..) => Self::UNKNOWN,
            // What was stored may be anything, and no state tells what that was.
            Op::Store(_) | Op::Atomic(..) | Op::Fence(..) | Op::Initial(Memory::Shared(_)) => {
                Self::UNKNOWN
            }
            Op::Load(_) | Op::Previous | Op::Channel(_) if floats[0].is_singular() => Self::UNKNOWN,
            // Any other sample is a blend of texels, even at a coordinate that is NaN.
            Op::Sample(sampling) if sampling.level == Level::Query => Self::UNKNOWN,
            _ => Integers::of(op, &integers, &floats).map_or(Self::ANY, Self::from),
        }
    }
}

impl From<Floats> for Range {
    fn from(floats: Floats) -> Self {
        Self { floats, integers: Integers::ANY }
    }
}

impl From<Integers> for Range {
    fn from(integers: Integers) -> Self {
        match integers.unsigned {
            [low, high] if low == high => Self::exactly(low),
            _ => Self { integers, ..Self::UNKNOWN },
        }
    }
}

impl Program {
    /// The range of each node, whatever the path to it. A loop's variables can be anything.
    pub fn ranges(&self) -> Vec<Range> {
        let mut ranges = Vec::<Range>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            ranges.push(Range::of(node, self, |it| ranges[it.index()]));
        }
        ranges
    }
}
