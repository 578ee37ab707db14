//! Float arithmetic in few operations, without those that ranges show to do nothing.

use crate::prove::terms::{ONE, Term, Terms};
use ir::{Op, Operands};

const MINUS_ONE: u32 = (-1f32).to_bits();
/// The highest power that is spelt as a product.
const MAX_POWER: f64 = 64.0;

/// The largest whole number whose sum with another keeps most of that one's fraction.
const MAX_WHOLE: f32 = 64.0;

impl Terms {
    pub(super) fn rewrite_floats(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        let (&a, &b) = (operands.first()?, operands.last()?);
        let are_numbers = operands.iter().all(|&it| self.number(it).is_some());
        Some(match op {
            Neg => self.with(Mul, a, MINUS_ONE),
            Div if !are_numbers => {
                let reciprocal = self.make(Rcp, &[b]);
                self.make(Mul, &[a, reciprocal])
            }
            Rsq => {
                let root = self.make(Sqrt, &[a]);
                self.make(Rcp, &[root])
            }
            Saturate => {
                let raised = self.with(Max, a, 0);
                self.with(Min, raised, ONE)
            }
            Dot => {
                let (left, right) = operands.split_at(operands.len() / 2);
                let products = Operands::from_iter(
                    left.iter().zip(right).map(|(&x, &y)| self.make(Mul, &[x, y])),
                );
                products.into_iter().reduce(|sum, product| self.make(Add, &[sum, product]))?
            }
            Add if self.literal(a) == Some(0) => b,
            Add if self.literal(b) == Some(0) => a,
            Add if let Some(centre) = self.recentred(a, b).or_else(|| self.recentred(b, a)) => {
                centre
            }
            Add if a == b && !are_numbers => self.with(Mul, a, 2f32.to_bits()),
            Add if self.is_written_negation(a, b) && self.assume_finite(a.min(b)) => self.word(0),
            Mul => return self.product(a, b).or_else(|| self.product(b, a)),
            Min | Max if a == b => a,
            Min | Max => return self.extreme(op, a, b).or_else(|| self.extreme(op, b, a)),
            Abs if self.floats(a).low >= 0.0 => a,
            Abs if self.floats(a).high <= 0.0 => self.make(Neg, &[a]),
            Abs if self[a].op == Rcp => {
                let size = self.make(Abs, &[self[a].operands[0]]);
                self.make(Rcp, &[size])
            }
            Abs if self[a].op == Mul && self.word_of(a).is_none() => {
                let factors = [0, 1].map(|at| self.make(Abs, &[self[a].operands[at]]));
                self.make(Mul, &factors)
            }
            Abs if let Some((raised, most)) = self.with_literal(a, Min) => {
                let is_even = |it: &(Term, u32)| {
                    f32::from_bits(it.1) == -f32::from_bits(most) && f32::from_bits(most) > 0.0
                };
                let (value, _) = self.with_literal(raised, Max).filter(is_even)?;
                let size = self.make(Abs, &[value]);
                self.with(Min, size, most)
            }
            Rcp if !are_numbers => return self.reciprocal(a),
            Sqrt if self[a].op == Mul && self.word_of(a).is_none() && !are_numbers => {
                let factors = self.operands::<2>(a, Mul).filter(|it| {
                    it[0] != it[1] && it.iter().all(|&it| self.floats(it).low >= 0.0)
                })?;
                let roots = factors.map(|it| self.make(Sqrt, &[it]));
                self.make(Mul, &roots)
            }
            Exp2 if !are_numbers => return self.power(a),
            Floor | Ceil | Trunc | Round | Less | LessEqual | Equal | ToInt | ToUint | ToHalf
            | ToNearestHalf
                if are_numbers =>
            {
                let bits = op.apply(operands.len(), |at| {
                    self.number(operands[at]).map_or(0, |it| it.bits())
                })?;
                self.word(bits)
            }
            Equal => return self.is_zero(a, b).or_else(|| self.is_zero(b, a)),
            Floor | Ceil | Trunc | Round if self.is_whole(a) => a,
            Floor | Trunc | ToInt | ToUint if let Some(centre) = self.pixel_centre(a) => {
                self.make(op, &[centre])
            }
            Floor if self.floats(a).low >= 0.0 => self.make(Trunc, &[a]),
            Fract => {
                let is_small = |bits| {
                    f32::from_bits(bits).fract() == 0.0 && f32::from_bits(bits).abs() <= MAX_WHOLE
                };
                let (rest, _) = self.with_literal(a, Add).filter(|it| is_small(it.1))?;
                self.make(Fract, &[rest])
            }
            ToInt | ToUint => return self.conversion(op, a),
            FromUint if self.integers(a).is_natural() => self.make(FromInt, &[a]),
            FromInt if self[a].op == ToInt && self.fits(self[a].operands[0], -2e9, 2e9) => {
                self.make(Trunc, &[self[a].operands[0]])
            }
            FromHalf if self.integers(a).bits > 0xFFFF => {
                let low = self.with(And, a, 0xFFFF);
                return (self.integers(low).bits <= 0xFFFF).then(|| self.make(FromHalf, &[low]));
            }
            _ => return None,
        })
    }

