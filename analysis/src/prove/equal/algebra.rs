//! Proves floats equal as polynomials, over whatever is not a sum or a product.
//!
//! Two polynomials with the same coefficients have the same real value. That is not enough, since
//! `(x + c) - c` rounds where `x` does not, and `x * 0` can be NaN. So a monomial that cancels is kept,
//! with the size of what cancelled, and both sides must round about as much and be NaN or infinite alike.

use super::{
    Given,
    polynomial::{Coefficient, Monomial, Polynomial},
};
use crate::prove::terms::{Lanes, Number, Samples, Term, Terms};
use ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeSet, iter::successors};

/// The most terms that are replaced by their definitions.
const MAX_EXPANSIONS: usize = 400;
/// The most operations of a term that is replaced before its turn.
const SHALLOW: u32 = 3;
/// How many times more one side may round than the other.
const ROUNDING_RATIO: f64 = 16.0;
/// A constant this large is added for the sake of the rounding, and algebra leaves that sum alone.
const MAGIC: f64 = 32_768.0;
/// A factor this large, or as small, takes ordinary values out of the range of floats.
const VAST: f64 = 1e19;
/// How far rounding may move a sample, as a share of its size, and a size below which that does not hold.
const SAMPLE_ERROR: f64 = 2e-3;
const NEGLIGIBLE: f64 = 1e-3;
const MINUS_ONE: Weight = Weight::of(Number::exactly(-1.0));

/// A coefficient, and the sum of the magnitudes that were added up to it.
#[derive(Clone, Copy)]
struct Weight {
    number: Number,
    mass: f64,
}

type Sum = Polynomial<Weight>;

impl Weight {
    const fn of(number: Number) -> Self {
        Self { number, mass: number.value.abs() }
    }

    fn has_cancelled(&self) -> bool {
        self.number.value.abs() <= self.number.error
    }
}

impl Coefficient for Weight {
    const ONE: Self = Self::of(Number::ONE);

    fn plus(self, other: Self) -> Self {
        Self { number: self.number.plus(other.number), mass: self.mass + other.mass }
    }

    fn times(self, other: Self) -> Self {
        Self { number: self.number.times(other.number), mass: self.mass * other.mass }
    }

    fn is_nothing(self) -> bool {
        false
    }
}

impl Sum {
    fn weight(&self, monomial: &Monomial) -> Option<Weight> {
        self.0.get(monomial).copied().filter(|it| !it.has_cancelled())
    }

    fn standing(&self) -> impl Iterator<Item = (&Monomial, &Weight)> {
        self.0.iter().filter(|it| !it.1.has_cancelled())
    }

    /// Its largest coefficient but for the constant, by which to judge what cancels.
    fn scale(&self) -> f64 {
        let has_variables = self.standing().any(|it| !it.0.is_empty());
        let weights = self.standing().filter(|it| it.0.is_empty() != has_variables);
        weights.map(|it| it.1.number.value.abs()).fold(0.0, f64::max)
    }
}

impl Terms {
    pub(super) fn equal_by_algebra(&mut self, a: Term, b: Term, given: &Given) -> bool {
        self.ratio([self.sum(a), self.sum(b)], Some(Number::ONE), given).is_some()
    }

    /// Whether two comparisons of floats ask the same of differences that are in proportion.
    pub(super) fn same_comparison(&mut self, a: Term, b: Term, given: &Given) -> bool {
        let op = self[a].op;
        let difference = |term| {
            let [x, y] = self
                .operands(term, op)
                .filter(|_| matches!(op, Op::Less | Op::LessEqual | Op::Equal))?;
            // A difference from an infinity says nothing of the comparison.
            let is_plain = |it| self.literal(it).is_none() || self.number(it).is_some();
            // Two infinities are equal, and their difference is not zero.
            let has_difference = op == Op::Less || self.can_be_finite(x) || self.can_be_finite(y);
            (is_plain(x) && is_plain(y) && x != y && has_difference)
                .then(|| self.sum(y).plus(self.sum(x).scaled(MINUS_ONE)))
        };
        let Some(differences) = difference(a).zip(difference(b)) else { return false };
        self.ratio(differences.into(), None, given)
            .is_some_and(|it| it.value > 0.0 || op == Op::Equal)
    }

