//! How far apart two samples are, and how far they may be.
//!
//! This is the only definition of either. For finite samples it is free of branches, so that loops
//! over it vectorise.

use crate::Real;
use d3d11::Scalar;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How far apart two samples are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deviation {
    /// The size of the difference. It is never NaN, and infinite only when NaN or infinity stands
    /// against something else; between finite numbers it stops at `f32::MAX`.
    pub absolute: f32,
    /// The steps from one representable value to the other, or 0 if `absolute` is infinite.
    pub ulps: u32,
}

impl Deviation {
    /// The deviation between two words.
    #[inline]
    pub fn between(scalar: Scalar, a: u32, b: u32) -> Self {
        if are_finite(scalar, a, b) {
            Self::between_finite(scalar, a, b)
        } else {
            Self { absolute: if is_same(scalar, a, b) { 0.0 } else { f32::INFINITY }, ulps: 0 }
        }
    }

    #[inline(always)]
    pub(crate) fn between_finite(scalar: Scalar, a: u32, b: u32) -> Self {
        let ulps = match scalar {
            Scalar::Float => rank(a).abs_diff(rank(b)),
            Scalar::Int => a.cast_signed().abs_diff(b.cast_signed()),
            Scalar::Uint => a.abs_diff(b),
        };
        let absolute = match scalar {
            Scalar::Float => (f32::from_bits(a) - f32::from_bits(b)).abs(),
            Scalar::Int | Scalar::Uint => ulps as f32,
        };
        Self { absolute: if absolute < f32::MAX { absolute } else { f32::MAX }, ulps }
    }
}

/// A float's bits but the sign.
const MAGNITUDE: u32 = u32::MAX >> 1;

/// Whether neither word is NaN or infinite.
#[inline(always)]
pub(crate) fn are_finite(scalar: Scalar, a: u32, b: u32) -> bool {
    !matches!(scalar, Scalar::Float)
        | ((a & MAGNITUDE).max(b & MAGNITUDE) < f32::INFINITY.to_bits())
}

/// Whether two words are the same number, or both NaN.
#[inline(always)]
pub(crate) fn is_same(scalar: Scalar, a: u32, b: u32) -> bool {
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    if matches!(scalar, Scalar::Float) { (x == y) | (x.is_nan() & y.is_nan()) } else { a == b }
}

/// A float's place among all floats, with both zeros at 0.
#[inline(always)]
fn rank(word: u32) -> i32 {
    let (magnitude, sign) = ((word & MAGNITUDE).cast_signed(), word.cast_signed() >> 31);
    (magnitude ^ sign).wrapping_sub(sign)
}

/// How far a sample may be from the original's. It passes if it meets any one of the three limits.
/// An integer is held to the absolute one alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tolerance {
    /// The greatest difference.
    pub absolute: f64,
    /// The greatest difference, as a fraction of the original's value.
    pub relative: f64,
    /// The most steps between representable values.
    pub ulps: u32,
}

impl Tolerance {
    /// Only equal numbers pass.
    pub const EXACT: Self = Self::absolute(0.0);

    /// An absolute limit alone.
    pub const fn absolute(absolute: f64) -> Self {
        Self { absolute, relative: 0.0, ulps: 0 }
    }

    /// The limits that apply to a kind of word. No rounding error grows with the size of an integer.
    #[inline]
    pub fn applied_to(self, scalar: Scalar) -> Self {
        if scalar == Scalar::Float { self } else { Self::absolute(self.absolute) }
    }

    /// Whether the port's word passes, with `bound` added to the absolute and relative limits.
    #[inline]
    pub fn allows(&self, scalar: Scalar, original: u32, port: u32, bound: f32) -> bool {
        let deviation = Deviation::between(scalar, original, port);
        deviation.absolute.is_finite()
            && Limits::from(self.applied_to(scalar)).allow(scalar, original, deviation, bound)
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let limits = [
            (self.absolute > 0.0).then(|| format!("{:.6}", Real(self.absolute))),
            (self.relative > 0.0).then(|| format!("{:.6} relative", Real(self.relative))),
            (self.ulps > 0).then(|| format!("{} ULP", self.ulps)),
        ];
        let text = limits.into_iter().flatten().collect::<Vec<_>>().join(" or ");
        f.pad(if text.is_empty() { "exact" } else { &text })
    }
}

/// A [`Tolerance`] in the precision of the samples.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub absolute: f32,
    pub relative: f32,
    pub ulps: u32,
}

impl From<Tolerance> for Limits {
    #[inline]
    fn from(Tolerance { absolute, relative, ulps }: Tolerance) -> Self {
        Self { absolute: absolute as f32, relative: relative as f32, ulps }
    }
}

impl Limits {
    /// Whether a finite deviation passes.
    #[inline(always)]
    pub fn allow(self, scalar: Scalar, original: u32, deviation: Deviation, bound: f32) -> bool {
        (deviation.absolute <= self.widest(scalar, original, bound)) | (deviation.ulps <= self.ulps)
    }

    /// A finite deviation above zero, as a part of the limit that it is furthest within.
    pub fn share(self, scalar: Scalar, original: u32, deviation: Deviation, bound: f32) -> f32 {
        let of_steps = deviation.ulps as f32 / self.ulps as f32;
        (deviation.absolute / self.widest(scalar, original, bound)).min(of_steps)
    }

    /// The greatest difference that the absolute or the relative limit allows.
    #[inline(always)]
    fn widest(self, scalar: Scalar, original: u32, bound: f32) -> f32 {
        let size = match scalar {
            Scalar::Float => f32::from_bits(original).abs(),
            Scalar::Int | Scalar::Uint => 0.0,
        };
        let relative = self.relative * size;
        bound + if relative > self.absolute { relative } else { self.absolute }
    }
}

/// A tolerance for colour and another for alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tolerances {
    /// For red, green and blue.
    pub rgb: Tolerance,
    /// For alpha.
    pub alpha: Tolerance,
}

impl Tolerances {
    /// The tolerance of channel 0 to 3.
    #[inline]
    pub fn of(&self, channel: usize) -> Tolerance {
        if channel < 3 { self.rgb } else { self.alpha }
    }
}

impl From<Tolerance> for Tolerances {
    fn from(both: Tolerance) -> Self {
        Self { rgb: both, alpha: both }
    }
}
