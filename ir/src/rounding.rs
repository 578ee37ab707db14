//! The one table of rounding errors.

use crate::Op;

/// How far from the correctly rounded result a faithful driver may commonly be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounding {
    /// In units in the last place.
    pub ulps: u32,
    /// The least size that those are units of. Above 0, the error of a small result is absolute.
    pub least: f32,
}

impl Rounding {
    /// What a result that overflows is clamped to: 2^126, the largest float whose reciprocal is normal.
    pub const LARGEST: f32 = f32::from_bits(0x7E80_0000);

    /// Whether a float may be the rounded value of a literal or of a folded expression.
    pub fn may_have_made(bits: u32) -> bool {
        f32::from_bits(bits).is_normal() && bits & 0x3F != 0
    }

    /// The error of a result of this size.
    pub fn error(self, result: f32) -> f32 {
        let size = result.abs().max(self.least);
        if size.is_finite() { self.ulps as f32 * (size - size.next_down().max(0.0)) } else { 0.0 }
    }
}

impl Op {
    /// Its rounding error; `None` if every driver gives the same bits. A dot product's is in units
    /// of the sum of the sizes of its products.
    pub const fn rounding(self) -> Option<Rounding> {
        let (ulps, least) = match self {
            Self::Add | Self::Mul | Self::Dot => (1, 0.0),
            Self::Div | Self::Rcp | Self::Sqrt | Self::Rsq => (2, 0.0),
            Self::Exp2 => (3, 0.0),
            Self::Log2 | Self::Sin | Self::Cos => (3, 0.5),
            // FXC and each driver expand these to polynomials of their own, a few times 2e-4 apart.
            Self::Asin | Self::Acos | Self::Atan | Self::Atan2 => (1680, 2.0),
            _ => return None,
        };
        Some(Rounding { ulps, least })
    }
}
