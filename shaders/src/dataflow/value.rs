//! Compares scalars.

use d3d11::Scalar;
use diff::Value;

/// The number, if it is a float.
pub fn float(value: Value) -> Option<f32> {
    (value.scalar == Scalar::Float).then_some(f32::from_bits(value.bits))
}

/// Whether it is neither NaN nor infinite.
pub fn is_finite(value: Value) -> bool {
    float(value).is_none_or(f32::is_finite)
}

/// Whether it is NaN.
pub fn is_nan(value: Value) -> bool {
    float(value).is_some_and(f32::is_nan)
}

/// Whether two values are the same, or floats no further apart than `slack`.
pub fn agree(a: Value, b: Value, slack: f32) -> bool {
    let [x, y] = [a, b].map(|value| f32::from_bits(value.bits));
    let is_float = float(a).or(float(b)).is_some();
    a.bits == b.bits || is_nan(a) && is_nan(b) || is_float && (x - y).abs() <= slack
}

/// The size of the last place of a float.
pub fn ulp(value: f32) -> f32 {
    if value.is_finite() { value.abs() - value.abs().next_down().max(0.0) } else { 0.0 }
}

/// Whether any shader is likely to have this value, whatever it computes.
pub fn is_common(value: Value) -> bool {
    match float(value) {
        Some(number) => !number.is_finite() || [0.0, 1.0].contains(&number.abs()),
        None => (value.bits as i32).unsigned_abs() <= 1,
    }
}

/// How far apart the sizes of two values are, as a part of the larger.
pub fn gap(a: Value, b: Value) -> f32 {
    let [x, y] = [a, b].map(|value| f32::from_bits(value.bits).abs());
    match (a.scalar, b.scalar) {
        _ if a.bits == b.bits || x == y && a.scalar == Scalar::Float => 0.0,
        (Scalar::Float, Scalar::Float) if x.is_finite() && y.is_finite() => {
            (x - y).abs() / x.max(y)
        }
        _ => 1.0,
    }
}
