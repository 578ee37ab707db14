//! Small changes to a port, made of what the original has at the same place.

use super::{
    strays::{Standing, Strays},
    trace::separation,
};
use crate::search::Kind;
use d3d11::Scalar;
use ir::{Node, Op, Program, Value};

/// Operations that are often taken for each other.
const CONFUSED: [&[Op]; 7] = [
    &[Op::Floor, Op::Trunc, Op::Round, Op::Ceil],
    &[Op::Less, Op::LessEqual],
    &[Op::Min, Op::Max],
    &[Op::Mul, Op::Div],
    &[Op::Sin, Op::Cos],
    &[Op::And, Op::Or],
    &[Op::UShr, Op::IShr, Op::Shl],
];
/// The literals of the original that are tried in the place of one that it lacks.
const NEAREST_LITERALS: usize = 2;

/// A change to one node of the port. A `usize` is one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// The operand, which is a literal, becomes these bits.
    Literal(usize, u32),
    /// The node is left out, and what follows gets the operand.
    Bypass(usize),
    /// The node does another operation.
    Operation(Op),
    /// The operand becomes this input or constant, which is a node of the original.
    Borrowed(usize, Value),
    /// The operand becomes this earlier node of the port.
    Operand(usize, Value),
    /// The last two operands change places.
    Swap,
    /// This operation is done to the operand first.
    Before(usize, Op),
    /// This operation is done to the result.
    After(Op),
    /// This minimum or maximum with these bits is taken of the result.
    Limit(Op, u32),
}

impl Strays<'_> {
    /// The ways to give an event of the port the value of its model. A port can `borrow` the
    /// original's inputs if both sides read them alike.
    pub fn edits(&self, model: u32, event: u32, borrows: bool) -> Vec<Edit> {
        let [original, port] = &self.traces;
        let (theirs, ours) = (&original[model], &port[event]);
        // What a step of the original does to a value, if that value is one of the port's.
        let step_from = |step: u32, own: u32| {
            let edit = afterwards(original.program, original[step].node)?;
            original.used(step).any(|it| self.agree(&original[it], &port[own])).then_some(edit)
        };
        let mut edits = Vec::from_iter(step_from(model, event));
        for (at, wanted) in self.differing_operands(model, event) {
            let (wanted, own) = (original.source(wanted), ours.operands[at]);
            let is_written = port.program.literal(port.program[ours.node].operands[at]).is_some();
            match original[wanted].constant().filter(|_| is_written) {
                Some(bits) => edits.push(Edit::Literal(at, bits)),
                _ if matches!(ours.op, Op::Variable(..)) => {}
                _ if borrows && original.is_leaf(wanted) => {
                    edits.push(Edit::Borrowed(at, original[wanted].node));
                }
                _ => edits.extend(self.twin(wanted, event).map(|it| Edit::Operand(at, it))),
            }
            if let Some(Edit::After(op)) = step_from(wanted, own).filter(|_| !ours.is_copy()) {
                edits.push(Edit::Before(at, op));
            }
        }
        if ours.is_copy() {
            return edits;
        }
        // The model may be a step that the port leaves out of one of its operands.
        for (at, &own) in ours.operands.iter().enumerate() {
            if let Some(Edit::After(op)) = step_from(model, own) {
                edits.push(Edit::Before(at, op));
            }
        }
        let agrees = |&at: &usize| self.agree(theirs, &port[ours.operands[at]]);
        for at in self.bypassable(event).filter(agrees) {
            // A compiler leaves out a product with one, and a sum with zero.
            let neutral =
                [(Op::Mul, 1.0_f32), (Op::Add, 0.0)].into_iter().find(|it| it.0 == ours.op);
            let is_written =
                |_: &_| port.program.literal(port.program[ours.node].operands[1 - at]).is_some();
            edits
                .extend(neutral.filter(is_written).map(|it| Edit::Literal(1 - at, it.1.to_bits())));
            edits.push(Edit::Bypass(at));
        }
        let is_given_alike = theirs.operands.len() == ours.operands.len()
            && port
                .used(event)
                .all(|own| original.used(model).any(|it| self.agree(&original[it], &port[own])));
        if is_given_alike && theirs.op != ours.op && are_exchangeable(theirs.op, ours.op) {
            edits.push(Edit::Operation(theirs.op));
        }
        edits
    }

    /// The usual slips of an event, undone. They need no model.
    pub fn guesses(&self, event: u32) -> Vec<Edit> {
        let port = &self.traces[1];
        let (ours, operands) = (&port[event], &port.program[port[event].node].operands);
        let mut edits = Vec::new();
        for (at, bits) in operands
            .iter()
            .enumerate()
            .filter_map(|(at, &it)| Some((at, port.program.literal(it)?)))
        {
            let lacking = self.lacking_literals(bits, ours.op).into_iter().take(NEAREST_LITERALS);
            edits.extend(lacking.map(|it| Edit::Literal(at, it)));
        }
        let confused = CONFUSED.into_iter().filter(|it| it.contains(&ours.op)).flatten();
        edits.extend(confused.filter(|&&it| it != ours.op).map(|&it| Edit::Operation(it)));
        edits.extend(self.bypassable(event).map(Edit::Bypass));
        if ours.op.reads(0, operands.len()) == Some(Scalar::Float) && operands.len() <= 2 {
            edits.extend((0..operands.len()).rev().map(|at| Edit::Before(at, Op::Neg)));
        } else if ours.kind != Kind::Float {
            edits.extend(off_by_one(port.program, ours.node));
        }
        use Op::*;
        if matches!(ours.op, Select | Div | Less | LessEqual | ILess | ULess | Atan2) {
            edits.push(Edit::Swap);
        }
        edits
    }

    /// The operands that could stand for an event.
    fn bypassable(&self, event: u32) -> impl Iterator<Item = usize> {
        let port = &self.traces[1];
        let ours = &port[event];
        let is_plain = (Op::Add..=Op::FromHalf).contains(&ours.op) && ours.operands.len() <= 2;
        (0..ours.operands.len()).filter(move |&at| {
            let own = &port[ours.operands[at]];
            is_plain && own.kind == ours.kind && !matches!(own.op, Op::Literal(_))
        })
    }

    /// The original's literals that the port lacks, as an operation would take them, the nearest first.
    fn lacking_literals(&self, own: u32, op: Op) -> Vec<u32> {
        let strays = self.traces[0].events.iter().zip(&self.standings[0]);
        let literals = strays.filter_map(|(event, standing)| match (event.op, standing) {
            (Op::Literal(bits), Standing::Stray | Standing::Shared) => Some(bits),
            _ => None,
        });
        let mut all = Vec::from_iter(literals.flat_map(|it| like(it, op)).filter(|&it| it != own));
        all.sort_by(|&a, &b| separation([a, own]).total_cmp(&separation([b, own])).then(a.cmp(&b)));
        all.dedup();
        all.retain(|&it| separation([it, own]) < 1.0);
        all
    }

    /// A node that the port has before `user`, with the value of one of the original's events.
    fn twin(&self, theirs: u32, user: u32) -> Option<Value> {
        let [original, port] = &self.traces;
        let node = port[user].node;
        let is_in_reach = |value: Value| {
            let mut loops = port.program.loops.iter();
            value < node
                && loops.all(|it| !(it.running..=it.repeat).contains(&value) || it.repeat > node)
        };
        let mut earlier = port.events[..user as usize].iter().rev();
        let is_twin = |it: &&super::trace::Event| {
            it.kind != Kind::State && self.agree(&original[theirs], it) && is_in_reach(it.node)
        };
        earlier.find(is_twin).map(|it| it.node)
    }
}

