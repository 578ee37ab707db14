//! Intervals of floats. Rounding never reverses an order, so bounds are computed as values are.

use super::Integers;
use crate::Op;
use std::f32::consts::{FRAC_PI_2, PI};

const INFINITY: f32 = f32::INFINITY;

/// The floats between two bounds, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floats {
    /// No number is below it.
    pub low: f32,
    /// No number is above it.
    pub high: f32,
    /// Whether it can be NaN.
    pub has_nan: bool,
    /// The worst that it can be though every input is finite and nothing overflows.
    pub worst: Singularity,
}

/// What a float is instead of a finite number, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Singularity {
    /// It is a finite number.
    None,
    /// As a quotient by zero is.
    Infinite,
    /// As the root of a negative number is.
    Nan,
}

impl Floats {
    /// That of an input.
    pub const ANY: Self =
        Self { low: -INFINITY, high: INFINITY, has_nan: true, worst: Singularity::None };

    /// That of a float which was computed in an unknown way.
    pub const UNKNOWN: Self = Self { worst: Singularity::Nan, ..Self::ANY };

    /// The numbers from `low` to `high`.
    pub const fn between(low: f32, high: f32) -> Self {
        Self { low, high, has_nan: false, worst: Singularity::None }
    }

    pub(super) fn exactly(value: f32) -> Self {
        match value.is_nan() {
            true => Self::UNKNOWN,
            false => {
                Self::between(value, value).at_worst(Singularity::Infinite, value.is_infinite())
            }
        }
    }

    /// The greatest magnitude of a number.
    pub fn magnitude(self) -> f32 {
        self.high.max(-self.low)
    }

    /// Whether it is a finite number for every input.
    pub fn is_finite(self) -> bool {
        !self.has_nan && self.magnitude() < INFINITY
    }

    /// Whether it can be NaN or infinite though every input is finite and nothing overflows.
    pub fn is_singular(self) -> bool {
        self.worst != Singularity::None
    }

    /// Whether it can be zero.
    pub fn has_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    pub(super) fn or(self, other: Self) -> Self {
        self.bounded(self.low.min(other.low), self.high.max(other.high)).tainted(other)
    }

    /// Other bounds, with the same exceptions. A bound that is NaN is no bound, and one that is
    /// denormal may have been flushed.
    fn bounded(self, low: f32, high: f32) -> Self {
        let [low, high] = [low, high].map(|it| crate::flushed(it.to_bits()));
        Self { low: low.max(-INFINITY), high: high.min(INFINITY), ..self }
    }

    /// What is left within some bounds.
    pub(super) fn narrowed(self, [low, high]: [f32; 2]) -> Self {
        self.bounded(self.low.max(low), self.high.min(high))
    }

    fn tainted(self, by: Self) -> Self {
        Self { has_nan: self.has_nan || by.has_nan, worst: self.worst.max(by.worst), ..self }
    }

    /// With the NaN that an operation can make, for any inputs and for finite ones.
    fn nan_if(self, can_be: bool, is_ordinary: bool) -> Self {
        Self { has_nan: self.has_nan || can_be, ..self }
            .at_worst(Singularity::Nan, can_be && is_ordinary)
    }

    fn at_worst(self, singularity: Singularity, can_be: bool) -> Self {
        Self { worst: if can_be { self.worst.max(singularity) } else { self.worst }, ..self }
    }

    fn rising(self, function: impl Fn(f32) -> f32) -> Self {
        self.bounded(function(self.low), function(self.high))
    }

    /// What is left for a function that gives NaN outside `low..=high`.
    fn within(self, low: f32, high: f32) -> Self {
        let leaves = self.low < low || self.high > high;
        self.rising(|it| it.clamp(low, high)).nan_if(leaves, true)
    }

    fn neg(self) -> Self {
        self.bounded(-self.high, -self.low)
    }

    fn abs(self) -> Self {
        self.bounded(self.low.max(-self.high).max(0.0), self.magnitude())
    }

    fn add(self, other: Self) -> Self {
        let opposes = |a: Self, b: Self| a.high == INFINITY && b.low == -INFINITY;
        let sum = self.bounded(self.low + other.low, self.high + other.high);
        let are_singular = self.is_singular() && other.is_singular();
        sum.tainted(other).nan_if(opposes(self, other) || opposes(other, self), are_singular)
    }

    fn mul(self, other: Self, is_square: bool) -> Self {
        if is_square {
            return self.abs().rising(|it| it * it);
        }
        let product = |a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [self.low, self.high].map(|a| [other.low, other.high].map(|b| product(a, b)));
        let corners = corners.as_flattened().iter().copied();
        let clashes = |a: Self, b: Self| a.has_zero() && b.magnitude() == INFINITY;
        let product = self
            .bounded(corners.clone().fold(INFINITY, f32::min), corners.fold(-INFINITY, f32::max));
        product
            .tainted(other)
            .nan_if(clashes(self, other), other.is_singular())
            .nan_if(clashes(other, self), self.is_singular())
    }

