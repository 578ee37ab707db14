//! Literals that keep every bit.

use crate::ValueType;
use std::fmt::{self, Display, Formatter};

/// An immediate value, displayed in the shortest form that reads back as the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// The bits of a float.
    Float(u32),
    /// An integer.
    Integer(u32),
    /// The bits of a double.
    Double(u64),
}

impl Literal {
    /// A word of this type. Untyped bits are a float if they look like one that a person would
    /// write: between 2⁻¹⁰⁰ and 2¹²⁸ in size, or −0.
    pub fn new(bits: u32, value_type: ValueType) -> Self {
        let looks_float = (27..255).contains(&(bits >> 23 & 255)) || bits == 1 << 31;
        match value_type {
            ValueType::Float => Self::Float(bits),
            ValueType::Bits if looks_float => Self::Float(bits),
            _ => Self::Integer(bits),
        }
    }

    /// The double in a pair of words.
    pub fn double([low, high]: [u32; 2]) -> Self {
        Self::Double(u64::from(high) << 32 | u64::from(low))
    }

    /// Its bits, as `0x` and 8 or 16 digits.
    pub fn hex(self) -> String {
        match self {
            Self::Float(bits) | Self::Integer(bits) => format!("{bits:#010x}"),
            Self::Double(bits) => format!("{bits:#018x}"),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Float(bits) if f32::from_bits(bits).is_finite() => {
                decimal(f, &format!("{:?}", f32::from_bits(bits)))
            }
            Self::Double(bits) if f64::from_bits(bits).is_finite() => {
                decimal(f, &format!("{:?}", f64::from_bits(bits)))?;
                f.write_str("l")
            }
            Self::Integer(bits) if (bits as i32).unsigned_abs() <= 0xFFFF => (bits as i32).fmt(f),
            _ => f.write_str(&self.hex()),
        }
    }
}

/// Other assemblers know a float by its point, and six decimals mark a literal as FXC's rounding.
fn decimal(f: &mut Formatter, shortest: &str) -> fmt::Result {
    match shortest.split_once('.') {
        None => f.write_str(&shortest.replace('e', ".0e")),
        Some((_, decimals)) if decimals.len() == 6 && !decimals.contains('e') => {
            write!(f, "{shortest}0")
        }
        Some(_) => f.write_str(shortest),
    }
}
