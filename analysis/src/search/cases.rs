//! The cases in which a node has to be seen.

use super::{
    PORT,
    goals::Lack,
    needs::Need,
    relation::{Relation, Term, Test},
    side::{Kind, Side},
};
use d3d11::Scalar;
use ir::{Node, Op, Program, Range, Value};

/// Whether the ranges of its terms leave a relation any chance.
pub fn may_hold(relation: &Relation, ranges: &[Range]) -> bool {
    let [a, b] = relation.terms.map(|term| match (term, relation.scalar) {
        (Term::Number(number), _) => [number; 2],
        (Term::Size { .. }, _) => [1.0, f64::INFINITY],
        (Term::Node(it), scalar) => {
            let Range { floats, integers } = ranges[it.index()];
            match scalar {
                Scalar::Float => [floats.low, floats.high].map(f64::from),
                Scalar::Int => integers.signed.map(f64::from),
                Scalar::Uint => integers.unsigned.map(f64::from),
            }
        }
    });
    match relation.test {
        Test::Less => a[0] < b[1],
        Test::LessEqual => a[0] <= b[1],
        Test::Equal => a[0] <= b[1] && b[0] <= a[1],
        Test::Unequal => a[0] != a[1] || a != b,
        _ => true,
    }
}

/// The cases of a node that each need evidence.
pub fn cases(sides: &[Side; 2], at: usize, value: Value) -> Vec<(Lack, Vec<Need>)> {
    let (program, node) = (sides[at].program, &sides[at].program[value]);
    let case = |lack, relations: &[Relation]| {
        (lack, relations.iter().copied().map(Need::Relation).collect())
    };
    let (x, inside) =
        (node.operands.first().copied().unwrap_or(value), Relation::inside(program, node));
    if let Some(outcomes) =
        [true, false].map(|it| Relation::outcome(node, it)).into_iter().collect::<Option<Vec<_>>>()
    {
        let is_special = outcomes.iter().any(|it| it.is_about_nan(program));
        let is_ordered = !matches!(node.op, Op::Equal | Op::IEqual) && !is_special;
        // A NaN is an ordinary input only where the original tests for one.
        if is_special && at == PORT {
            return vec![case(Lack::Effect, &[])];
        }
        let outcomes = [true, false].into_iter().zip(outcomes);
        let outcomes = outcomes.map(|(holds, it)| case(Lack::Outcome(holds), &[it]));
        return outcomes.chain(is_ordered.then(|| (Lack::Tie, vec![Need::Step(value)]))).collect();
    }
    match node.op {
        Op::Saturate => {
            let [above, below] =
                [Relation::floats(0.0, Test::Less, x), Relation::floats(x, Test::Less, 1.0)];
            let [under, over] =
                [Relation::floats(x, Test::Less, 0.0), Relation::floats(1.0, Test::Less, x)];
            vec![
                case(Lack::Effect, &[above, below]),
                case(Lack::Arm, &[under]),
                case(Lack::Arm, &[over]),
            ]
        }
        Op::Pick if node.operands[1..].iter().all(|&it| program.literal(it).is_some()) => {
            let entry = |nth| {
                case(
                    Lack::Entry(nth),
                    &[Relation::new(Scalar::Uint, x, Test::Equal, f64::from(nth))],
                )
            };
            own_entries(sides, at, node).map(entry).chain([case(Lack::Effect, &[])]).collect()
        }
        Op::Store(_) | Op::Atomic(..) => {
            let (lack, mut needs): (_, Vec<_>) = case(Lack::Address, &inside);
            needs.push(Need::Holds(node.operands[1], true));
            vec![(lack, needs)]
        }
        _ if !inside.is_empty() => vec![case(Lack::Address, &inside)],
        _ if Relation::arm(node, 0).is_some() => (0..2)
            .filter_map(|at| Relation::arm(node, at))
            .map(|it| case(Lack::Arm, &[it]))
            .collect(),
        // No wrong factor or sign moves a zero.
        _ if is_number(&sides[at], value) => {
            let scalar =
                if sides[at].kind(value) == Kind::Float { Scalar::Float } else { Scalar::Uint };
            vec![case(Lack::Effect, &[Relation::new(scalar, value, Test::Unequal, 0.0)])]
        }
        _ => vec![case(Lack::Effect, &[])],
    }
}

