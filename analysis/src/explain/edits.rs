//! Small changes to a port, made of what the original has at the same place.

use super::{REMNANT, ROUNDING, Runs, SLIGHT, STEPS, distance};
use crate::{
    prove::Place,
    search::{Kind, Side},
};
use ir::{Node, Op, Program, Span, Value};
use std::collections::BTreeSet;

/// The most nodes of one side of a place that are edited or borrowed from, and of those before it.
const MAX_NODES: usize = 160;
const FURTHER_NODES: usize = 24;
/// A difference that rounding seldom makes.
const GROSS: f64 = 1e-2;
/// Operations that are often taken for each other.
const CONFUSED: [&[Op]; 5] = [
    &[Op::Floor, Op::Trunc, Op::Round, Op::Ceil],
    &[Op::Less, Op::LessEqual],
    &[Op::Min, Op::Max],
    &[Op::Sin, Op::Cos],
    &[Op::UShr, Op::IShr],
];
/// The place of a node that an edit adds.
const NEW: Span = Span::Instruction(u32::MAX);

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

/// The edit that mends every trial, and leaves least of any difference: its place, the original's node that it is like and the
/// port's that it changes, and the edit. `apart` is how far each trial is apart without one.
pub fn find(
    runs: &Runs,
    places: &[Place],
    order: &[usize],
    apart: &[f64],
) -> Option<(usize, [Option<Value>; 2], Edit)> {
    let [original, port] = runs.sides.each_ref().map(|it| it.program);
    let mut candidates = Vec::new();
    for &at in order {
        let [theirs, ours] = [models(original, &places[at]), editable(port, &places[at], 1)];

        for (&node, &model) in
            ours.iter().flat_map(|node| theirs.iter().map(move |model| (node, model)))
        {
            let unlikeness = runs.unlikeness(model, node);
            let edits = runs
                .edits(model, node)
                .into_iter()
                .map(|edit| (unlikeness, at, edit, Some(model), node));
            candidates.extend(edits);
        }
    }
    // What the port lacks belongs after a value that both sides have, which is in no place.
    for &at in order {
        for model in models(original, &places[at]) {
            let Some(edit) = afterwards(original, model) else { continue };
            let Some(operand) =
                original[model].operands.iter().find(|&&it| original.literal(it).is_none())
            else {
                continue;
            };
            let user = places[at].heads[1].map_or(port.nodes.len() as u32, |it| it.0 + 1);
            let is_alike = |&own: &Value| port[own].op == original[*operand].op;
            let twin = runs.twins(*operand, Value(user)).find(is_alike);
            candidates.extend(twin.map(|node| (0, at, edit, Some(model), node)));
        }
    }
    // A loop that is unrolled for its proof leaves no place at its counter.
    let counted = counters(port)
        .into_iter()
        .flat_map(|node| off_by_one(port, node).map(move |edit| (edit, node)));
    let model = counters(original).into_iter().find(|&it| original[it].op.is_test());
    candidates.extend(counted.map(|(edit, node)| {
        (
            2 - usize::from(port[node].op.is_test()),
            order.first().copied().unwrap_or(0),
            edit,
            model,
            node,
        )
    }));
    candidates.sort_by_key(|it| (it.0, order.iter().position(|&at| at == it.1), it.2));
    let mut seen = BTreeSet::new();
    candidates.retain(|it| seen.insert((it.2, it.4)));
    let (mut steps, open) =
        (0, BTreeSet::from_iter(places.iter().flat_map(|it| &it.nodes[1]).copied()));
    let mut mends = |nodes: &[Value], edit: Edit| {
        // The last comes first, so that only new leaves move the others.
        let edited = nodes.iter().rev().fold(port.clone(), |program, node| {
            let moved = program.nodes.iter().take_while(|it| it.span == NEW).count() as u32;
            edited(program, original, Value(node.0 + moved), edit)
        });
        let mut side = Side::new(&edited, runs.failures.team);
        side.evaluator.step_limit = runs.sides[0].evaluator.step_limit;
        steps += side.run(runs.failures.world, apart.len(), None, &mut ())
            + 16 * (nodes.len() * edited.nodes.len()) as u64;
        let left = |trial: usize| distance([&runs.sides[0], &side], trial).0;
        let is_mended = |trial: usize| left(trial) <= REMNANT * apart[trial].min(1.0) + ROUNDING;
        // Rounding alone can part the sides on a trial that the device has not judged.
        let confirmed = runs.failures.confirmed;
        let count = |least| (confirmed..apart.len()).filter(|&it| left(it) > least).count();
        let is_remedy =
            (0..confirmed).all(is_mended) && count(GROSS) <= (apart.len() - confirmed) / 16;
        (steps <= STEPS).then(|| is_remedy.then(|| count(SLIGHT)))
    };
    let mut best = None::<(usize, _)>;
    for (_, place, edit, model, node) in candidates {
        let copies = Vec::from_iter(
            open.union(&[node].into())
                .copied()
                .filter(|&it| it == node || is_copy(port, [node, it], edit)),
        );
        let tried = match (copies.len() > 1).then(|| mends(&copies, edit)) {
            None | Some(Some(None)) => mends(&[node], edit),
            Some(tried) => tried,
        };
        let Some(tried) = tried else { break };
        if let Some(left) = tried.filter(|&left| best.is_none_or(|it| 2 * left + 1 < it.0)) {
            best = Some((left, (place, [model, Some(node)], edit)));
        }
        if best.is_some_and(|it| it.0 <= 1) {
            break;
        }
    }
    // One that leaves most other trials apart has mended these by chance.
    best.filter(|it| it.0 <= (apart.len() - runs.failures.confirmed).div_ceil(2)).map(|it| it.1)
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

fn off_by_one(program: &Program, node: Value) -> impl Iterator<Item = Edit> {
    let literals = program[node]
        .operands
        .iter()
        .enumerate()
        .filter_map(|(at, &it)| Some((at, program.literal(it)?)));
    let counts = literals.filter(|it| it.1.cast_signed().unsigned_abs() < 1 << 20);
    counts.flat_map(|(at, bits)| [1, -1].map(|by| Edit::Literal(at, bits.wrapping_add_signed(by))))
}

/// Whether an edit of the source at one node would change another too: another lane of its vector,
/// or the same step in another call.
fn is_copy(port: &Program, nodes: [Value; 2], edit: Edit) -> bool {
    let [a, b] = nodes.map(|it| &port[it]);
    let has_operand = match edit {
        Edit::Literal(at, _) | Edit::Borrowed(at, _) => a.operands.get(at) == b.operands.get(at),
        Edit::Operand(..) => false,
        _ => true,
    };
    (a.span, a.op, a.operands.len()) == (b.span, b.op, b.operands.len()) && has_operand
}

/// One side's nodes of a place. A loop's variable stands for the value that it starts from.
fn editable(program: &Program, place: &Place, side: usize) -> Vec<Value> {
    let mut nodes = Vec::from_iter(place.nodes[side].iter().rev().take(MAX_NODES).copied());
    if place.role == crate::prove::Role::Initial {
        let variables = program.loops.iter().flat_map(|it| &it.variables).map(|it| it.value);
        nodes.extend(variables.filter(|&it| Some(program[it].operands[0]) == place.heads[side]));
    }
    nodes.retain(|&it| {
        program.literal(it).is_none()
            && !matches!(program[it].op, Op::Running(_) | Op::Repeat(_) | Op::Exit(_))
    });
    nodes
}

/// The original's nodes of a place, and some before those. One that the port also has elsewhere is in no place.
fn models(original: &Program, place: &Place) -> Vec<Value> {
    let (mut nodes, mut next) = (editable(original, place, 0), 0);
    let most = nodes.len() + FURTHER_NODES;
    while let Some(&node) = nodes.get(next).filter(|_| nodes.len() < most) {
        for &operand in &original[node].operands {
            let is_plain = (Op::Add..=Op::FromHalf).contains(&original[operand].op)
                || original[operand].op.commutes();
            nodes.extend(Some(operand).filter(|it| is_plain && !nodes.contains(it)));
        }
        next += 1;
    }
    nodes
}

impl Runs<'_> {
    /// Whether a node of the original and one of the port have the same words, but for rounding.
    fn agree(&self, theirs: Value, ours: Value) -> bool {
        let mut lanes = 0..self.failures.trials * self.failures.team;
        lanes.all(|lane| {
            super::separation([self.sides[0].word(theirs, lane), self.sides[1].word(ours, lane)])
                < 1e-5
        })
    }

    /// The less it is, the likelier that a node of the port was meant to be one of the original's.
    fn unlikeness(&self, model: Value, node: Value) -> usize {
        let (theirs, ours) = (&self.sides[0].program[model], &self.sides[1].program[node]);
        let is_shared = |&own: &Value| theirs.operands.iter().any(|&it| self.agree(it, own));
        let shared = ours.operands.iter().take(8).filter(|it| is_shared(it)).count();
        usize::from(theirs.op != ours.op)
            + 2 * usize::from(shared == 0)
            + 4 * usize::from(self.agree(model, node))
    }

    /// The ways to make a node of the port more like one of the original's.
    fn edits(&self, model: Value, node: Value) -> Vec<Edit> {
        let [original, port] = self.sides.each_ref().map(|it| it.program);
        let (theirs, ours) = (&original[model], &port[node]);
        // Another constant is an edit of what uses it: the source has no number for its lane.
        if is_leaf(port, node) {
            return Vec::new();
        }
        let is_float = self.sides[1].kind(node) == Kind::Float
            && !matches!(ours.op, Op::Sample(_) | Op::Variable(..));
        let confused = CONFUSED.into_iter().filter(|it| it.contains(&ours.op)).flatten();
        let mut edits =
            Vec::from_iter(confused.filter(|&&it| it != ours.op).map(|&it| Edit::Operation(it)));
        if theirs.op != ours.op
            && theirs.operands.len() == ours.operands.len()
            && are_exchangeable(theirs.op, ours.op)
        {
            edits.push(Edit::Operation(theirs.op));
        }
        for (at, &own) in
            ours.operands.iter().enumerate().filter(|it| self.sides[1].kind(*it.1) != Kind::State)
        {
            let is_aligned =
                |nth: usize| theirs.operands.len() <= 3 || (theirs.op == ours.op && nth == at);
            for (_, &other) in theirs
                .operands
                .iter()
                .enumerate()
                .filter(|it| is_aligned(it.0) && !self.agree(*it.1, own))
            {
                match (port.literal(own), original.literal(other)) {
                    (Some(_), Some(bits)) => {
                        edits.extend(like(bits, ours.op).map(|it| Edit::Literal(at, it)))
                    }
                    _ if theirs.op != ours.op || self.sides[0].kind(other) == Kind::State => {}
                    _ if is_leaf(original, other) => edits.push(Edit::Borrowed(at, other)),
                    _ => {
                        edits.extend(self.twins(other, node).next().map(|it| Edit::Operand(at, it)))
                    }
                }
            }
            if ours.operands.len() <= 3
                && port.literal(own).is_none()
                && !matches!(ours.op, Op::Variable(..))
            {
                let is_read_as_float =
                    ours.op.reads(at, ours.operands.len()) == Some(d3d11::Scalar::Float);
                edits.extend(
                    (self.sides[1].kind(own) == self.sides[1].kind(node))
                        .then_some(Edit::Bypass(at)),
                );
                edits.extend(is_read_as_float.then_some(Edit::Before(at, Op::Neg)));
            }
        }
        if matches!(
            ours.op,
            Op::Select | Op::Div | Op::Less | Op::LessEqual | Op::ILess | Op::ULess | Op::Atan2
        ) {
            edits.push(Edit::Swap);
        }
        edits.extend(afterwards(original, model).filter(|_| is_float));
        edits
    }

    /// The nodes that the port has before `user` with the words of one of the original's, the latest first.
    fn twins(&self, theirs: Value, user: Value) -> impl Iterator<Item = Value> {
        let port = &self.sides[1];
        let is_in_reach = move |value: Value| {
            port.homes[value.index()].is_none_or(|it| port.program[it].repeat > user)
        };
        let earlier = (0..user.0).rev().take(32 * MAX_NODES).map(Value);
        earlier.filter(move |&it| {
            is_in_reach(it) && port.kind(it) != Kind::State && self.agree(theirs, it)
        })
    }
}

