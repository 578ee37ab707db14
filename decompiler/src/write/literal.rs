//! Literals that keep every bit, in their shortest spelling.

use crate::{Language, tree::Scalar};

/// A float with at most this many characters is not written as a fraction.
const SHORT: usize = 7;

/// A float must be zero or normal. A fraction has ` / ` in it.
pub fn literal(bits: u32, scalar: Scalar, language: Language) -> String {
    let is_mask = bits >= 0xff && bits.wrapping_add(1).is_power_of_two();
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::Float => float(f32::from_bits(bits)),
        Scalar::Int if bits == 1 << 31 && language == Language::Wgsl => {
            "i32(-2147483648)".to_owned()
        }
        Scalar::Int if bits == 1 << 31 => "int(0x80000000u)".to_owned(),
        Scalar::Int if bits < 1 << 31 && is_mask => format!("{bits:#x}"),
        Scalar::Int => bits.cast_signed().to_string(),
        Scalar::Uint if bits > 0xffff || is_mask => {
            format!("{bits:#x}u")
        }
        Scalar::Uint => format!("{bits}u"),
    }
}

fn float(value: f32) -> String {
    let mut text = format!("{value:?}");
    // Compilers read a literal as a double, and round that again.
    if text.parse::<f64>().is_ok_and(|it| it as f32 != value) || value.abs() == f32::MAX {
        text = format!("{:?}", f64::from(value));
    }
    match translator::fraction(value).filter(|_| text.trim_start_matches('-').len() > SHORT) {
        Some(it) if it.numerator.abs() <= 4 => {
            format!("{}.0 / {}.0", it.numerator, it.denominator)
        }
        _ => text,
    }
}
