//! What each operation computes from its operands alone.

use crate::{Atomic, Double, Number, Op, TRUE};
use half::f16;

const SIGN: u32 = 1 << 31;

/// The float that arithmetic reads in some bits, or leaves of them: a denormal is the zero of its sign.
#[inline(always)]
pub fn flushed(bits: u32) -> f32 {
    f32::from_bits(if bits & f32::INFINITY.to_bits() == 0 { bits & SIGN } else { bits })
}

#[inline(always)]
fn word(result: f32) -> u32 {
    flushed(result.to_bits()).to_bits()
}

#[inline(always)]
fn truth(holds: bool) -> u32 {
    if holds { TRUE } else { 0 }
}

/// A lone NaN gives the other operand, and −0 is below +0.
#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

impl Op {
    /// The result for `count` operands, unless it depends on more than them or is undefined.
    ///
    /// Results are correctly rounded, and a dot product is summed in order without fusing. The
    /// condition of [`Op::Defined`] is the caller's to look at.
    #[inline(always)]
    pub fn apply(self, count: usize, operand: impl Fn(usize) -> u32) -> Option<u32> {
        use Op::*;
        let float = |at| flushed(operand(at));
        let wide = |at| f64::from(float(at));
        let int = |at| operand(at).cast_signed();
        let rounded = |result: f64| word(result as f32);
        Some(match self {
            Literal(bits) => bits,
            Copy => operand(0),
            Add => word(float(0) + float(1)),
            Mul => word(float(0) * float(1)),
            Div => word(float(0) / float(1)),
            Neg => word(-float(0)),
            Abs => word(float(0).abs()),
            Min => rounded(least(wide(0), wide(1))),
            Max => rounded(-least(-wide(0), -wide(1))),
            Saturate => word(if float(0) > 0.0 { float(0).min(1.0) } else { 0.0 }),
            Dot => {
                let product = |at| word(float(at) * float(at + count / 2));
                (1..count / 2).fold(product(0), |sum, at| word(flushed(product(at)) + flushed(sum)))
            }
            Rcp => word(float(0).recip()),
            Sqrt => word(float(0).sqrt()),
            Rsq => rounded(wide(0).sqrt().recip()),
            Exp2 => rounded(wide(0).exp2()),
            Log2 => rounded(wide(0).log2()),
            Sin => rounded(wide(0).sin()),
            Cos => rounded(wide(0).cos()),
            Asin => rounded(wide(0).asin()),
            Acos => rounded(wide(0).acos()),
            Atan => rounded(wide(0).atan()),
            Atan2 => rounded(wide(0).atan2(wide(1))),
            // The subtraction rounds to 1 for a tiny negative number.
            Fract => word((float(0) - float(0).floor()).clamp(0.0, 1f32.next_down())),
            Floor => word(float(0).floor()),
            Ceil => word(float(0).ceil()),
            Trunc => word(float(0).trunc()),
            Round => word(float(0).round_ties_even()),
            Less => truth(float(0) < float(1)),
            LessEqual => truth(float(0) <= float(1)),
            Equal => truth(float(0) == float(1)),

            IAdd => operand(0).wrapping_add(operand(1)),
            INeg => operand(0).wrapping_neg(),
            IMul => operand(0).wrapping_mul(operand(1)),
            IMulHigh => ((i64::from(int(0)) * i64::from(int(1))) >> 32) as u32,
            UMulHigh => ((u64::from(operand(0)) * u64::from(operand(1))) >> 32) as u32,
            UDiv => operand(0).checked_div(operand(1)).unwrap_or(u32::MAX),
            URem => operand(0).checked_rem(operand(1)).unwrap_or(u32::MAX),
            IMin => int(0).min(int(1)).cast_unsigned(),
            IMax => int(0).max(int(1)).cast_unsigned(),
            UMin => operand(0).min(operand(1)),
            UMax => operand(0).max(operand(1)),
            IEqual => truth(operand(0) == operand(1)),
            ILess => truth(int(0) < int(1)),
            ULess => truth(operand(0) < operand(1)),

            And => operand(0) & operand(1),
            Or => operand(0) | operand(1),
            Xor => operand(0) ^ operand(1),
            Not => !operand(0),
            Shl => operand(0).wrapping_shl(operand(1)),
            UShr => operand(0).wrapping_shr(operand(1)),
            IShr => int(0).wrapping_shr(operand(1)).cast_unsigned(),
            CountBits => operand(0).count_ones(),
            ReverseBits => operand(0).reverse_bits(),
            LowestBit => {
                (operand(0) & operand(0).wrapping_neg()).checked_ilog2().unwrap_or(u32::MAX)
            }
            HighestBit => operand(0).checked_ilog2().unwrap_or(u32::MAX),

            // Rust's casts truncate, saturate and take NaN to 0, as Direct3D does.
            ToInt => (float(0) as i32).cast_unsigned(),
            ToUint => float(0) as u32,
            FromInt => (int(0) as f32).to_bits(),
            FromUint => (operand(0) as f32).to_bits(),
            ToHalf => {
                let nearest = f16::from_f32(float(0));
                u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > float(0).abs())
            }
            ToNearestHalf => f16::from_f32(float(0)).to_bits().into(),
            FromHalf => f16::from_bits(operand(0) as u16).to_f32().to_bits(),
            Double(op, half) => (op.apply(&operand) >> (32 * half)) as u32,

            Select => operand(if operand(0) != 0 { 1 } else { 2 }),
            Pick if (operand(0) as usize) < count - 1 => operand(1 + operand(0) as usize),
            Defined(_) => operand(1),
            Index(bounds) if bounds.clamps || operand(1) < bounds.length => {
                operand(1).min(bounds.length.saturating_sub(1))
            }
            _ => return None,
        })
    }
}