    fn product(&mut self, a: Term, b: Term) -> Option<Term> {
        match (self.literal(b), self[a].op) {
            (Some(ONE), op) if self.facts(a).is_float => {
                self.lerp_ends.extend((op == Op::Add).then_some(a));
                Some(a)
            }
            (Some(ONE), op @ (Op::Select | Op::Pick | Op::Defined(_))) => {
                let mut operands = self[a].operands.clone();
                operands[1..].iter_mut().for_each(|it| *it = self.float(*it));
                Some(self.make(op, &operands))
            }
            (Some(0), _) => self.assume_finite(a).then_some(b),

            (Some(MINUS_ONE), Op::Mul) => {
                self.with_literal(a, Op::Mul).filter(|it| it.1 == MINUS_ONE).map(|it| it.0)
            }
            // A sign stands outside its product, wherever the source has put it.
            (_, Op::Mul) if let Some((size, MINUS_ONE)) = self.with_literal(a, Op::Mul) => {
                let product = self.make(Op::Mul, &[size, b]);
                Some(self.make(Op::Neg, &[product]))
            }
            _ => self.remainder(a, b),
        }
    }

    fn extreme(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let (x, y) = (self.floats(a), self.floats(b));
        let wins = if op == Op::Max { x.low >= y.high } else { x.high <= y.low };
        if (wins && self.assume_number(a)) || (self[a].op == op && self[a].operands.contains(&b)) {
            return Some(a);
        } else if op == Op::Max && self.is_negation(a, b) {
            return Some(self.make(Op::Abs, &[a.min(b)]));
        }
        // A clamp raises first. The order matters only to a NaN, or if the bounds cross.
        let [p, q] =
            self.operands(a, Op::Min).filter(|_| op == Op::Max && self.number(b).is_some())?;
        let (value, high) = if self.number(p).is_some() { (q, p) } else { (p, q) };
        (self.number(high)?.value >= f64::from(y.high) && self.assume_number(value)).then(|| {
            let raised = self.make(Op::Max, &[value, b]);
            self.make(Op::Min, &[raised, high])
        })
    }

    /// FXC asks whether `any` lane is set by the sum of their squares.
    fn is_zero(&mut self, a: Term, zero: Term) -> Option<Term> {
        let (0, &[x, y]) = (self.literal(zero)?, &self[a].operands[..]) else { return None };
        let is_sum =
            self[a].op == Op::Add && self.floats(x).low >= 0.0 && self.floats(y).low >= 0.0;
        (is_sum || (self[a].op == Op::Mul && x == y)).then(|| {
            let parts = [x, y].map(|it| self.make(Op::Equal, &[it, zero]));
            self.make(Op::And, &parts)
        })
    }

    fn is_written_negation(&self, a: Term, b: Term) -> bool {
        self.with_literal(a.max(b), Op::Mul) == Some((a.min(b), MINUS_ONE))
    }

    /// Whether one float is the other with its sign changed.
    pub(super) fn is_negation(&mut self, a: Term, b: Term) -> bool {
        let sample = |it: Term| self.facts(it).samples.words.map(f32::from_bits);
        let opposes = |(x, y): (f32, f32)| (x + y).abs() <= 1e-2 * x.abs() + 1e-5 || x.is_nan();
        let is_likely =
            [a, b].iter().all(|&it| self.facts(it).is_float && self.number(it).is_none())
                && sample(a).into_iter().zip(sample(b)).all(opposes);
        is_likely
            && (self.make(Op::Neg, &[a.min(b)]) == a.max(b)
                || self.make(Op::Neg, &[a.max(b)]) == a.min(b))
    }