    fn sum(&self, term: Term) -> Sum {
        self.number(term).map_or_else(|| Sum::variable(term), |it| Sum::constant(Weight::of(it)))
    }

    /// The factor that takes the second sum to the first, which must be `expected` if there is one.
    ///
    /// Only the terms in which the sides differ are replaced by their definitions, the latest first.
    /// What they share stays whole, so that the errors of its constants hide nothing.
    fn ratio(
        &mut self,
        mut sides: [Sum; 2],
        expected: Option<Number>,
        given: &Given,
    ) -> Option<Number> {
        if !self.may_be_in_proportion(&sides, expected, given) {
            return None;
        }
        // `a + (b - a)` is what `lerp` is at its end. Elsewhere a sum like it is there to round.
        let (may_end, mut may_cancel) = (self.has_pins || !given.conditions.is_empty(), false);
        for _ in 0..MAX_EXPANSIONS {
            self.spend(1 + (sides[0].0.len() + sides[1].0.len()) / 4);
            let used = sides.each_ref().map(Sum::variables);
            let strays = Vec::from_iter((0..2).flat_map(|side| {
                self.strays(&sides[side], &sides[1 - side], &used[1 - side], may_cancel)
            }));
            if strays.is_empty() {
                return self.common_factor(&sides, expected);
            }
            let mut variables = FxHashSet::from_iter(strays.into_iter().flatten().copied());
            if let Some(factor) = expected.filter(|_| !variables.is_empty()) {
                let is_off = |(monomial, own): &(&Monomial, &Weight)| {
                    sides[1]
                        .weight(monomial)
                        .is_some_and(|it| !own.number.overlaps(it.number.times(factor)))
                };
                variables.extend(sides[0].standing().filter(is_off).flat_map(|it| it.0));
            }
            let variables = BTreeSet::from_iter(variables);
            let latest = *variables.last().filter(|_| !self.is_spent())?;
            // Only cases can resolve a choice that the other side does not make.
            let is_shared = |it: Term| used.iter().all(|side| side.contains(&it));
            let is_alone =
                sides.iter().all(|it| it.0.len() == 1 && it.0.keys().flatten().count() == 1);
            if self[latest].op == Op::Select
                && !is_shared(latest)
                && (given.conditions.is_empty() || is_alone)
            {
                return None;
            }
            // A value such as `1 - k` may be far older than all that a shared term is made of.
            let is_near = |&it: &Term| !is_shared(it) && self.is_shallow(it, &variables, SHALLOW);
            let near =
                variables.iter().rev().copied().filter(|_| is_shared(latest)).filter(is_near);
            let order = Vec::from_iter(near.chain(variables.iter().rev().copied()));
            let defined = order.into_iter().find_map(|it| Some((it, self.definition(it)?)));
            let defined = defined.or_else(|| self.multiple(&variables, &sides, given));
            match defined.or_else(|| self.unsigned(&variables, &sides)) {
                Some((variable, value)) => {
                    may_cancel |= may_end && self.lerp_ends.contains(&variable);
                    sides.iter_mut().try_for_each(|side| side.substitute(variable, &value))?
                }
                None if let Some(factor) = self.ratio_of_magnitudes(&sides, given) => {
                    return expected.map_or(Some(factor), |it| it.overlaps(factor).then_some(it));
                }
                None if self.square_roots(&mut sides, &variables).is_some() => {}
                None => sides = self.without_quotient(&sides, &variables)?,
            }
        }
        None
    }

