//! Makes the edits of a port.

use super::Edit;
use ir::{Node, Op, Program, Span, Value};
use std::collections::BTreeMap;

/// A port with some nodes edited.
pub struct Patched {
    pub program: Program,
    /// For each node, the one of the unedited port that it is or belongs to.
    pub origins: Vec<Value>,
}

/// The nodes that an edit of the source at one node changes: the lanes of its vector, and the same
/// step in other calls.
pub fn siblings(port: &Program, node: Value, edit: Edit) -> BTreeMap<Value, Edit> {
    let own = &port[node];
    if let Edit::Literal(at, bits) = edit
        && matches!(port[own.operands[at]].span, Span::Instruction(_))
    {
        return uses(port, own.operands[at], bits);
    }
    let is_sibling = |&(value, other): &(Value, &Node)| {
        let has_operand = match edit {
            Edit::Literal(at, _) => own.operands.get(at) == other.operands.get(at),
            Edit::Borrowed(at, _) => {
                let source = |node: &Node| Some(source(port, *node.operands.get(at)?));
                source(own) == source(other)
            }
            Edit::Operand(..) => value == node,
            _ => true,
        };
        (own.span, own.op, own.operands.len()) == (other.span, other.op, other.operands.len())
            && has_operand
    };
    port.iter().filter(is_sibling).map(|it| (it.0, edit)).collect()
}

/// The edits that put other bits wherever a literal is used.
pub fn uses(port: &Program, literal: Value, bits: u32) -> BTreeMap<Value, Edit> {
    let edit = |user: &Node| {
        Some(Edit::Literal(user.operands.iter().position(|&it| it == literal)?, bits))
    };
    port.iter().filter_map(|(value, user)| Some((value, edit(user)?))).collect()
}

/// The first few literals that copies, branches and loops may hand on as a value.
pub fn handed_on(program: &Program, value: Value) -> Vec<Value> {
    const MOST_NODES: usize = 64;
    const MOST_LITERALS: usize = 4;
    let (mut seen, mut next) = (vec![value], 0);
    while let Some(node) = seen.get(next).filter(|_| next < MOST_NODES).map(|&it| &program[it]) {
        let sources = match node.op {
            Op::Copy | Op::Variable(..) => &node.operands[..],
            Op::Select | Op::Exit(_) => &node.operands[1..],
            _ => &[],
        };
        seen.extend(Vec::from_iter(sources.iter().filter(|it| !seen.contains(it))));
        next += 1;
    }
    seen.into_iter().filter(|&it| program.literal(it).is_some()).take(MOST_LITERALS).collect()
}

/// The node that made the value which some copies hand on.
pub fn source(program: &Program, mut value: Value) -> Value {
    while program[value].op == Op::Copy {
        value = program[value].operands[0];
    }
    value
}

impl Patched {
    pub fn new([original, port]: [&Program; 2], edits: &BTreeMap<Value, Edit>) -> Self {
        let program = Program {
            nodes: Vec::with_capacity(port.nodes.len()),
            header: port.header.clone(),
            loops: port.loops.clone(),
            outputs: port.outputs.clone(),
        };
        let mut own = Self { program, origins: Vec::new() };
        // New leaves go first, since nothing may come between the variables of a loop.
        let leaves = BTreeMap::from_iter(edits.iter().filter_map(|(&node, &edit)| {
            let mut add = |op, operands: &[Value]| own.add(port, node, op, operands);
            Some((
                node,
                match edit {
                    Edit::Literal(_, bits) | Edit::Limit(_, bits) => add(Op::Literal(bits), &[]),
                    Edit::Borrowed(_, leaf) => {
                        let place =
                            original[leaf].operands.iter().map(|&it| add(original[it].op, &[]));
                        let place = Vec::from_iter(place);
                        add(original[leaf].op, &place)
                    }
                    _ => return None,
                },
            ))
        }));
        let mut moved = Vec::<Value>::with_capacity(port.nodes.len());
        for (value, node) in port.iter() {
            let mut add = |op, operands: &[Value]| own.add(port, value, op, operands);
            let (mut op, edit) = (node.op, edits.get(&value));
            let mut operands =
                ir::Operands::from_iter(node.operands.iter().map(|it| moved[it.index()]));
            match edit {
                Some(&(Edit::Literal(at, _) | Edit::Borrowed(at, _))) => {
                    operands[at] = leaves[&value]
                }
                Some(&Edit::Operand(at, other)) => operands[at] = moved[other.index()],
                Some(&Edit::Operation(other)) => op = other,
                Some(&Edit::Bypass(at)) => (op, operands) = (Op::Copy, [operands[at]][..].into()),
                Some(Edit::Swap) => operands.rchunks_mut(2).take(1).for_each(<[_]>::reverse),
                Some(&Edit::Before(at, first)) => operands[at] = add(first, &[operands[at]]),
                Some(&Edit::After(last)) => {
                    (op, operands) = (last, [add(op, &operands)][..].into())
                }
                Some(&Edit::Limit(last, _)) => {
                    (op, operands) = (last, [add(op, &operands), leaves[&value]][..].into());
                }
                None => {}
            }
            moved.push(add(op, &operands));
        }
        let Program { loops, outputs, .. } = &mut own.program;
        let in_loops = loops.iter_mut().flat_map(|it| {
            let variables = it.variables.iter_mut().flat_map(|it| [&mut it.value, &mut it.next]);
            variables.chain([&mut it.running, &mut it.repeat])
        });
        in_loops
            .chain(outputs.values_mut().map(|it| &mut it.0))
            .for_each(|it| *it = moved[it.index()]);
        own
    }

    fn add(&mut self, port: &Program, origin: Value, op: Op, operands: &[Value]) -> Value {
        self.origins.push(origin);
        self.program.nodes.push(Node { op, operands: operands.into(), ..port[origin] });
        Value(self.origins.len() as u32 - 1)
    }
}