/// The variables that count the turns of loops, their steps, and the tests of them.
pub fn counters(program: &Program) -> Vec<Value> {
    let mut counters = Vec::new();
    for own in &program.loops {
        let decides = program.slice([own.repeat]);
        let is_step = |next: &Node, variable| {
            next.operands.contains(variable)
                && next.operands.iter().any(|&it| program.literal(it).is_some())
        };
        for variable in own
            .variables
            .iter()
            .filter(|it| decides[it.value.index()] && is_step(&program[it.next], &it.value))
        {
            let parts = [variable.value, variable.next];
            let is_test = |node: &Node| {
                node.op.is_test() && node.operands.iter().any(|it| parts.contains(it))
            };
            let tests =
                program.iter().filter(|(value, node)| decides[value.index()] && is_test(node));
            counters.extend(tests.map(|it| it.0).chain(parts));
        }
    }
    counters
}

pub fn off_by_one(program: &Program, node: Value) -> impl Iterator<Item = Edit> {
    let literals = program[node]
        .operands
        .iter()
        .enumerate()
        .filter_map(|(at, &it)| Some((at, program.literal(it)?)));
    let counts = literals.filter(|it| it.1.cast_signed().unsigned_abs() < 1 << 20);
    counts.flat_map(|(at, bits)| [1, -1].map(|by| Edit::Literal(at, bits.wrapping_add_signed(by))))
}

/// The edit that does to a result what a node of the original does to its operand, if one does.
pub fn afterwards(original: &Program, model: Value) -> Option<Edit> {
    use Op::*;
    let Node { op, ref operands, .. } = original[model];
    match op {
        Saturate | Abs | Neg | Sqrt | Fract | Floor => Some(Edit::After(op)),
        Min | Max | IMin | IMax | UMin | UMax => {
            Some(Edit::Limit(op, operands.iter().find_map(|&it| original.literal(it))?))
        }
        _ => None,
    }
}

/// A literal of the original, in the forms that the port's operation may want it in.
fn like(bits: u32, op: Op) -> impl Iterator<Item = u32> {
    let float = f32::from_bits(bits);
    let others = match op {
        Op::Div => [-float, float.recip()].map(f32::to_bits).to_vec(),
        Op::Add | Op::Mul => vec![(-float).to_bits()],
        Op::ILess | Op::ULess | Op::IAdd => {
            vec![bits.wrapping_add(1), bits.wrapping_sub(1), bits.wrapping_neg()]
        }
        _ => Vec::new(),
    };
    [bits].into_iter().chain(others)
}

fn are_exchangeable(a: Op, b: Op) -> bool {
    match (a, b) {
        (Op::Sample(x), Op::Sample(y)) => (x.shape, x.compares) == (y.shape, y.compares),
        (Op::Channel(_), Op::Channel(_)) | (Op::Derivative(_), Op::Derivative(_)) => true,
        _ => {
            [a, b].iter().all(|it| (Op::Add..=Op::FromHalf).contains(it))
                && a.is_test() == b.is_test()
        }
    }
}
