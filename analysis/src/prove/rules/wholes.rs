//! Floats that do exactly what some bits of an integer do.

use crate::prove::terms::{ONE, Term, Terms};
use ir::Op;

/// The bits of a float below its exponent.
const MANTISSA: u32 = (1 << (f32::MANTISSA_DIGITS - 1)) - 1;

impl Terms {
    /// The whole part or the fraction of a count over a power of two.
    pub(super) fn rewrite_wholes(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        if let (Op::Less | Op::LessEqual | Op::Equal, &[a, b]) = (op, operands) {
            return self.compared_wholes(op, a, b);
        }
        let (Op::Fract | Op::Trunc | Op::ToInt, &[quotient]) = (op, operands) else { return None };
        let (float, factor) = self.with_literal(quotient, Op::Mul)?;
        let [count] = self.operands(float, Op::FromInt)?;
        let shift =
            (1..f32::MANTISSA_DIGITS).find(|&it| (1.0 / (1 << it) as f32).to_bits() == factor)?;
        (self.integers(count).unsigned[1] <= 1 << f32::MANTISSA_DIGITS).then(|| {
            if op == Op::Fract {
                let rest = self.with(Op::And, count, (1 << shift) - 1);
                let rest = self.make(Op::FromInt, &[rest]);
                return self.with(Op::Mul, rest, factor);
            }
            let whole = self.with(Op::UShr, count, shift);
            if op == Op::Trunc { self.make(Op::FromInt, &[whole]) } else { whole }
        })
    }

    /// Rounding keeps the order of two integers, and keeps them apart if one is far from being rounded.
    fn compared_wholes(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let ([a], [b]) = (self.operands(a, Op::FromInt)?, self.operands(b, Op::FromInt)?);
        let is_exact = |it| {
            self.integers(it)
                .signed
                .iter()
                .all(|end| end.unsigned_abs() < 1 << f32::MANTISSA_DIGITS)
        };
        (is_exact(a) || is_exact(b)).then(|| match op {
            Op::Less => self.make(Op::ILess, &[a, b]),
            Op::Equal => self.make(Op::IEqual, &[a, b]),
            _ => {
                let is_above = self.make(Op::ILess, &[b, a]);
                self.not(is_above)
            }
        })
    }

    /// The float of a word that has bits put below the exponent of one, as random numbers are made.
    pub fn of_mantissa(&mut self, word: Term) -> Option<Term> {
        let (bits, _) =
            [Op::Or, Op::IAdd].into_iter().find_map(|op| self.with_literal(word, op)).filter(
                |&(bits, base)| base == ONE && self.integers(bits).unsigned[1] <= MANTISSA,
            )?;
        let count = self.make(Op::FromInt, &[bits]);
        let fraction = self.with(Op::Mul, count, f32::EPSILON.to_bits());
        Some(self.with(Op::Add, fraction, ONE))
    }
}