    /// Whether the samples allow that two sums are in proportion, but for one that rounding may have spoilt.
    fn may_be_in_proportion(
        &self,
        sides: &[Sum; 2],
        factor: Option<Number>,
        given: &Given,
    ) -> bool {
        // A sum's value, and the size of what was added up to it.
        let sample = |sum: &Sum, lane: usize| {
            let value = |&it: &Term| f64::from(f32::from_bits(self.facts(it).samples.words[lane]));
            sum.0.iter().fold([0.0, NEGLIGIBLE], |[total, size], (monomial, weight)| {
                let part = weight.number.value * monomial.iter().map(value).product::<f64>();
                [total + part, size + part.abs()]
            })
        };
        let variables = sides.iter().flat_map(|it| it.0.keys().flatten());
        let lanes = variables.fold(given.lanes & Samples::TRUTHFUL, |lanes, &it| {
            lanes & !self.facts(it).samples.unwritten
        });
        let lanes = (0..Lanes::BITS as usize).filter(|lane| lanes >> lane & 1 != 0);
        let samples = Vec::from_iter(lanes.map(|lane| sides.each_ref().map(|it| sample(it, lane))));
        let fits = |[a, b]: [[f64; 2]; 2]| {
            let is_off = |[x, y]: &&[[f64; 2]; 2]| {
                (x[0] * b[0] - y[0] * a[0]).abs() > SAMPLE_ERROR * (x[1] * b[1] + y[1] * a[1])
            };
            samples.iter().filter(is_off).count() <= 1
        };
        match factor {
            Some(it) => fits([[it.value, it.value.abs()], [1.0; 2]]),
            None => samples.len() < 2 || fits(samples[0]) || fits(samples[1]),
        }
    }

