//! Doubles, each of which fills the lanes xy or zw, low word first.

use super::convert::{to_signed, to_unsigned};
use crate::lift::Lifter;
use crate::lift::error::Result;
use crate::lift::values::{Lanes, Value, Values, ZEROS};
use crate::lift::writer::{BOOL, FLOAT, Id, UINT, vector};
use crate::{Instruction, Mask, Opcode, Role, ValueType};
use spirv::{GlslStd450Op as Glsl, Op};

/// The two words of a double. A 32-bit source has its value in both.
type Pair = [Value; 2];

impl Lifter<'_> {
    pub(super) fn lift_double(&mut self, ins: &Instruction) -> Result {
        let (roles, written) = (ins.opcode.roles(), ins.operands[0].mask());
        let is_wide = roles[0] == Role::Destination(ValueType::Double);
        let mut read = [ZEROS; 3];
        for position in 1..roles.len() {
            read[position - 1] = self.source(ins, position, Mask::ALL)?;
        }
        // A 32-bit source has x for the first pair and y for the second.
        let sources = |pair: usize| -> [Pair; 3] {
            std::array::from_fn(|source| match roles.get(source + 1) {
                Some(Role::Source(ValueType::Double)) => [0, 1].map(|i| read[source][2 * pair + i]),
                _ => [read[source][pair]; 2],
            })
        };
        let mut lanes: Lanes = ZEROS;
        if !is_wide {
            for (rank, lane) in written.lanes().take(2).enumerate() {
                lanes[lane] = narrow(&mut self.values, ins.opcode, sources(rank));
            }
            return self.result(ins, 0, lanes);
        }
        for pair in (0..2).filter(|pair| written.0 >> (2 * pair) & 3 != 0) {
            let mut words = wide(&mut self.values, ins.opcode, sources(pair));
            if ins.saturate {
                words = saturate(&mut self.values, words);
            }
            lanes[2 * pair..][..2].copy_from_slice(&words);
        }
        self.write(&ins.operands[0], lanes)
    }
}

fn join(values: &mut Values, words: Pair) -> Id {
    let w = values.w;
    w.bitcast(w.double(), w.construct(UINT, &words.map(|word| values.bits(word))))
}

fn split(values: &mut Values, double: Id) -> Pair {
    let (w, words) = (values.w, values.w.bitcast(vector(UINT, 2), double));
    [0, 1].map(|index| values.untyped(w.extract(UINT, words, index)))
}

fn saturate(values: &mut Values, words: Pair) -> Pair {
    let (w, x) = (values.w, join(values, words));
    let capped = w.glsl2(Glsl::NMin, w.double(), x, 1f64);
    split(values, w.select(w.double(), w.test(Op::FOrdGreaterThan, x, 0f64), capped, 0f64))
}

/// An instruction that gives a double.
fn wide(values: &mut Values, opcode: Opcode, [a, b, c]: [Pair; 3]) -> Pair {
    match opcode {
        Opcode::Dmov => return a,
        Opcode::Dmovc => {
            let truth = values.truth(a[0]);
            return [0, 1].map(|word| values.select(truth, b[word], c[word]));
        }
        _ => {}
    }
    let (w, ty) = (values.w, values.w.double());
    let double = match opcode {
        Opcode::Dadd => w.exact(w.binary(Op::FAdd, ty, join(values, a), join(values, b))),
        Opcode::Dmul => w.exact(w.binary(Op::FMul, ty, join(values, a), join(values, b))),
        Opcode::Ddiv => w.exact(w.binary(Op::FDiv, ty, join(values, a), join(values, b))),
        Opcode::Drcp => w.exact(w.binary(Op::FDiv, ty, 1f64, join(values, a))),
        Opcode::Dfma => super::fused::multiply_add(w, [a, b, c].map(|pair| join(values, pair))),
        Opcode::Dmin => w.glsl2(Glsl::NMin, ty, join(values, a), join(values, b)),
        Opcode::Dmax => w.glsl2(Glsl::NMax, ty, join(values, a), join(values, b)),
        Opcode::Ftod => w.unary(Op::FConvert, ty, values.operand(a[0])),
        Opcode::Itod => w.unary(Op::ConvertSToF, ty, values.bits(a[0])),
        Opcode::Utod => w.unary(Op::ConvertUToF, ty, values.bits(a[0])),
        _ => unreachable!("{opcode} gives no double"),
    };
    split(values, double)
}

/// An instruction that takes doubles and gives 32 bits.
fn narrow(values: &mut Values, opcode: Opcode, [a, b, _]: [Pair; 3]) -> Value {
    let (w, a) = (values.w, join(values, a));
    let test = match opcode {
        Opcode::Dtof => return values.owed(w.unary(Op::FConvert, FLOAT, a)),
        Opcode::Dtoi => return values.untyped(to_signed(w, w.double(), a, f64::from)),
        Opcode::Dtou => return values.untyped(to_unsigned(w, w.double(), a, f64::from)),
        Opcode::Deq => Op::FOrdEqual,
        Opcode::Dne => Op::FUnordNotEqual,
        Opcode::Dlt => Op::FOrdLessThan,
        Opcode::Dge => Op::FOrdGreaterThanEqual,
        _ => unreachable!("{opcode} takes no double"),
    };
    // NVIDIA takes a constant to equal itself, though it may be NaN, so that is tested apart.
    let (compared, is_nan) = (w.test(test, a, join(values, b)), w.unary(Op::IsNan, BOOL, a));
    let truth = match opcode {
        Opcode::Dne => w.test(Op::LogicalOr, compared, is_nan),
        _ => w.test(Op::LogicalAnd, compared, w.unary(Op::LogicalNot, BOOL, is_nan)),
    };
    values.mask(truth)
}
