//! What each operation asks before it passes a change on.
//!
//! A select has to take that arm, the other factor must not be zero, a clamp must not be at its bound.

use super::{
    relation::{Relation, Term, Test},
    side::Kind,
    trace::Trace,
};
use d3d11::{Register, Scalar};
use ir::{Access, Layout, Level, Memory, Node, Op, Output, Query, Value};

/// What one operation asks before it passes a change on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// That a condition has an outcome.
    Holds(Value, bool),
    Relation(Relation),
    /// That the operand of this comparison or rounding lies where its result changes.
    Step(Value),
    /// That the texels of a texture differ, so that it shows where it is read.
    Varied(Register),
}

impl Need {
    /// The same, of the values that others stand for.
    pub fn map(self, mut to: impl FnMut(Value) -> Option<Value>) -> Option<Self> {
        Some(match self {
            Self::Holds(value, holds) => Self::Holds(to(value)?, holds),
            Self::Relation(relation) => Self::Relation(relation.map(to)?),
            Self::Step(value) => Self::Step(to(value)?),
            Self::Varied(_) => self,
        })
    }
}

/// Whether an operation's result changes only in steps.
pub fn is_stepped(op: Op) -> bool {
    use Op::*;
    matches!(op, Less | LessEqual | Equal | ILess | ULess | IEqual)
        || matches!(op, Floor | Ceil | Trunc | Round | ToInt | ToUint)
}

/// What a sample compares its texels with. Its result changes only where that passes one of them.
pub fn reference(node: &Node) -> Option<Value> {
    let Op::Sample(sampling) = node.op else { return None };
    node.operands.iter().rev().nth(sampling.offsets()).copied().filter(|_| sampling.compares)
}

/// The needs of the steps of one trace.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub trace: &'a Trace,
    /// Whether a result has to be a defined number.
    pub wants_numbers: bool,
}