/// Whether a node computes one number.
fn is_number(side: &Side, value: Value) -> bool {
    let op = side.program[value].op;
    matches!(side.kind(value), Kind::Float | Kind::Integer)
        && !matches!(op, Op::Sample(_) | Op::Load(_))
}

/// The arms of a selection that are not open themselves, and so have no goal of their own.
pub fn arms(node: &Node, is_open: impl Fn(Value) -> bool) -> Vec<Need> {
    let (Op::Select, &[condition, yes, no]) = (node.op, &node.operands[..]) else {
        return Vec::new();
    };
    let closed = [(yes, true), (no, false)].into_iter().filter(|it| !is_open(it.0));
    closed.map(|it| Need::Holds(condition, it.1)).collect()
}

/// The case in which an operand of a sum or a product is not the one that does nothing. Another value
/// in its place would not show while both are zero, as two lights may be, or one, as two shadows.
pub fn working(node: &Node, at: usize) -> Option<Vec<Need>> {
    let (own, count) = (node.operands[at], node.operands.len());
    let (other, differs) = (node.operands[(at + count / 2) % count], |it, from: f64| {
        Relation::floats(it, Test::Unequal, from)
    });
    let relations = match node.op {
        Op::Add => vec![differs(own, 0.0), Relation::floats(own, Test::Outweighs, other)],
        Op::Mul | Op::Div => vec![differs(own, 1.0), differs(other, 0.0)],
        Op::Dot => vec![differs(own, 0.0), differs(other, 0.0)],
        Op::IAdd | Op::Or | Op::Xor => vec![Relation::truth(own, true)],
        _ => return None,
    };
    Some(relations.into_iter().map(Need::Relation).collect())
}

/// The entries of a table that the likest table of the other side lacks.
fn own_entries(sides: &[Side; 2], at: usize, table: &Node) -> impl Iterator<Item = u32> + use<> {
    let entries = |side: usize, node: &Node| {
        Vec::from_iter(node.operands[1..].iter().map(|&it| sides[side].program.literal(it)))
    };
    let own = entries(at, table);
    let lacking = |other: Vec<Option<u32>>| {
        Vec::from_iter(
            (0..own.len() as u32).filter(|&nth| other.get(nth as usize) != own.get(nth as usize)),
        )
    };
    let tables = sides[1 - at]
        .program
        .nodes
        .iter()
        .filter(|it| it.op == Op::Pick)
        .map(|it| entries(1 - at, it));
    tables.chain([Vec::new()]).map(lacking).min_by_key(Vec::len).into_iter().flatten()
}

/// The cases in which a node gives a literal bound, if it is a clamp.
pub fn at_bounds(program: &Program, value: Value) -> Vec<Need> {
    let node = &program[value];
    let relations = match (node.op, &node.operands[..]) {
        (Op::Saturate, &[x]) => {
            vec![Relation::floats(x, Test::Less, 0.0), Relation::floats(1.0, Test::Less, x)]
        }
        (_, &[_, bound]) if program.literal(bound).is_some() => {
            Vec::from_iter(Relation::arm(node, 1))
        }
        _ => Vec::new(),
    };
    relations.into_iter().map(Need::Relation).collect()
}

/// The cases in which an operation parts from those that it is mistaken for.
pub fn probes(value: Value, node: &Node) -> Vec<Need> {
    use Op::*;
    let x = node.operands.first().copied().unwrap_or(value);
    let negative = |it| Need::Relation(Relation::new(Scalar::Int, it, Test::Less, 0.0));
    let signs = [Relation::floats(x, Test::Less, 0.0), Relation::floats(0.0, Test::Less, x)]
        .map(Need::Relation);
    let beyond =
        |it, bound: f64| Need::Relation(Relation::new(Scalar::Uint, bound, Test::LessEqual, it));
    match node.op {
        Abs | Fract => signs.into(),
        Floor | Ceil | Trunc | Round | ToInt | ToUint => {
            [&signs[..], &[Need::Step(value)]].concat()
        }
        Shl | UShr | IShr => vec![negative(x), beyond(node.operands[1], 32.0)],
        Index(bounds) => vec![beyond(node.operands[1], bounds.length.into())],
        FromInt | FromUint | ILess | ULess | IMin | IMax | UMin | UMax | UDiv | URem => {
            node.operands.iter().copied().map(negative).collect()
        }
        _ => Vec::new(),
    }
}
