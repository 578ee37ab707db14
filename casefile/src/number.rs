//! Numbers as they are written.

use crate::error::Cause;
use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
};

/// One number of a value.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// A real number, and how its true magnitude compares with this float's. That settles a tie
    /// when a decimal is rounded to a narrower float, which would otherwise be a second rounding.
    Real(f64, Ordering),
    /// Bits, stored as they are in any format.
    Bits(u64),
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Real(value, Ordering::Equal)
    }
}

impl Number {
    /// Reads `1.5`, `1.5f`, `inf`, `0x3f800000`, `7u` or `-3i`.
    pub fn parse(text: &str) -> Result<Self, Cause> {
        Self::try_parse(&text.to_ascii_lowercase()).ok_or_else(|| {
            format!("`{}` is not a number", text.chars().take(40).collect::<String>())
        })
    }

    fn try_parse(text: &str) -> Option<Self> {
        for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
            if let Some(digits) = text.strip_prefix(prefix) {
                return u64::from_str_radix(digits.trim_end_matches('u'), radix)
                    .ok()
                    .map(Self::Bits);
            }
        }
        if let Some(digits) = text.strip_suffix('u') {
            return Some(Self::Bits(digits.parse::<u32>().ok()?.into()));
        }
        if let Some(digits) = text.strip_suffix('i') {
            return Some(Self::Bits(digits.parse::<i32>().ok()?.cast_unsigned().into()));
        }
        if text.contains("inf") || text.contains("nan") {
            return text.parse::<f64>().ok().map(Self::from);
        }
        let text = text.strip_suffix('f').unwrap_or(text);
        let value = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
        // Only a float with few enough bits can lie midway between two narrower ones.
        let may_tie = value.to_bits().trailing_zeros() >= 28 && text.len() > 4;
        let lean = match may_tie {
            true => digits(text).cmp(&digits(&format!("{value:.120e}"))),
            false => Ordering::Equal,
        };
        Some(Self::Real(value, lean))
    }

    /// The number, for arithmetic.
    pub fn real(self) -> Result<f64, Cause> {
        match self {
            Self::Real(value, _) => Ok(value),
            Self::Bits(_) => Err(format!(
                "{self} is bits, not a number; write asfloat({self}), ashalf({self}) or uint({self})"
            )),
        }
    }

    /// The number as an integer, which bits are too.
    pub fn integer(self) -> Result<i64, Cause> {
        match self {
            Self::Bits(bits) => Ok(bits.cast_signed()),
            Self::Real(value, _) if value.fract() == 0.0 => Ok(value as i64),
            Self::Real(..) => Err(format!("{self} is not a whole number")),
        }
    }

    /// The number as a 32-bit float, whose bits it may be.
    pub fn float(self) -> Result<f32, Cause> {
        super::Component::FLOAT.store(self).map(|bits| f32::from_bits(bits as u32))
    }
}

/// The significant digits of a decimal.
fn digits(text: &str) -> String {
    let mantissa = text.chars().take_while(|&letter| letter != 'e');
    mantissa.filter(char::is_ascii_digit).collect::<String>().trim_matches('0').to_owned()
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Real(value, lean) => (value.to_bits(), Some(lean)).hash(state),
            Self::Bits(bits) => (bits, None::<Ordering>).hash(state),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Real(value, _) => f.write_str(format!("{value:?}").trim_end_matches(".0")),
            Self::Bits(bits) => write!(f, "{bits:#x}"),
        }
    }
}