impl Rules<'_> {
    /// An output counts if its pixel is kept, and if it is a number.
    pub fn of_output(&self, output: Output, value: Value, needs: &mut Vec<Need>) {
        let discarded = self.trace.program.outputs.get(&Output::Discarded);
        if !matches!(output, Output::Discarded | Output::Memory(_)) {
            needs.extend(discarded.map(|it| Need::Holds(it.0, false)));
        }
        self.of_result(value, needs);
    }

    /// What would mend the first operation on the way to a result that makes it no number, or undefined.
    pub fn of_result(&self, value: Value, needs: &mut Vec<Need>) {
        if !self.wants_numbers {
            return;
        }
        let (program, word) = (&self.trace.program, |it| self.trace.word(it));
        if let Some(spoiler) = self.trace.steps[value.index()].spoiler {
            let node = &program[spoiler];
            let below =
                |index, length| Relation::new(Scalar::Uint, index, Test::Less, f64::from(length));
            match node.op {
                Op::Pick => needs
                    .push(Need::Relation(below(node.operands[0], node.operands.len() as u32 - 1))),
                Op::Index(bounds) => {
                    needs.push(Need::Relation(below(node.operands[1], bounds.length)))
                }
                Op::Defined(_) => needs.push(Need::Holds(node.operands[0], true)),
                _ => needs.extend(Relation::inside(program, node).into_iter().map(Need::Relation)),
            }
        }
        let is_wild = |it: &Value| {
            self.trace.kind(*it) == Kind::Float && !f32::from_bits(word(*it)).is_finite()
        };
        let mut first = Some(value).filter(is_wild);
        while let Some(node) = first.map(|it| &program[it]) {
            let taken = match node.op {
                Op::Select => &node.operands[if word(node.operands[0]) != 0 { 1..2 } else { 2..3 }],
                _ => &node.operands[..],
            };
            first = taken.iter().copied().find(is_wild);
            needs.extend(
                match node.op {
                    _ if first.is_some() => None,
                    Op::Log2 | Op::Sqrt | Op::Rsq => {
                        Some(Relation::floats(0.0, Test::Less, taken[0]))
                    }
                    Op::Div | Op::Rcp => {
                        Some(Relation::floats(taken[taken.len() - 1], Test::Unequal, 0.0))
                    }
                    Op::Exp2 => Some(Relation::floats(taken[0], Test::Less, 16.0)),
                    _ => None,
                }
                .map(Need::Relation),
            );
        }
    }

    /// Adds what a node asks of a change in one of its operands, and says whether one can pass at all.
    pub fn of_operand(&self, user: Value, at: usize, needs: &mut Vec<Need>) -> bool {
        let (program, node) = (&self.trace.program, &self.trace.program[user]);
        let (operands, own) = (&node.operands[..], node.operands[at]);
        let mut relation = |it| needs.push(Need::Relation(it));
        let nonzero = |value| Relation::floats(value, Test::Unequal, 0.0);
        match (node.op, at) {
            (Op::Defined(_) | Op::Index(_), 0) | (Op::Converged, _) | (Op::Fence(..), 1) => {
                return false;
            }
            // The condition is part of the guard of each effect in its arms.
            (Op::Select, _) if self.trace.kind(user) == Kind::State => return at != 0,
            (Op::Select, 0) => {
                relation(Relation::apart(self.trace.kind(user), operands[1], operands[2]))
            }
            (Op::Select, _) => needs.push(Need::Holds(operands[0], at == 1)),
            (Op::Pick, 1..) => {
                relation(Relation::new(Scalar::Uint, operands[0], Test::Equal, at as f64 - 1.0))
            }
            (Op::Pick, _) => {
                relation(Relation::new(Scalar::Uint, own, Test::Less, operands.len() as f64 - 1.0))
            }
            (Op::Index(it), _) => {
                relation(Relation::new(Scalar::Uint, own, Test::Less, f64::from(it.length)))
            }
            (Op::And | Op::IMul, _) => needs.push(Need::Holds(operands[1 - at], true)),
            (Op::Or, _) if self.trace.kind(user) == Kind::Condition => {
                needs.push(Need::Holds(operands[1 - at], false))
            }
            (Op::Mul | Op::Dot, _) => {
                relation(nonzero(operands[(at + operands.len() / 2) % operands.len()]))
            }
            (Op::Div, 1) => relation(nonzero(operands[0])),
            (Op::Add, _) if self.trace.word(own) << 1 != 0 => {
                relation(Relation::floats(own, Test::Outweighs, operands[1 - at]));
            }
            (Op::Saturate, _) => {
                relation(Relation::floats(0.0, Test::Less, own));
                relation(Relation::floats(own, Test::Less, 1.0));
            }
            (Op::Exp2, _) => relation(Relation::floats(-24.0, Test::Less, own)),
            (op, _) if is_stepped(op) => {
                needs.extend(
                    (op == Op::ToUint)
                        .then(|| Need::Relation(Relation::floats(0.0, Test::Less, own))),
                );
                needs.push(Need::Step(user));
            }
            (Op::Sample(it), _)
                if it.level == Level::Explicit
                    && at + it.offsets() + usize::from(it.compares) + 1 == operands.len() =>
            {
                let mips = Term::Size { view: it.texture, query: Query::Mips, mip: None, unit: 1 };
                relation(Relation::floats(0.0, Test::LessEqual, own));
                relation(Relation::floats(own, Test::Less, mips));
            }
            (Op::Sample(_), _) if reference(node) == Some(own) => needs.push(Need::Step(user)),
            (Op::Sample(it), _) if at < it.axes() => needs.push(Need::Varied(it.texture)),
            (Op::Store(_) | Op::Atomic(..), 0) => {}
            (Op::Store(_) | Op::Atomic(..) | Op::Load(_) | Op::Constant(_), _) => {
                needs.extend(Relation::inside(program, node).into_iter().map(Need::Relation));
                if let Op::Load(Access { memory: Memory::View(view), layout: Layout::Texels(_) }) =
                    node.op
                    && at > 0
                {
                    needs.push(Need::Varied(view));
                }
                if node.op.writes().is_some() && at > 1 {
                    needs.push(Need::Holds(operands[1], true));
                    self.of_result(own, needs);
                }
            }
            // A loop has to be entered, and its end shows only if its last turn has changed the value.
            (Op::Exit(_), 0 | 1) if own == operands[0] => needs.push(Need::Holds(own, true)),
            (Op::Exit(_), 2) => {
                relation(Relation::apart(self.trace.kind(user), operands[1], operands[3]))
            }
            (Op::Exit(_), 3) => return false,
            _ => needs.extend(Relation::arm(node, at).map(Need::Relation)),
        }
        true
    }
}
