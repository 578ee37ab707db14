//! Float32 rules. Operands arrive flushed, and the caller flushes results.
//!
//! Where Direct3D allows an error, the answer here is the correctly rounded one, which lies in the
//! middle of what drivers may give.

use half::f16;

const SIGN: u32 = 1 << 31;

/// A denormal becomes the zero of its sign.
#[inline(always)]
pub fn flush(bits: u32) -> u32 {
    if bits & f32::INFINITY.to_bits() == 0 { bits & SIGN } else { bits }
}

#[inline(always)]
fn flushed(x: f32) -> f32 {
    f32::from_bits(flush(x.to_bits()))
}

/// NaN and everything below the smallest normal become +0.
#[inline(always)]
pub fn saturate(x: f32) -> f32 {
    if x >= f32::MIN_POSITIVE { x.min(1.0) } else { 0.0 }
}

/// Unfused.
#[inline(always)]
pub fn mad(a: f32, b: f32, c: f32) -> f32 {
    flushed(a * b) + c
}

/// Unfused, summed from x up.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    (1..a.len()).fold(flushed(a[0] * b[0]), |sum, c| flushed(mad(a[c], b[c], sum)))
}

/// A lone NaN gives the other operand, and −0 is below +0.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    -min(-a, -b)
}

/// The subtraction rounds to 1 for a tiny negative `x`, but the range is [0, 1).
pub fn frc(x: f32) -> f32 {
    let fraction = x - x.floor();
    if fraction == 1.0 { 1f32.next_down() } else { fraction }
}

/// Evaluates in double precision, so that the one rounding that matters is the last.
pub fn exactly(function: impl Fn(f64) -> f64) -> impl Fn(f32) -> f32 {
    move |x| function(x.into()) as f32
}

/// Rounds toward zero, so that a finite value never becomes infinite.
pub fn to_half(x: f32) -> u32 {
    let nearest = f16::from_f32(x);
    u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > x.abs())
}

pub fn from_half(bits: u32) -> f32 {
    f16::from_bits(bits as u16).to_f32()
}