/// The edit that does to a result what a node of the original does to its operand, if one does.
fn afterwards(original: &Program, model: Value) -> Option<Edit> {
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
        (Op::Channel(_), Op::Channel(_))
        | (Op::Constant(_), Op::Constant(_))
        | (Op::Derivative(_), Op::Derivative(_)) => true,
        _ => {
            [a, b].iter().all(|it| (Op::Add..=Op::FromHalf).contains(it))
                && a.is_test() == b.is_test()
        }
    }
}

/// Whether a node is an input, or a constant at a fixed place.
fn is_leaf(program: &Program, value: Value) -> bool {
    let node = &program[value];
    matches!(node.op, Op::Input(_) | Op::Constant(_) | Op::Literal(_))
        && node.operands.iter().all(|&it| program.literal(it).is_some())
}

fn edited(mut program: Program, original: &Program, node: Value, edit: Edit) -> Program {
    let made = |op, operands: &[Value]| Node {
        op,
        operands: operands.into(),
        span: NEW,
        is_precise: false,
    };
    // New leaves go first, where every loop can see them.
    let leaves = match edit {
        Edit::Literal(_, bits) | Edit::Limit(_, bits) => vec![made(Op::Literal(bits), &[])],
        Edit::Borrowed(_, leaf) => {
            let places = original[leaf].operands.iter().map(|&it| made(original[it].op, &[]));
            let operands = Vec::from_iter((0..places.len() as u32).map(Value));
            places.chain([made(original[leaf].op, &operands)]).collect()
        }
        _ => Vec::new(),
    };
    let (count, leaf) = (leaves.len() as u32, Value((leaves.len() as u32).saturating_sub(1)));
    program.insert(Value(0), leaves);
    let node = Value(node.0 + count);
    let (mut own, after) = (program[node].clone(), Value(node.0 + 1));
    let first = match edit {
        Edit::Literal(at, _) | Edit::Borrowed(at, _) => {
            own.operands[at] = leaf;
            None
        }
        Edit::Operation(op) => {
            own.op = op;
            None
        }
        Edit::Operand(at, other) => {
            own.operands[at] = other;
            None
        }
        Edit::Bypass(at) => {
            own = made(Op::And, &[own.operands[at]; 2]);
            None
        }
        Edit::Swap => {
            own.operands.as_mut_slice().rchunks_mut(2).take(1).for_each(<[_]>::reverse);
            None
        }
        Edit::Before(at, op) => Some(made(op, &[std::mem::replace(&mut own.operands[at], node)])),
        Edit::After(op) => Some(std::mem::replace(&mut own, made(op, &[node]))),
        Edit::Limit(op, _) => Some(std::mem::replace(&mut own, made(op, &[node, leaf]))),
    };
    let place = if first.is_some() { after } else { node };
    program.insert(node, Vec::from_iter(first));
    program.nodes[place.index()] = own;
    program
}