    /// A zero may have either sign.
    fn rcp(self) -> Self {
        match self.has_zero() {
            true => self.bounded(-INFINITY, INFINITY).at_worst(Singularity::Infinite, true),
            false => self.bounded(self.high.recip(), self.low.recip()),
        }
    }

    fn sqrt(self) -> Self {
        self.within(0.0, INFINITY).rising(f32::sqrt)
    }

    /// A NaN gives way to the other operand, whole.
    fn max(self, other: Self) -> Self {
        let floor =
            |own: Self, other: Self| if own.has_nan { other.low } else { own.low.max(other.low) };
        let (low, high) = (floor(self, other).min(floor(other, self)), self.high.max(other.high));
        let (has_nan, worst) = (self.has_nan && other.has_nan, self.worst.min(other.worst));
        Self { low, high, has_nan, worst }
            .at_worst(Singularity::Infinite, self.is_singular() || other.is_singular())
    }

    fn min(self, other: Self) -> Self {
        self.neg().max(other.neg()).neg()
    }

    pub(super) fn of(
        op: Op,
        floats: &[Self],
        integers: &[Integers],
        same: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let a = floats[0];
        let of_finite =
            |low, high| a.bounded(low, high).nan_if(a.magnitude() == INFINITY, a.is_singular());
        let own = match op {
            Op::Add => a.add(floats[1]),
            Op::Mul => a.mul(floats[1], same(0, 1)),
            Op::Div => a.mul(floats[1].rcp(), false).widened(),
            Op::Neg => a.neg(),
            Op::Abs => a.abs(),
            Op::Min => a.min(floats[1]),
            Op::Max => a.max(floats[1]),
            Op::Saturate => a.max(Self::exactly(0.0)).min(Self::exactly(1.0)),
            Op::Dot => {
                let half = floats.len() / 2;
                let products =
                    (0..half).map(|at| floats[at].mul(floats[at + half], same(at, at + half)));
                products.fold(Self::exactly(0.0), Self::add)
            }
            Op::Rcp => a.rcp(),
            Op::Sqrt => a.sqrt(),
            Op::Rsq => a.sqrt().rcp().widened(),
            // Quite ordinary numbers overflow here.
            Op::Exp2 => {
                a.rising(f32::exp2).at_worst(Singularity::Infinite, a.high.exp2() == INFINITY)
            }
            Op::Log2 => a
                .within(0.0, INFINITY)
                .rising(f32::log2)
                .at_worst(Singularity::Infinite, a.has_zero()),
            Op::Sin | Op::Cos => of_finite(-1.0, 1.0),
            Op::Asin => a.within(-1.0, 1.0).bounded(-FRAC_PI_2, FRAC_PI_2),
            Op::Acos => a.within(-1.0, 1.0).bounded(0.0, PI),
            Op::Atan => a.bounded(-FRAC_PI_2, FRAC_PI_2),
            Op::Fract => of_finite(0.0, 1f32.next_down()),
            Op::Floor => a.rising(f32::floor),
            Op::Ceil => a.rising(f32::ceil),
            Op::Trunc => a.rising(f32::trunc),
            Op::Round => a.rising(f32::round_ties_even),
            Op::FromInt => {
                Self::between(integers[0].signed[0] as f32, integers[0].signed[1] as f32)
            }
            Op::FromUint => {
                Self::between(integers[0].unsigned[0] as f32, integers[0].unsigned[1] as f32)
            }
            Op::Derivative(_) if !a.is_singular() => Self::ANY,
            // The operand of `FromHalf` is an integer, and any integer is an ordinary one.
            _ => Self::UNKNOWN,
        };
        // An infinity ends where the result is bounded, as in `1 / x` or `min(x, 1)`.
        match own.worst {
            Singularity::Infinite if own.magnitude() < INFINITY => {
                Self { worst: Singularity::None, ..own }
            }
            _ => own,
        }
    }

    /// With room for an operation that rounds once where its bounds were rounded twice.
    fn widened(self) -> Self {
        let room = |bound: f32| bound.abs() * 2.0 * f32::EPSILON;
        self.bounded(self.low - room(self.low), self.high + room(self.high))
    }

    /// The outcome of a comparison, if it has only one.
    pub(super) fn decide(op: Op, a: Self, b: Self, is_same: bool) -> Option<bool> {
        let (always, never) = match op {
            Op::Less => (a.high < b.low, is_same || a.low >= b.high),
            Op::LessEqual => (is_same || a.high <= b.low, a.low > b.high),
            _ => (is_same, a.high < b.low || b.high < a.low),
        };
        (never || (always && !a.has_nan && !b.has_nan)).then_some(!never)
    }
}
