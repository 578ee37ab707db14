//! The guards that restore Direct3D's rules, each with every slip that one node can have.
//!
//! Whatever the builder makes of a guard must give what the guard does, and be undefined wherever it is.

use d3d11::{Register, RegisterClass};
use ir::{Builder, Convertible, Hazard, Header, Input, Op, Program, Query, TRUE, Value};

/// An expression of two inputs, as a front end would spell it.
#[derive(Clone, Debug)]
struct Tree(Op, Vec<Tree>);

/// The inputs, and the words that each takes.
const INPUTS: [Op; 2] = [Op::Input(Input::VertexId), Op::Input(Input::InstanceId)];
const FLOATS: [f32; 12] = [
    0.0,
    0.5,
    1.0,
    2049.0,
    2051.0,
    65520.0,
    1e-7,
    2_147_483_520.0,
    2_147_483_648.0,
    4_294_967_040.0,
    4_294_967_296.0,
    f32::INFINITY,
];
const INTEGERS: [u32; 5] = [1, 2, 7, TRUE >> 1, TRUE];
/// The mips of the two textures.
const MIPS: [u32; 2] = [2, 7];
/// The operations that may be taken for each other.
const ALIKE: [&[Op]; 7] = [
    &INPUTS,
    &[Op::Less, Op::LessEqual, Op::Equal, Op::IEqual, Op::ULess],
    &[Op::ToInt, Op::ToUint, Op::ToNearestHalf, Op::ToHalf],
    &[Op::IMin, Op::UMin, Op::IMax, Op::IAdd],
    &[Op::UDiv, Op::URem],
    &[Op::Abs, Op::Neg],
    &[Op::FromHalf, Op::FromUint],
];

fn of<const N: usize>(op: Op, operands: [&Tree; N]) -> Tree {
    Tree(op, operands.map(Tree::clone).into())
}

fn word(bits: u32) -> Tree {
    of(Op::Literal(bits), [])
}

/// A conversion as WGSL or GLSL has it.
fn converted(op: Op, x: &Tree, is_wgsl: bool) -> Tree {
    let (floats, plain) = (Convertible::of(op), of(op, [x]));
    if is_wgsl {
        let limit = if op == Op::ToInt { Op::IMin } else { Op::UMin };
        let limited = of(limit, [&plain, &word(floats.greatest() as u32)]);
        return of(Op::Defined(Hazard::Nan), [&of(Op::Equal, [x, x]), &limited]);
    }
    let below = word((floats.least - 1.0).min(floats.least.next_down()).to_bits());
    let bounds = [of(Op::Less, [&below, x]), of(Op::Less, [x, &word(floats.end.to_bits())])];
    of(Op::Defined(Hazard::Conversion), [&of(Op::And, bounds.each_ref()), &plain])
}

/// Each guard, and the operation that it restores.
fn guards() -> Vec<(Tree, Op)> {
    let ([x, y], zero, all) = (INPUTS.map(|it| of(it, [])), word(0), word(TRUE));
    let choose = |test: Tree, yes: &Tree, no: &Tree| of(Op::Select, [&test, yes, no]);
    let (is_positive, size) = (of(Op::Less, [&zero, &x]), of(Op::Abs, [&x]));
    let mut guards = Vec::new();
    for is_wgsl in [false, true] {
        let [end, signed_end] =
            [Convertible::UINT, Convertible::INT].map(|it| word(it.end.to_bits()));
        let rest = choose(is_positive.clone(), &converted(Op::ToUint, &x, is_wgsl), &zero);
        guards.push((choose(of(Op::LessEqual, [&end, &x]), &all, &rest), Op::ToUint));

        let below = choose(of(Op::Less, [&x, &zero]), &word(1 << 31), &zero);
        let outside = choose(is_positive.clone(), &word(TRUE >> 1), &below);
        let inside = converted(Op::ToInt, &x, is_wgsl);
        guards.push((choose(of(Op::Less, [&size, &signed_end]), &inside, &outside), Op::ToInt));

        let is_zero = of(Op::IEqual, [&y, &zero]);
        for op in [Op::UDiv, Op::URem] {
            let result = match is_wgsl {
                true => of(op, [&x, &choose(is_zero.clone(), &word(1), &y)]),
                false => {
                    of(Op::Defined(Hazard::Division), [&of(Op::Not, [&is_zero]), &of(op, [&x, &y])])
                }
            };
            guards.push((choose(is_zero.clone(), &all, &result), op));
        }
    }
    let nearest = of(Op::ToNearestHalf, [&x]);
    let is_farther = of(Op::Less, [&size, &of(Op::Abs, [&of(Op::FromHalf, [&nearest])])]);
    guards.push((choose(is_farther, &of(Op::IAdd, [&nearest, &all]), &nearest), Op::ToHalf));

    let [mips, width] = [Query::Mips, Query::Size(0)]
        .map(|it| Op::Query(Register::new(RegisterClass::Resource, 0), it));
    let exists = of(Op::ULess, [&x, &of(mips, [])]);
    let size = of(Op::Defined(Hazard::Index), [&exists, &of(width, [&x])]);
    guards.push((choose(exists, &size, &zero), width));
    guards
}

