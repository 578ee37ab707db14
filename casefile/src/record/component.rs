//! One number of a record, in its real format.

use crate::{error::Cause, number::Number};
use d3d11::{Channel, Scalar};
use std::fmt;

/// One number of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// Its first bit, counted from the start of the record.
    pub first_bit: usize,
    /// How many bits it has.
    pub bits: u32,
    /// What they mean.
    pub encoding: Encoding,
}

/// What the bits of a component mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are DXGI's suffixes")]
pub enum Encoding {
    Float,
    Unorm,
    Snorm,
    Uint,
    Sint,
}

impl From<Scalar> for Encoding {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Float => Self::Float,
            Scalar::Int => Self::Sint,
            Scalar::Uint => Self::Uint,
        }
    }
}

impl Component {
    /// A 32-bit float at the start of a record.
    pub const FLOAT: Self = Self::first(32, Encoding::Float);
    pub(crate) const HALF: Self = Self::first(16, Encoding::Float);

    pub(crate) const fn first(bits: u32, encoding: Encoding) -> Self {
        Self { first_bit: 0, bits, encoding }
    }

    /// The same component, `bytes` further into the record.
    pub(crate) fn moved(self, bytes: usize) -> Self {
        Self { first_bit: self.first_bit + bytes * 8, ..self }
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn span(self) -> std::ops::Range<usize> {
        self.first_bit / 8..(self.first_bit + self.bits as usize).div_ceil(8)
    }

    /// Its bits in a record.
    pub fn get(self, record: &[u8]) -> u64 {
        let wide =
            record[self.span()].iter().rev().fold(0, |wide, &byte| wide << 8 | u64::from(byte));
        wide >> (self.first_bit % 8) & self.mask()
    }

    /// Writes its bits into a record.
    pub fn set(self, record: &mut [u8], bits: u64) {
        let place = |bits: u64| (bits << (self.first_bit % 8)).to_le_bytes();
        let new = place(bits).into_iter().zip(place(self.mask()));
        for (byte, (bits, mask)) in record[self.span()].iter_mut().zip(new) {
            *byte = *byte & !mask | bits & mask;
        }
    }

    /// DXGI's codec for it; no DXGI format holds a double.
    fn channel(self) -> Option<Channel> {
        let encoding = match self.encoding {
            Encoding::Float => d3d11::Encoding::Float,
            Encoding::Unorm => d3d11::Encoding::Unorm,
            Encoding::Snorm => d3d11::Encoding::Snorm,
            Encoding::Uint => d3d11::Encoding::Uint,
            Encoding::Sint => d3d11::Encoding::Sint,
        };
        (self.bits <= 32).then_some(Channel { offset: 0, bits: self.bits, encoding })
    }

    /// The number that some bits stand for.
    pub fn decode(self, bits: u64) -> f64 {
        self.channel().map_or(f64::from_bits(bits), |channel| channel.value(&bits.to_le_bytes()))
    }

    /// The bits nearest to a number, or `None` if the format cannot hold it.
    pub fn encode(self, value: f64) -> Option<u64> {
        self.store(value.into()).ok()
    }

    /// The number that it holds in a record.
    pub fn read(self, record: &[u8]) -> f64 {
        self.decode(self.get(record))
    }

    /// The bits for a number as written.
    pub(crate) fn store(self, number: Number) -> Result<u64, Cause> {
        match (number, self.channel()) {
            (Number::Bits(bits), _) => {
                let is_negative = self.encoding == Encoding::Sint
                    && bits | self.mask() >> 1 == u64::from(u32::MAX);
                match bits <= self.mask() || is_negative {
                    true => Ok(bits & self.mask()),
                    false => Err(format!("{number} does not fit {self}")),
                }
            }
            (Number::Real(value, _), None) => Ok(value.to_bits()),
            (Number::Real(value, lean), Some(channel)) => {
                let step = if self.encoding == Encoding::Float { lean as i64 } else { 0 };
                let leaning = f64::from_bits(value.to_bits().wrapping_add_signed(step));
                let mut bytes = [0; 8];
                channel.set_value(&mut bytes, leaning).map_err(|error| error.to_string())?;
                Ok(u64::from_le_bytes(bytes))
            }
        }
    }

    /// Some bits as a case file would state them: the shortest decimal that is stored as these very
    /// bits, or else the bits.
    pub(crate) fn literal(self, bits: u64) -> String {
        let value = self.decode(bits);
        let decimal = match self.encoding {
            Encoding::Uint | Encoding::Sint => return value.to_string(),
            _ if self.bits > 32 => format!("{value:?}"),
            _ => format!("{:?}", value as f32),
        };
        // A denormal in a float field is most often an integer.
        let is_plain = value == 0.0 || value.abs() >= f64::from(f32::MIN_POSITIVE);
        match Number::parse(&decimal).and_then(|number| self.store(number)) {
            Ok(stored) if stored == bits && is_plain => decimal,
            _ => format!("{bits:#0digits$x}", digits = 2 + self.bits.div_ceil(4) as usize),
        }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-bit {}", self.bits, self.encoding)
    }
}
