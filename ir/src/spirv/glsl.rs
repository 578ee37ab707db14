//! The functions of `GLSL.std.450` that work lane by lane.

use super::{Reader, composite::two_vectors, parse::Instruction, types::Type, unsupported};
use crate::{Error, Hazard, Op, Value};
use rspirv::spirv::GlslStd450Op as Glsl;
use std::f64::consts::{LN_2, LOG2_E, PI};

impl Reader<'_> {
    pub(super) fn extended(
        &mut self,
        instruction: Instruction,
        ty: &Type,
    ) -> Result<Vec<Value>, Error> {
        use Glsl::*;
        let ([set, number], ids) = instruction.split()?;
        let function = Glsl::from_u32(number).filter(|_| self.parsed.glsl.contains(&set));
        let function = function.ok_or_else(|| unsupported("an extended instruction"))?;
        let unknown = || unsupported(format_args!("the function {function:?}"));
        let words = match (function, ids) {
            _ if self.has_double(ty, ids) => self.double_function(function, ids),
            (InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset, _) => {
                return self.interpolate(function, ids);
            }
            (Modf | Frexp, &[x, pointer]) => {
                let parts = self.lanewise(&[x], |own, x| Some(own.parts(function, x[0])));
                let (first, second): (_, Vec<_>) = parts.ok_or_else(unknown)?.into_iter().unzip();
                self.store(&self.pointer(pointer)?, &second)?;
                Some(first)
            }
            (ModfStruct | FrexpStruct, [_]) => {
                self.lanewise(ids, |own, x| Some(own.parts(function, x[0]))).map(two_vectors)
            }
            _ => (self.packing(function, ids).or_else(|| self.geometric(function, ids)))
                .or_else(|| self.lanewise(ids, |own, words| own.function(function, words))),
        };
        words.ok_or_else(unknown)
    }

    fn function(&mut self, function: Glsl, words: &[Value]) -> Option<Value> {
        use Glsl::*;
        let plain = match (function, words) {
            (RoundEven, [_]) => Op::Round,
            (Trunc, [_]) => Op::Trunc,
            (Floor, [_]) => Op::Floor,
            (Ceil, [_]) => Op::Ceil,
            (Fract, [_]) => Op::Fract,
            (FAbs, [_]) => Op::Abs,
            (Sin, [_]) => Op::Sin,
            (Cos, [_]) => Op::Cos,
            (Atan, [_]) => Op::Atan,
            (Exp2, [_]) => Op::Exp2,
            (FindILsb, [_]) => Op::LowestBit,
            (FindUMsb, [_]) => Op::HighestBit,
            (NMin, [_, _]) => Op::Min,
            (NMax, [_, _]) => Op::Max,
            (UMin, [_, _]) => Op::UMin,
            (UMax, [_, _]) => Op::UMax,
            (SMin, [_, _]) => Op::IMin,
            (SMax, [_, _]) => Op::IMax,
            (_, &[x]) => return self.of_one(function, x).or_else(|| self.hyperbolic(function, x)),
            (_, &[a, b]) => return self.of_two(function, a, b),
            (_, &[a, b, c]) => return self.of_three(function, a, b, c),
            _ => return None,
        };
        Some(self.op(plain, words))
    }

    fn of_one(&mut self, function: Glsl, x: Value) -> Option<Value> {
        use Glsl::*;
        Some(match function {
            Round => self.round(x),
            SAbs => self.magnitude(x),
            FSign => {
                let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|it| self.float(it));
                let [is_above, is_below] = [[zero, x], [x, zero]].map(|it| self.op(Op::Less, &it));
                let rest = self.op(Op::Select, &[is_below, minus_one, zero]);
                let sign = self.op(Op::Select, &[is_above, one, rest]);
                self.of_numbers(&[x], sign)
            }
            SSign => {
                let at_least = self.with(Op::IMax, x, u32::MAX);
                self.with(Op::IMin, at_least, 1)
            }
            FindSMsb => {
                let sign = self.with(Op::IShr, x, 31);
                let bits = self.op(Op::Xor, &[x, sign]);
                self.op(Op::HighestBit, &[bits])
            }
            Radians => self.with_float(Op::Mul, x, (PI / 180.0) as f32),
            Degrees => self.with_float(Op::Mul, x, (180.0 / PI) as f32),
            Tan => {
                let ratio = [Op::Sin, Op::Cos].map(|op| self.op(op, &[x]));
                self.op(Op::Div, &ratio)
            }
            Asin | Acos => {
                let angle = self.op(if function == Asin { Op::Asin } else { Op::Acos }, &[x]);
                let ends = [self.float(1.0), self.op(Op::Abs, &[x])];
                let is_outside = self.op(Op::Less, &ends);
                self.undefined_if(Hazard::Domain, is_outside, angle)
            }
            Exp => {
                let exponent = self.with_float(Op::Mul, x, LOG2_E as f32);
                self.op(Op::Exp2, &[exponent])
            }
            Log => self.natural_log(x),
            Log2 => self.outside(Op::Log2, x, Op::LessEqual),
            Sqrt => self.outside(Op::Sqrt, x, Op::Less),
            InverseSqrt => self.outside(Op::Rsq, x, Op::LessEqual),
            _ => return None,
        })
    }

    /// By the formulas that Vulkan takes their precision from.
    fn hyperbolic(&mut self, function: Glsl, x: Value) -> Option<Value> {
        use Glsl::*;
        Some(match function {
            Sinh | Cosh | Tanh => {
                let exponent = self.with_float(Op::Mul, x, LOG2_E as f32);
                let negated = self.op(Op::Neg, &[exponent]);
                let [up, down] = [exponent, negated].map(|it| self.op(Op::Exp2, &[it]));
                let (difference, sum) = (self.subtract(up, down), self.op(Op::Add, &[up, down]));
                match function {
                    Sinh => self.with_float(Op::Mul, difference, 0.5),
                    Cosh => self.with_float(Op::Mul, sum, 0.5),
                    _ => self.op(Op::Div, &[difference, sum]),
                }
            }
            Asinh | Acosh => {
                let square = self.op(Op::Mul, &[x, x]);
                let moved =
                    self.with_float(Op::Add, square, if function == Asinh { 1.0 } else { -1.0 });
                let root = self.outside(Op::Sqrt, moved, Op::Less);
                let sum = self.op(Op::Add, &[x, root]);
                self.natural_log(sum)
            }
            Atanh => {
                let one = self.float(1.0);
                let ratio = [self.op(Op::Add, &[one, x]), self.subtract(one, x)];
                let (ratio, is_pole) = (self.op(Op::Div, &ratio), self.op(Op::Equal, &[x, one]));
                let log = self.natural_log(ratio);
                let half = self.with_float(Op::Mul, log, 0.5);
                self.undefined_if(Hazard::Domain, is_pole, half)
            }
            _ => return None,
        })
    }

    fn of_two(&mut self, function: Glsl, a: Value, b: Value) -> Option<Value> {
        use Glsl::*;
        let (result, is_outside) = match function {
            FMin | FMax => {
                let result = self.op(if function == FMin { Op::Min } else { Op::Max }, &[a, b]);
                return Some(self.of_numbers(&[a, b], result));
            }
            // The languages, and the drivers, disagree on which side a NaN falls.
            Step => {
                let operands = [self.op(Op::LessEqual, &[a, b]), self.float(1.0), self.word(0)];
                let step = self.op(Op::Select, &operands);
                return Some(self.of_numbers(&[a, b], step));
            }
            Atan2 => {
                let are_zero = [a, b].map(|it| self.with_float(Op::Equal, it, 0.0));
                (self.op(Op::Atan2, &[a, b]), self.all(are_zero))
            }
            Pow => {
                let log = self.op(Op::Log2, &[a]);
                let exponent = self.op(Op::Mul, &[log, b]);
                let pole =
                    [self.with_float(Op::Equal, a, 0.0), self.with_float(Op::LessEqual, b, 0.0)];
                let faults = [self.with_float(Op::Less, a, 0.0), self.all(pole)];
                (self.op(Op::Exp2, &[exponent]), self.op(Op::Or, &faults))
            }
            Ldexp => {
                let (exponent, most) = (self.op(Op::FromInt, &[b]), self.word(127));
                let scale = self.op(Op::Exp2, &[exponent]);
                (self.op(Op::Mul, &[a, scale]), self.op(Op::ILess, &[most, b]))
            }
            _ => return None,
        };
        Some(self.undefined_if(Hazard::Domain, is_outside, result))
    }

    fn of_three(&mut self, function: Glsl, a: Value, b: Value, c: Value) -> Option<Value> {
        use Glsl::*;
        Some(match function {
            // WGSL too lets a driver take the median of three floats.
            FClamp | NClamp | UClamp | SClamp => {
                let [max, min, less] = match function {
                    UClamp => [Op::UMax, Op::UMin, Op::ULess],
                    SClamp => [Op::IMax, Op::IMin, Op::ILess],
                    _ => [Op::Max, Op::Min, Op::Less],
                };
                let at_least = self.op(max, &[a, b]);
                let (clamped, is_empty) = (self.op(min, &[at_least, c]), self.op(less, &[c, b]));
                let clamped = self.undefined_if(Hazard::Bounds, is_empty, clamped);
                if function == FClamp { self.of_numbers(&[a, b, c], clamped) } else { clamped }
            }
            FMix => {
                let range = self.subtract(b, a);
                let step = self.op(Op::Mul, &[c, range]);
                self.op(Op::Add, &[a, step])
            }
            Fma => {
                let product = self.op(Op::Mul, &[a, b]);
                self.op(Op::Add, &[product, c])
            }
            SmoothStep => {
                let (offset, range) = (self.subtract(c, a), self.subtract(b, a));
                let scale = self.op(Op::Rcp, &[range]);
                let fraction = self.op(Op::Mul, &[offset, scale]);
                let t = self.saturate(fraction);
                let falling = self.with_float(Op::Mul, t, -2.0);
                let factors = [self.op(Op::Mul, &[t, t]), self.with_float(Op::Add, falling, 3.0)];
                self.op(Op::Mul, &factors)
            }
            _ => return None,
        })
    }

    /// The fraction and the whole part, or the significand and the exponent.
    fn parts(&mut self, function: Glsl, x: Value) -> (Value, Value) {
        if let Glsl::Modf | Glsl::ModfStruct = function {
            let whole = self.op(Op::Trunc, &[x]);
            let fraction = self.subtract(x, whole);
            return (self.of_numbers(&[fraction], fraction), whole);
        }
        let (is_zero, zero) = (self.with_float(Op::Equal, x, 0.0), self.word(0));
        let digits = self.with(Op::And, x, !f32::INFINITY.to_bits());
        let significand = self.with(Op::Or, digits, 0.5f32.to_bits());
        let field = self.with(Op::And, x, f32::INFINITY.to_bits());
        let biased = self.with(Op::UShr, field, 23);
        let exponent = self.with(Op::IAdd, biased, 126u32.wrapping_neg());
        let is_finite = self.with(Op::ULess, biased, 255);
        let mut part = |value| {
            let value = self.op(Op::Select, &[is_zero, zero, value]);
            self.defined(Hazard::Conversion, is_finite, value)
        };
        (part(significand), part(exponent))
    }

    /// A function that is undefined where `fails` compares its operand with zero.
    fn outside(&mut self, op: Op, x: Value, fails: Op) -> Value {
        let (result, fails) = (self.op(op, &[x]), self.with_float(fails, x, 0.0));
        self.undefined_if(Hazard::Domain, fails, result)
    }

    fn natural_log(&mut self, x: Value) -> Value {
        let log = self.outside(Op::Log2, x, Op::LessEqual);
        self.with_float(Op::Mul, log, LN_2 as f32)
    }

    /// GLSL's `round`, which may take a half either way.
    pub(super) fn round(&mut self, x: Value) -> Value {
        let (rounded, fraction) = (self.op(Op::Round, &[x]), self.op(Op::Fract, &[x]));
        let is_tie = self.with_float(Op::Equal, fraction, 0.5);
        self.undefined_if(Hazard::Tie, is_tie, rounded)
    }

    pub(super) fn saturate(&mut self, x: Value) -> Value {
        let saturated = self.op(Op::Saturate, &[x]);
        self.of_numbers(&[x], saturated)
    }
}