impl Double {
    fn apply(self, operand: &dyn Fn(usize) -> u32) -> u64 {
        let double = |at: usize| {
            f64::from_bits(u64::from(operand(2 * at + 1)) << 32 | u64::from(operand(2 * at)))
        };
        match self {
            Self::Add => (double(0) + double(1)).to_bits(),
            Self::Mul => (double(0) * double(1)).to_bits(),
            Self::Div => (double(0) / double(1)).to_bits(),
            Self::Fma => double(0).mul_add(double(1), double(2)).to_bits(),
            Self::Min => least(double(0), double(1)).to_bits(),
            Self::Max => (-least(-double(0), -double(1))).to_bits(),
            Self::Less => truth(double(0) < double(1)).into(),
            Self::LessEqual => truth(double(0) <= double(1)).into(),
            Self::Equal => truth(double(0) == double(1)).into(),
            Self::To(Number::Float) => word(double(0) as f32).into(),
            Self::To(Number::Int) => (double(0) as i32).cast_unsigned().into(),
            Self::To(Number::Uint) => (double(0) as u32).into(),
            Self::From(Number::Float) => f64::from(flushed(operand(0))).to_bits(),
            Self::From(Number::Int) => f64::from(operand(0).cast_signed()).to_bits(),
            Self::From(Number::Uint) => f64::from(operand(0)).to_bits(),
        }
    }
}

impl Atomic {
    /// The word that it leaves in the place of `found`. Only a compare-exchange reads `expected`.
    pub fn apply(self, found: u32, expected: u32, word: u32) -> u32 {
        let op = match self {
            Self::Exchange => return word,
            Self::CompareExchange => return if found == expected { word } else { found },
            Self::Add => Op::IAdd,
            Self::And => Op::And,
            Self::Or => Op::Or,
            Self::Xor => Op::Xor,
            Self::IMin => Op::IMin,
            Self::IMax => Op::IMax,
            Self::UMin => Op::UMin,
            Self::UMax => Op::UMax,
        };
        op.apply(2, |at| [found, word][at]).expect("integer arithmetic has a result")
    }
}