    /// The monomials of one side that nothing accounts for on the other, whose variables are `used`.
    fn strays<'a>(
        &self,
        own: &'a Sum,
        other: &Sum,
        used: &FxHashSet<Term>,
        may_cancel: bool,
    ) -> Vec<&'a Monomial> {
        let (scale, mut spoilt) = (other.scale(), FxHashMap::default());
        let mut is_spoilt = |alone| {
            *spoilt
                .entry(alone)
                .or_insert_with(|| !self.is_strict && self.is_nan_with(other, alone))
        };
        let is_stray = |(monomial, weight): &(&Monomial, &Weight)| match other.weight(monomial) {
            Some(_) => weight.has_cancelled(),
            None if !weight.has_cancelled() => true,
            None => {
                let theirs = other.0.get(*monomial).map_or(0.0, |it| it.mass);
                let (mut size, mut is_finite) = (weight.mass, true);
                for &alone in monomial.iter().filter(|it| !used.contains(it)) {
                    let floats = self.floats(alone);
                    is_finite &= (self.can_be_finite(alone) || is_spoilt(alone))
                        && (floats.magnitude().is_finite() || may_cancel || weight.mass == 0.0);
                    size *= Some(floats.magnitude())
                        .filter(|it| it.is_finite())
                        .map_or(1.0, |it| f64::from(it).max(1.0));
                }
                !is_finite || size > ROUNDING_RATIO * scale.max(theirs)
            }
        };
        own.0.iter().filter(is_stray).map(|it| it.0).collect()
    }

    /// Whether a sum is NaN wherever the reciprocal of a length is not finite, since it is made of a
    /// lane of that vector over its length. It is infinite instead if the squares underflow.
    fn is_nan_with(&self, sum: &Sum, reciprocal: Term) -> bool {
        let square =
            self.operands(reciprocal, Op::Rcp).and_then(|[it]| self.operands(it, Op::Sqrt));
        let Some(lanes) = square.and_then(|[it]| self.squared(it, SHALLOW)) else { return false };
        let is_lane = |it: &Term| {
            self.operands(*it, Op::Mul).is_some_and(|[a, b]| {
                (a == reciprocal && lanes.contains(&b)) || (b == reciprocal && lanes.contains(&a))
            })
        };
        let below = |level: &BTreeSet<Term>| {
            let arithmetic = level.iter().filter(|&&it| matches!(self[it].op, Op::Add | Op::Mul));
            let operands = arithmetic.flat_map(|&it| self[it].operands.iter().copied());
            Some(BTreeSet::from_iter(operands)).filter(|it| !it.is_empty())
        };
        let variables = BTreeSet::from_iter(sum.standing().flat_map(|it| it.0).copied());
        successors(Some(variables), below)
            .take(2 * SHALLOW as usize + 1)
            .any(|it| it.iter().any(is_lane))
    }

    /// The terms of whose squares one is the sum.
    fn squared(&self, term: Term, depth: u32) -> Option<Vec<Term>> {
        match (self[term].op, &self[term].operands[..]) {
            (Op::Mul, &[a, b]) if a == b => Some(vec![a]),
            (Op::Add, &[a, b]) if depth > 0 => {
                Some([self.squared(a, depth - 1)?, self.squared(b, depth - 1)?].concat())
            }
            _ => None,
        }
    }

    /// As [`ratio`](Self::ratio), for sums of the same monomials.
    fn common_factor(&mut self, [a, b]: &[Sum; 2], expected: Option<Number>) -> Option<Number> {
        let quotients = a
            .standing()
            .filter_map(|(monomial, own)| Some(own.number.over(b.weight(monomial)?.number)));
        let sharpest = || {
            quotients.min_by(|x, y| (x.error / x.value.abs()).total_cmp(&(y.error / y.value.abs())))
        };
        let factor = expected.or_else(sharpest)?;
        let agrees = |(monomial, own): (&Monomial, &Weight)| {
            b.weight(monomial).map(|it| it.times(Weight::of(factor))).is_some_and(|other| {
                let floor =
                    own.mass.min(other.mass).max(if monomial.is_empty() { a.scale() } else { 0.0 });
                own.number.overlaps(other.number)
                    && own.mass.max(other.mass) <= ROUNDING_RATIO * floor
            })
        };
        let is_multiple = factor.value.is_normal() && a.standing().all(agrees);
        let drops = |own: &Sum, other: &Sum| {
            own.0.keys().flatten().any(|&it| !other.has(it) && !self.floats(it).is_finite())
        };
        self.has_assumed_finite |= is_multiple && (drops(a, b) || drops(b, a));
        is_multiple.then_some(factor)
    }

    /// Whether a sum or product is a few operations away from some variables, and from what is neither.
    fn is_shallow(&self, term: Term, variables: &BTreeSet<Term>, depth: u32) -> bool {
        let is_arithmetic =
            matches!(self[term].op, Op::Add | Op::Mul) && self.word_of(term).is_none();
        let is_near =
            |it: &Term| variables.contains(it) || self.is_shallow(*it, variables, depth - 1);
        !is_arithmetic || (depth > 0 && self[term].operands.iter().all(is_near))
    }

    fn definition(&mut self, term: Term) -> Option<Sum> {
        let term = self.spellings.get(&term).copied().unwrap_or(term);
        let (&a, &b) = (self[term].operands.first()?, self[term].operands.last()?);
        let is_magic = |it: Term| self.number(it).is_some_and(|it| it.value.abs() >= MAGIC);
        let is_vast = |it: Term| {
            let size = self.number(it).map_or(0.0, |it| it.value.abs());
            size != 0.0 && size.max(size.recip()) > VAST
        };
        Some(match self[term].op {
            Op::Mul if is_vast(a) || is_vast(b) => return None,
            Op::Add if !is_magic(a) && !is_magic(b) => self.sum(a).plus(self.sum(b)),
            Op::Mul if self.word_of(term).is_none() => self.sum(a).times(&self.sum(b)),
            Op::Fract => {
                let floor = self.make(Op::Floor, &[a]);
                self.sum(a).plus(self.sum(floor).scaled(MINUS_ONE))
            }
            Op::FromInt => {
                let (op, [x, y]) = self.exact_arithmetic(a)?;
                let [x, y] = [x, y].map(|it| self.make(Op::FromInt, &[it]));
                if op == Op::IAdd {
                    self.sum(x).plus(self.sum(y))
                } else {
                    self.sum(x).times(&self.sum(y))
                }
            }
            _ => return None,
        })
    }

    /// A variable that has only even powers, as its magnitude, if that is a variable too.
    fn unsigned(&mut self, variables: &BTreeSet<Term>, sides: &[Sum; 2]) -> Option<(Term, Sum)> {
        variables.iter().rev().find_map(|&variable| {
            let is_even = sides.iter().flat_map(|it| it.powers_of(variable)).all(|it| it % 2 == 0);
            let size = is_even.then(|| self.make(Op::Abs, &[variable]))?;
            (size != variable && variables.contains(&size)).then(|| (variable, Sum::variable(size)))
        })
    }

    /// The factor between two products of one magnitude each. What is never negative goes into it, as
    /// the lengths in a cosine do.
    fn ratio_of_magnitudes(&mut self, sides: &[Sum; 2], given: &Given) -> Option<Number> {
        let signed = sides.each_ref().map(|side| {
            let (monomial, weight) = side
                .0
                .first_key_value()
                .filter(|it| side.0.len() == 1 && it.1.number.value > 0.0)?;
            let [magnitude] =
                Vec::from_iter(monomial.iter().copied().filter(|&it| self[it].op == Op::Abs))[..]
            else {
                return None;
            };
            let is_positive = |&it: &Term| {
                self.floats(self.operands(it, Op::Rcp).map_or(it, |[it]| it)).low >= 0.0
            };
            let factors = monomial
                .iter()
                .map(|&it| self.sum(if it == magnitude { self[it].operands[0] } else { it }));
            monomial
                .iter()
                .all(is_positive)
                .then(|| factors.fold(Sum::constant(*weight), |product, it| product.times(&it)))
        });
        let [Some(a), Some(b)] = signed else { return None };
        self.ratio([a, b], None, given).map(Number::abs)
    }

    /// Replaces the squares of a root, or of its reciprocal. That of a negative number would be NaN,
    /// unless a root is left over to say so.
    fn square_roots(&mut self, sides: &mut [Sum; 2], variables: &BTreeSet<Term>) -> Option<()> {
        let (variable, radicand) = variables.iter().rev().find_map(|&variable| {
            let [radicand] = self
                .operands(self.operands(variable, Op::Rcp).map_or(variable, |[it]| it), Op::Sqrt)?;
            let powers = || sides.iter().flat_map(|side| side.powers_of(variable));
            let is_sound =
                self.floats(radicand).low >= 0.0 || powers().all(|it| it == 0 || it % 2 == 1);
            (is_sound && powers().any(|it| it > 1)).then_some((variable, radicand))
        })?;
        let square =
            if self[variable].op == Op::Rcp { self.make(Op::Rcp, &[radicand]) } else { radicand };
        sides.iter_mut().for_each(|side| *side = side.with_square(variable, square));
        Some(())
    }

    /// Both sides times a divisor that is neither zero nor infinite.
    fn without_quotient(
        &mut self,
        sides: &[Sum; 2],
        variables: &BTreeSet<Term>,
    ) -> Option<[Sum; 2]> {
        let divisions = variables
            .iter()
            .rev()
            .filter_map(|&it| Some((it, self.operands::<1>(it, Op::Rcp)?[0])));
        let (reciprocal, divisor) =
            { divisions }.find(|it| !self.floats(it.1).has_zero() && self.can_be_finite(it.1))?;
        let power = sides.iter().flat_map(|it| it.powers_of(reciprocal)).max()?;
        self.assume_finite(divisor)
            .then(|| sides.each_ref().map(|it| it.cleared(reciprocal, divisor, power)))
    }

    /// An integer's operation and operands, if it is a sum or product that floats compute exactly.
    fn exact_arithmetic(&self, term: Term) -> Option<(Op, [Term; 2])> {
        let op = Some(self[term].op).filter(|it| matches!(it, Op::IAdd | Op::IMul))?;
        let operands = self.operands(term, op)?;
        let size = |it| {
            self.integers(it).signed.map(|bound| u64::from(bound.unsigned_abs())).into_iter().max()
        };
        let [x, y] = [size(operands[0])?, size(operands[1])?];
        (if op == Op::IAdd { x + y } else { x * y } <= 1 << f32::MANTISSA_DIGITS)
            .then_some((op, operands))
    }

    /// One of the second side's variables, as a multiple of one of the first's.
    fn multiple(
        &mut self,
        variables: &BTreeSet<Term>,
        sides: &[Sum; 2],
        given: &Given,
    ) -> Option<(Term, Sum)> {
        let only = |side: usize| {
            Vec::from_iter(variables.iter().copied().filter(|&it| !sides[1 - side].has(it)))
        };
        let (firsts, seconds) = (only(0), only(1));
        let second = *seconds.last()?;
        firsts.into_iter().rev().take(8).find_map(|first| {
            let factor = self.factor_between(first, second, given)?;
            Some((second, Sum::variable(first).scaled(Weight::of(Number::ONE.over(factor)))))
        })
    }

    /// The factor that takes `b` to `a`, where they are one function of operands in proportion.
    fn factor_between(&mut self, a: Term, b: Term, given: &Given) -> Option<Number> {
        use Op::*;
        if !given.conditions.is_empty() && self.alike(a, b, given) || self.congruent(a, b, given) {
            return Some(Number::ONE);
        }
        let (x, y) = (self[a].operands.clone(), self[b].operands.clone());
        let (ops, given) = ((self[a].op, self[b].op), given.within(self[a].op));
        let is_size = [a, b].map(|it| self.floats(it).low >= 0.0);
        let square = |it| Sum::variable(it).times(&Sum::variable(it));
        let mut ratio = |x, y, expected| self.ratio([self.sum(x), self.sum(y)], expected, given);
        match ops {
            (Abs, Abs) => ratio(x[0], y[0], None).map(Number::abs),
            // A zero that is a difference is never negative, so its reciprocal keeps no sign.
            (Rcp, Rcp) => {
                ratio(x[0], y[0], None).filter(|it| it.value > 0.0).map(|it| Number::ONE.over(it))
            }
            (Sqrt, Sqrt) => ratio(x[0], y[0], None).filter(|it| it.value > 0.0).map(Number::sqrt),
            (Derivative(own), Derivative(other)) if own == other => ratio(x[0], y[0], None),
            (Sin, Sin) | (Trunc, Trunc) | (Round, Round) | (Floor, Ceil) | (Ceil, Floor) => {
                ratio(x[0], y[0], Some(MINUS_ONE.number))
            }
            (Cos, Cos) => ratio(x[0], y[0], Some(MINUS_ONE.number)).map(Number::abs),
            (Min | Max, Min | Max) => {
                [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find_map(|(i, j)| {
                    let factor = ratio(x[i], y[j], None)
                        .filter(|it| (it.value > 0.0) == (ops.0 == ops.1))?;
                    ratio(x[1 - i], y[1 - j], Some(factor))
                })
            }
            // The length of a multiple of one direction.
            (_, Sqrt) if is_size[0] => self
                .ratio([square(a), self.sum(y[0])], None, given)
                .filter(|it| it.value > 0.0)
                .map(Number::sqrt),
            (Sqrt, _) if is_size[1] => self
                .ratio([self.sum(x[0]), square(b)], None, given)
                .filter(|it| it.value > 0.0)
                .map(Number::sqrt),
            _ => None,
        }
    }
}
