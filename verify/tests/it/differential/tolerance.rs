//! The errors that Direct3D allows.

use translator::Opcode::{self, *};

/// The relative error of a float32 that is one step out.
const ULP: f64 = f32::EPSILON as f64;

/// The rest must match bit for bit, as the lifter fixes their order, fusing and rounding.
pub fn is_inexact(opcode: Opcode) -> bool {
    matches!(opcode, Div | Rcp | Rsq | Sqrt | Exp | Log | Sincos)
}

/// Whether `found` may stand for `rounded`, which is the correctly rounded result.
pub fn allows(opcode: Opcode, operands: [u32; 2], rounded: u32, found: u32) -> bool {
    let [a, b] = operands.map(f32::from_bits);
    let [rounded, found] = [rounded, found].map(f32::from_bits);
    if rounded.to_bits() == found.to_bits() || rounded.is_nan() && found.is_nan() {
        return true;
    }
    // The reciprocal of so large a divisor is flushed.
    if opcode == Div
        && b.abs() > 2f32.powi(126)
        && (found == 0.0 || !a.is_finite() && found.is_nan())
    {
        return true;
    }
    let is_special = !a.is_normal() || opcode == Div && (!b.is_normal() || b.abs() == 1.0);
    if is_special || found.is_subnormal() || found.is_nan() || rounded.is_nan() {
        return false;
    }
    // Infinity counts as the next float up, and a zero as anything that is flushed to it.
    let [rounded, found] =
        [rounded, found].map(|x| f64::from(x).clamp(-2f64.powi(128), 2f64.powi(128)));
    let flushed = if rounded == 0.0 || found == 0.0 { f32::MIN_POSITIVE.into() } else { 0.0 };
    let within = |error: f64| (found - rounded).abs() <= error + flushed;
    let relative = |steps: f64| within((steps + 0.5) * ULP * rounded.abs());
    match opcode {
        Div => relative(1.5),
        Sqrt => within(ULP * rounded),
        Log if (0.5..=2.0).contains(&a) => within(4.0 * ULP),
        Sincos if a.abs() <= 100.0 * std::f32::consts::PI => within(0.0008),
        Sincos => found.abs() <= 1.0,
        _ => relative(4.0),
    }
}

#[test]
fn errors_past_the_allowance_are_refused() {
    let allows = |opcode, a: f32, b: f32, rounded: f32, steps: u32| {
        allows(opcode, [a, b].map(f32::to_bits), rounded.to_bits(), rounded.to_bits() + steps)
    };
    assert!(allows(Sqrt, 4.0, 0.0, 2.0, 1) && !allows(Sqrt, 4.0, 0.0, 2.0, 2));
    assert!(allows(Rcp, 4.0, 0.0, 0.25, 4) && !allows(Rcp, 4.0, 0.0, 0.25, 5));
    assert!(allows(Div, 4.0, 2.0, 2.0, 2) && !allows(Div, 4.0, 1.0, 4.0, 1));
    assert!(!allows(Exp, 0.0, 0.0, 1.0, 1) && !allows(Exp, -200.0, 0.0, 0.0, 1));
}