    fn reciprocal(&mut self, a: Term) -> Option<Term> {
        match (self[a].op, &self[a].operands[..]) {
            (Op::Rcp, &[inner]) => Some(inner),
            (Op::Mul, &[x, y]) if self.word_of(a).is_none() => {
                let factors = [x, y].map(|it| self.make(Op::Rcp, &[it]));
                Some(self.make(Op::Mul, &factors))
            }
            _ => None,
        }
    }

    /// `pow` with a small constant exponent. A negative base has a square, but no logarithm.
    fn power(&mut self, exponent: Term) -> Option<Term> {
        let (logarithm, bits) = self.with_literal(exponent, Op::Mul).unwrap_or((exponent, ONE));
        let ([base], power) =
            (self.operands(logarithm, Op::Log2)?, f64::from(f32::from_bits(bits)));
        let whole = match power.abs() {
            0.5 => self.make(Op::Sqrt, &[base]),
            size if size.fract() == 0.5 && size < MAX_POWER => {
                let factors = [self.make(Op::Sqrt, &[base]), self.raised(base, size as u32)];
                self.make(Op::Mul, &factors)
            }
            size if size.fract() == 0.0
                && (1.0..=MAX_POWER).contains(&size)
                && self.floats(base).low >= 0.0 =>
            {
                self.raised(base, size as u32)
            }
            _ => return None,
        };
        Some(if power < 0.0 { self.make(Op::Rcp, &[whole]) } else { whole })
    }

    fn raised(&mut self, base: Term, power: u32) -> Term {
        if power == 1 {
            return base;
        }
        let root = self.raised(base, power / 2);
        let square = self.make(Op::Mul, &[root, root]);
        if power % 2 == 1 { self.make(Op::Mul, &[square, base]) } else { square }
    }

    fn conversion(&mut self, op: Op, a: Term) -> Option<Term> {
        let (inner, is_unsigned) = (self[a].operands.first().copied(), op == Op::ToUint);
        let same = match self[a].op {
            Op::Trunc => inner,
            Op::Floor if is_unsigned => inner,
            Op::Max if is_unsigned => {
                self.with_literal(a, Op::Max).filter(|it| it.1 == 0).map(|it| it.0)
            }
            Op::FromInt
                if self.fits(a, if is_unsigned { 0.0 } else { -16_777_215.0 }, 16_777_215.0) =>
            {
                return inner;
            }
            _ => None,
        };
        let floats = self.floats(a);
        match same {
            // `ToInt` is the usual form, and would bring the operand back.
            _ if is_unsigned && floats.low > -1.0 && floats.high < 2e9 => {
                Some(self.make(Op::ToInt, &[a]))
            }
            Some(inner) => Some(self.make(op, &[inner])),
            None => None,
        }
    }

    fn input_of(&self, float: Term) -> Option<ir::Input> {
        let Op::Input(input) = self[self.word_of(float)?].op else { return None };
        Some(input)
    }

    /// A pixel's position, if a sum is its whole part and a half.
    fn recentred(&self, whole: Term, half: Term) -> Option<Term> {
        let [centre] = self.operands(whole, Op::Trunc)?;
        let is_position = matches!(self.input_of(centre)?, ir::Input::Position(0 | 1));
        (is_position && self.literal(half)? == 0.5f32.to_bits()).then_some(centre)
    }

    /// The centre of the pixel that a sample's position lies in.
    fn pixel_centre(&mut self, float: Term) -> Option<Term> {
        let ir::Input::SamplePosition(axis) = self.input_of(float)? else { return None };
        Some(self.make(Op::Input(ir::Input::Position(axis)), &[]))
    }

    fn fits(&self, term: Term, low: f32, high: f32) -> bool {
        let floats = self.floats(term);
        !floats.has_nan && floats.low >= low && floats.high <= high
    }

    fn is_whole(&self, term: Term) -> bool {
        use Op::*;
        matches!(self[term].op, Floor | Ceil | Trunc | Round | FromInt | FromUint)
    }
}