impl Tree {
    /// Each tree that differs in one node. When a result is defined is the front end's to say.
    fn slips(&self) -> Vec<Tree> {
        let Tree(op, operands) = self;
        let others = match *op {
            Op::Literal(bits) => {
                [bits.wrapping_add(1), bits.wrapping_sub(1), bits ^ 1 << 31].map(Op::Literal).into()
            }
            Op::Query(view, query) => vec![Op::Query(Register { index: 1, ..view }, query)],
            _ => ALIKE.iter().find(|it| it.contains(op)).map_or(Vec::new(), |it| it.to_vec()),
        };
        let mut slips = Vec::from_iter(others.into_iter().map(|it| Tree(it, operands.clone())));
        let first = usize::from(matches!(op, Op::Defined(_)));
        for (at, operand) in operands.iter().enumerate().skip(first) {
            slips.extend((*op != Op::Select || at > 0).then(|| operand.clone()));
            slips.extend(operand.slips().into_iter().map(|slip| {
                let mut changed = self.clone();
                changed.1[at] = slip;
                changed
            }));
        }
        if operands.len() > 1 && first == 0 {
            let mut swapped = self.clone();
            swapped.1.swap(operands.len() - 1, operands.len() - 2);
            slips.push(swapped);
        }
        slips
    }

    fn build(&self, builder: &mut Builder) -> Value {
        let operands = Vec::from_iter(self.1.iter().map(|it| it.build(builder)));
        builder.op(self.0, &operands)
    }

    fn read(program: &Program, value: Value) -> Self {
        Self(
            program[value].op,
            program[value].operands.iter().map(|&it| Self::read(program, it)).collect(),
        )
    }

    /// What the builder makes of it.
    fn built(&self) -> Self {
        let mut builder = Builder::new(Header::new(d3d11::Stage::Vertex));
        let value = self.build(&mut builder);
        Self::read(builder.program(), value)
    }

    /// Its word, unless that is undefined.
    fn run(&self, inputs: [u32; 2]) -> Option<u32> {
        let operand = |at: usize| self.1[at].run(inputs);
        match self.0 {
            Op::Input(_) => Some(inputs[usize::from(self.0 == INPUTS[1])]),
            Op::Query(view, Query::Mips) => Some(MIPS[view.index as usize]),
            Op::Query(view, _) => Some(MIPS[view.index as usize].saturating_sub(operand(0)?)),
            Op::Select => operand(if operand(0)? != 0 { 1 } else { 2 }),
            Op::Defined(_) => operand(1).filter(|_| operand(0).is_some_and(|it| it != 0)),
            op => {
                let words = Option::<Vec<_>>::from_iter((0..self.1.len()).map(operand))?;
                op.apply(words.len(), |at| words[at])
            }
        }
    }
}

#[test]
fn each_guard_becomes_direct3ds_operation() {
    for (guard, op) in guards() {
        assert_eq!(guard.built().0, op, "{guard:?}");
    }
}

#[test]
fn no_slip_in_a_guard_is_lost() {
    let floats = FLOATS.into_iter().chain([f32::NAN]).flat_map(|it| [it, -it].map(f32::to_bits));
    let words = Vec::from_iter(floats.chain(INTEGERS));
    for slip in guards().iter().flat_map(|it| it.0.slips()) {
        let built = slip.built();
        for inputs in words.iter().flat_map(|&x| words.iter().step_by(4).map(move |&y| [x, y])) {
            // A selection of one value by an undefined test is that value.
            let (expected, found) = (slip.run(inputs), built.run(inputs));
            let is_restored = built.1.iter().all(|it| it.1.is_empty()) && !built.1.is_empty();
            assert!(
                expected == found || (expected.is_none() && !is_restored),
                "{slip:?} on {inputs:x?}"
            );
        }
    }
}
