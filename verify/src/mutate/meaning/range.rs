//! The values that a register component can hold, given finite inputs and no overflow.

use translator::Opcode;

/// Bounds on a word, read as a float and as an unsigned integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f32,
    pub high: f32,
    pub may_be_nan: bool,
    pub most: u32,
}

impl Range {
    pub const ANY: Self =
        Self { low: f32::NEG_INFINITY, high: f32::INFINITY, may_be_nan: true, most: u32::MAX };
    pub const FINITE: Self = Self::floats(f32::MIN, f32::MAX);

    pub const fn floats(low: f32, high: f32) -> Self {
        Self { low, high, may_be_nan: false, most: u32::MAX }
    }

    pub const fn up_to(most: u32) -> Self {
        Self { most, ..Self::ANY }
    }

    pub fn exactly(bits: u32) -> Self {
        let value = f32::from_bits(bits);
        Self { most: bits, ..if value.is_nan() { Self::ANY } else { Self::floats(value, value) } }
    }

    pub fn or(self, other: Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self {
            low,
            high,
            may_be_nan: self.may_be_nan || other.may_be_nan,
            most: self.most.max(other.most),
        }
    }

    pub fn negated(self) -> Self {
        self.with(-self.high, -self.low)
    }

    pub fn absolute(self) -> Self {
        self.with(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    pub fn saturated(self) -> Self {
        Self::floats(
            if self.may_be_nan { 0.0 } else { self.low.clamp(0.0, 1.0) },
            self.high.clamp(0.0, 1.0),
        )
    }

    /// Whether it is the same number as a signed and as an unsigned integer.
    pub fn is_small_integer(self) -> bool {
        self.most >> 31 == 0
    }

    pub fn is_finite(self) -> bool {
        !self.may_be_nan && self.low.is_finite() && self.high.is_finite()
    }

    fn with(self, low: f32, high: f32) -> Self {
        Self { low, high, most: u32::MAX, ..self }
    }

    /// The range of a sum or product, which is least and greatest at its operands' ends.
    pub fn combined(self, other: Self, operation: fn(f32, f32) -> f32) -> Self {
        let ends = [self.low, self.high]
            .into_iter()
            .flat_map(|a| [other.low, other.high].map(|b| operation(a, b)));
        let (low, high) = ends.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), end| {
            (low.min(end), high.max(end))
        });
        match self.is_finite() && other.is_finite() {
            true => Self::floats(low.clamp(f32::MIN, f32::MAX), high.clamp(f32::MIN, f32::MAX)),
            false => Self {
                low: if low >= 0.0 && low <= high { 0.0 } else { f32::NEG_INFINITY },
                ..Self::ANY
            },
        }
    }

    /// The range of one lane of any other instruction's result.
    pub fn of(opcode: Opcode, sources: &[Self]) -> Self {
        use Opcode::*;
        // Transcendentals are allowed an error.
        const SLACK: f32 = 1.001;
        let nan_if = |range: Self, may_be_nan: bool| Self { may_be_nan, ..range };
        match (opcode, sources) {
            (Min, &[a, b]) | (Max, &[a, b]) => {
                let pick = if opcode == Min { f32::min } else { f32::max };
                let numbers = Self::floats(pick(a.low, b.low), pick(a.high, b.high));
                let alone = [(a, b), (b, a)]
                    .into_iter()
                    .filter(|(gone, _)| gone.may_be_nan)
                    .map(|(_, left)| left);
                nan_if(alone.fold(numbers, Self::or), a.may_be_nan && b.may_be_nan)
            }
            (Movc, &[_, a, b]) => a.or(b),
            (Frc, &[x]) => nan_if(Self::floats(0.0, 1.0), !x.is_finite()),
            (Sincos, &[x]) => nan_if(Self::floats(-1.0, 1.0), !x.is_finite()),
            (RoundNe | RoundNi | RoundPi | RoundZ, &[x]) => x.with(x.low.floor(), x.high.ceil()),
            (Exp, &[x]) if x.high <= 0.0 => x.with(0.0, 1.0),
            (Exp, &[x]) => x.with(0.0, (x.high.exp2() * SLACK).min(x.high.max(f32::MAX))),
            (Log, &[x]) if x.high <= 1.0 => {
                nan_if(Self::floats(f32::NEG_INFINITY, 0.0), x.may_be_nan || x.low < 0.0)
            }
            (Sqrt, &[x]) => nan_if(Self::floats(0.0, x.high.max(1.0)), x.may_be_nan || x.low < 0.0),
            (Rsq, _) => Self { low: 0.0, ..Self::ANY },
            (Rcp | Div, [.., divisor]) if sources.iter().all(|it| it.low >= 0.0) => {
                match divisor.low > 0.0 && sources.iter().all(|it| it.is_finite()) {
                    true => Self::floats(0.0, f32::MAX),
                    false => Self { low: 0.0, ..Self::ANY },
                }
            }
            (Utof | Itof, &[x]) if opcode == Utof || x.is_small_integer() => {
                Self::floats(0.0, x.most as f32)
            }
            (Itof, _) => Self::FINITE,
            (Ftou | Ftoi, &[x]) if opcode == Ftou || x.low > -1.0 => Self::up_to(x.high as u32),
            (And | Umin, &[a, b]) => Self::up_to(a.most.min(b.most)),
            (Ushr | Udiv, &[a, b]) if opcode == Ushr || b.low > 0.0 && b.low == b.high => {
                Self::up_to(a.most)
            }
            (Iadd, &[a, b]) => Self::up_to(a.most.saturating_add(b.most)),
            _ => Self::ANY,
        }
    }
}
