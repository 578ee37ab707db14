//! Random expressions, whose values must lie in their ranges.

use d3d11::Stage;
use ir::{Builder, Header, Input, Op, Program, Range, Singularity, Value, flushed};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const EXPRESSIONS: u64 = 3_000;
const TRIALS: usize = 40;
const ORDINARY: [f32; 9] = [0.0, -0.0, 0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 1e-40];
const EXTREME: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e38, -1e-30];

fn expression(random: &mut Random) -> Program {
    use Op::*;
    let mut builder = Builder::new(Header::new(Stage::Pixel));
    let mut values = vec![builder.float(0.0), builder.float(1.0)];
    let inputs = [ir::Input::Position(2), ir::Input::Position(3), ir::Input::PrimitiveId];
    let [x, y, count] = inputs.map(|it| builder.op(Input(it), &[]));
    values.extend([x, y, builder.op(FromInt, &[count]), builder.op(FromUint, &[count])]);
    let unary = [Neg, Abs, Saturate, Rcp, Sqrt, Rsq, Exp2, Log2, Sin, Fract, Floor];
    for _ in 0..12 {
        let [a, b, c] = [(); 3].map(|()| *values.choose(random).unwrap());
        let last = values[values.len() - 1];
        values.push(match random.random_range(0..4) {
            0 => builder.op(*unary.choose(random).unwrap(), &[a]),
            1 => builder.op(*[Add, Mul, Div, Min, Max].choose(random).unwrap(), &[a, b]),
            2 => builder.op(Div, &[a, b]),
            _ => {
                let guarded = builder[last].operands.last().copied().unwrap_or(a);
                let (test, mut sides) =
                    match *[Less, LessEqual, ILess, ULess].choose(random).unwrap() {
                        test @ (Less | LessEqual) => (test, [guarded, b]),
                        test => (test, [count, values[0]]),
                    };
                sides.rotate_left(random.random_range(0..2));
                let test = builder.op(test, &sides);
                builder.op(Select, &if random.random() { [test, last, c] } else { [test, c, last] })
            }
        });
    }
    builder.program().clone()
}

fn holds(range: &Range, float: f32, is_ordinary: bool) -> bool {
    let floats = range.floats;
    let (is_inside, kind) = match float {
        _ if float.is_nan() => (floats.has_nan, Singularity::Nan),
        _ if float.is_finite() => ((floats.low..=floats.high).contains(&float), Singularity::None),
        _ => ((floats.low..=floats.high).contains(&float), Singularity::Infinite),
    };
    is_inside && (!is_ordinary || kind <= floats.worst)
}

#[test]
fn values_lie_in_their_ranges() {
    for seed in 0..EXPRESSIONS {
        let mut random = Random::seed_from_u64(seed);
        let program = expression(&mut random);
        let ranges = program.ranges();
        for trial in 0..TRIALS {
            let (mut words, mut is_ordinary) = (Vec::<u32>::new(), true);
            for ((value, node), range) in program.iter().zip(&ranges) {
                let word = |it: Value| words[it.index()];
                let bits = match node.op {
                    Op::Input(Input::PrimitiveId) => random.random_range(-1..3_i32).cast_unsigned(),
                    Op::Input(_) if trial % 2 == 1 && random.random() => {
                        is_ordinary = false;
                        EXTREME.choose(&mut random).unwrap().to_bits()
                    }
                    Op::Input(_) => ORDINARY.choose(&mut random).unwrap().to_bits(),
                    op => op.apply(node.operands.len(), |at| word(node.operands[at])).unwrap(),
                };
                let float = flushed(bits);
                if node.op.gives_float() || node.op == Op::Select {
                    let is_plain = |&it: &Value| flushed(word(it)).is_normal();
                    let overflows = float.is_infinite() && node.operands.iter().all(is_plain);
                    is_ordinary &= !overflows || matches!(node.op, Op::Exp2 | Op::Select);
                    let is_right = holds(range, float, is_ordinary);
                    assert!(is_right, "{value} is {float}, outside {range:?}, in\n{program}");
                }
                words.push(bits);
            }
        }
    }
}
