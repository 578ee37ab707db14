//! What each value of a program is read as, and what it is computed as.

use super::Kind;
use ir::{Access, Double, Layout, Memory, Node, Op, Program, Value};
use std::collections::BTreeSet;

/// The values that a node may be a copy of. Shared memory counts as one variable.
fn copied(program: &Program, value: Value) -> Vec<Value> {
    let node = &program[value];
    let is_float = |mask: u32| {
        matches!(mask << 1, 0 | 0xFFFF_FFFE) || (1e-6..1e6).contains(&f32::from_bits(mask).abs())
    };
    let mut masks = node.operands.iter().filter_map(|&it| program.literal(it));
    match node.op {
        Op::Select | Op::Pick | Op::Defined(_) | Op::Index(_) | Op::Exit(_) => {
            node.operands[1..].to_vec()
        }
        Op::Variable(..) => program.sources(value).collect(),
        // FXC selects floats with logic, and takes their signs with it.
        Op::And | Op::Or | Op::Xor | Op::Not if masks.all(is_float) => node.operands.to_vec(),
        Op::Store(Access { memory: Memory::Shared(_), .. }) => {
            vec![node.operands[0], node.operands[node.operands.len() - 1]]
        }
        Op::Load(Access { memory: Memory::Shared(_), .. })
        | Op::Atomic(Access { memory: Memory::Shared(_), .. }, _)
        | Op::Fence(Memory::Shared(_), _) => vec![node.operands[0]],
        _ => Vec::new(),
    }
}

/// What a node takes one of its operands for.
fn taken_for(program: &Program, node: &Node, at: usize) -> Kind {
    let count = node.operands.len();
    let is_address = |access: Access, first: usize| match access.layout {
        Layout::Words { .. } => at == first,
        _ if first == 1 => at >= first,
        _ => (first..first + access.layout.axes()).contains(&at),
    };
    match node.op {
        Op::FromHalf => Kind::Halves,
        Op::Double(op, _) if !matches!(op, Double::From(_)) => {
            [Kind::DoubleLow, Kind::DoubleHigh][at % 2]
        }
        Op::IEqual if node.operands.iter().any(|&it| program.literal(it) == Some(0)) => Kind::Flag,
        Op::Repeat(_) => Kind::Count,
        Op::Constant(_) | Op::Query(..) => Kind::Index,
        Op::Pick if at == 0 => Kind::Index,
        Op::Load(access) if is_address(access, 1) => Kind::Index,
        Op::Store(access) | Op::Atomic(access, _) if is_address(access, 2) => Kind::Index,
        op => op.reads(at, count).map_or(Kind::Unknown, Kind::from),
    }
}

/// What each value is read as, by whatever it or a copy of it reaches.
pub fn read_as(program: &Program) -> Vec<Kind> {
    let mut pending = Vec::new();
    for (value, node) in program.iter() {
        let copies = copied(program, value);
        let read = node.operands.iter().enumerate().filter(|it| !copies.contains(it.1));
        pending.extend(read.map(|(at, &operand)| (operand, taken_for(program, node, at))));
    }
    let (mut kinds, mut seen) = (vec![Kind::Unknown; program.nodes.len()], BTreeSet::new());
    while let Some((value, kind)) = pending.pop() {
        if !seen.insert((value, kind)) {
            continue;
        }
        kinds[value.index()] = kinds[value.index()].and(kind);
        let node = &program[value];
        let is_passed = match node.op {
            // The upper of two halves is shifted down, and the lower may be masked.
            Op::UShr | Op::And => true,
            // Only a role reaches back through arithmetic.
            op => matches!(kind, Kind::Index | Kind::Count) && is_on_integers(op),
        };
        let sources = if is_passed { node.operands.to_vec() } else { copied(program, value) };
        pending.extend(sources.into_iter().map(|it| (it, kind)));
    }
    kinds
}

fn is_on_integers(op: Op) -> bool {
    (Op::IAdd..=Op::HighestBit).contains(&op)
}

/// What each value is computed as, or a value that it is a copy of.
pub fn made_as(program: &Program) -> Vec<Kind> {
    let mut kinds = vec![Kind::Unknown; program.nodes.len()];
    // The second pass sees what the turns of a loop hand on.
    for (value, node) in program.iter().chain(program.iter()) {
        let copies = copied(program, value);
        kinds[value.index()] = match node.op {
            _ if !copies.is_empty() => {
                copies.iter().fold(Kind::Unknown, |all, it| all.and(kinds[it.index()]))
            }
            Op::Channel(_) if matches!(program[node.operands[0]].op, Op::Sample(_)) => Kind::Float,
            Op::ToInt | Op::ToUint | Op::ToHalf | Op::Previous | Op::Query(..) => Kind::Int,
            op if op.gives_float() => Kind::Float,
            op if is_on_integers(op) && !op.is_test() => Kind::Int,
            _ => Kind::Unknown,
        };
    }
    kinds
}
