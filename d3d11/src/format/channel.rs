//! One component of an element, in its real format.

use super::small_float;
use crate::Scalar;
use std::{array, ops::RangeInclusive, sync::LazyLock};

/// How a channel's bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Encoding {
    /// Bits with no meaning yet, which read as an unsigned integer.
    Typeless,
    /// A float of 32, 16, 11 or 10 bits.
    Float,
    /// Even steps from 0 to 1.
    Unorm,
    /// Even steps from −1 to 1.
    Snorm,
    /// Steps from 0 to 1 along the sRGB curve.
    Srgb,
    /// Steps of 1/510 from −0.7529 to 1.2529.
    XrBias,
    /// An unsigned integer.
    Uint,
    /// A signed integer.
    Sint,
}

impl Encoding {
    /// What a shader reads it as.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Typeless | Self::Uint => Scalar::Uint,
            Self::Sint => Scalar::Int,
            _ => Scalar::Float,
        }
    }
}

/// A field of an element. It holds a *code*, which a shader sees as a 32-bit *word*.
///
/// Methods that take an element panic if it ends before the channel does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// Its lowest bit, counted from the start of the element.
    pub offset: u32,
    /// Its width, at most 32.
    pub bits: u32,
    /// What its codes mean.
    pub encoding: Encoding,
}

/// A value that a channel cannot hold.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "{} does not fit {}-bit {}, which holds {} from {} to {}",
    short(*.value),
    .channel.bits,
    .channel.encoding,
    if .channel.encoding.scalar() == Scalar::Float { "numbers" } else { "whole numbers" },
    short(*.channel.range().start()),
    short(*.channel.range().end())
)]
pub struct RangeError {
    /// The value.
    pub value: f64,
    /// The channel.
    pub channel: Channel,
}

/// A number with an exponent in place of a long row of zeros.
fn short(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

impl Channel {
    /// The code with every bit set.
    #[inline]
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    #[inline]
    fn span(self) -> std::ops::Range<usize> {
        self.offset as usize / 8..(self.offset + self.bits).div_ceil(8) as usize
    }

    /// The channel's bits in an element.
    #[inline]
    pub fn code(self, element: &[u8]) -> u32 {
        let bytes = element[self.span()].iter().rev();
        let wide = bytes.fold(0, |wide, &byte| wide << 8 | u64::from(byte));
        (wide >> (self.offset % 8)) as u32 & self.mask()
    }

    /// Replaces the channel's bits, and no others, with the low bits of `code`.
    #[inline]
    pub fn set_code(self, element: &mut [u8], code: u32) {
        let place = |bits: u32| (u64::from(bits) << (self.offset % 8)).to_le_bytes();
        let new = place(code).into_iter().zip(place(self.mask()));
        for (byte, (code, mask)) in element[self.span()].iter_mut().zip(new) {
            *byte = *byte & !mask | code & mask;
        }
    }

    /// The word that a shader reads from a code.
    #[inline]
    pub fn decode(self, code: u32) -> u32 {
        let signed = (code << (32 - self.bits)).cast_signed() >> (32 - self.bits);
        match self.encoding {
            Encoding::Typeless | Encoding::Uint => code,
            Encoding::Sint => signed.cast_unsigned(),
            Encoding::Float if self.bits == 32 => code,
            Encoding::Float => small_float::decode(code, self.bits).to_bits(),
            Encoding::Unorm => (code as f32 / self.mask() as f32).to_bits(),
            Encoding::Snorm => (signed as f32 / (self.mask() / 2) as f32).max(-1.0).to_bits(),
            Encoding::Srgb => SRGB_VALUES[usize::from(code as u8)].to_bits(),
            Encoding::XrBias => ((code as f32 - 384.0) / 510.0).to_bits(),
        }
    }

    /// The code that Direct3D stores for a word: clamped, with NaN as 0 unless it is a float, and
    /// rounded half away from zero, or toward zero for a small float.
    #[inline]
    pub fn encode(self, word: u32) -> u32 {
        let (value, mask) = (f32::from_bits(word), self.mask());
        let half = (mask / 2).cast_signed();
        // A cast truncates, and turns NaN into 0.
        let round = |scaled: f64| (scaled + 0.5f64.copysign(scaled)) as i64 as u32;
        match self.encoding {
            Encoding::Typeless | Encoding::Uint => word.min(mask),
            Encoding::Sint => word.cast_signed().clamp(-half - 1, half).cast_unsigned() & mask,
            Encoding::Float if self.bits == 32 => word,
            Encoding::Float => small_float::encode(value, self.bits),
            Encoding::Unorm => round(f64::from(value.clamp(0.0, 1.0)) * f64::from(mask)),
            Encoding::Snorm => round(f64::from(value.clamp(-1.0, 1.0)) * f64::from(half)) & mask,
            Encoding::Srgb => SRGB_STEPS.partition_point(|&step| step <= value) as u32,
            Encoding::XrBias => round((f64::from(value) * 510.0 + 384.0).clamp(0.0, 1023.0)),
        }
    }

    /// The word that a shader reads from an element.
    #[inline]
    pub fn read(self, element: &[u8]) -> u32 {
        self.decode(self.code(element))
    }

    /// Stores a word as Direct3D would: see [`encode`](Self::encode).
    #[inline]
    pub fn write(self, element: &mut [u8], word: u32) {
        self.set_code(element, self.encode(word));
    }

    /// The number that a shader reads from an element.
    pub fn value(self, element: &[u8]) -> f64 {
        self.value_of(self.code(element))
    }

    /// Stores the nearest number that the channel holds. Nothing is clamped: a value out of range,
    /// or a fraction for an integer, is an error. Floats take NaN and infinity.
    pub fn set_value(self, element: &mut [u8], value: f64) -> Result<(), RangeError> {
        let code = self.nearest_code(value).ok_or(RangeError { value, channel: self })?;
        self.set_code(element, code);
        Ok(())
    }

    /// The least and the greatest finite number that it holds.
    pub fn range(self) -> RangeInclusive<f64> {
        let ends = match self.encoding.scalar() {
            Scalar::Float => [f32::MIN, f32::MAX].map(f32::to_bits),
            Scalar::Int => [i32::MIN, i32::MAX].map(i32::cast_unsigned),
            Scalar::Uint => [u32::MIN, u32::MAX],
        };
        let [least, greatest] = ends.map(|word| self.value_of(self.encode(word)));
        least..=greatest
    }

    fn value_of(self, code: u32) -> f64 {
        let word = self.decode(code);
        match self.encoding.scalar() {
            Scalar::Float => f32::from_bits(word).into(),
            Scalar::Int => word.cast_signed().into(),
            Scalar::Uint => word.into(),
        }
    }

    fn nearest_code(self, value: f64) -> Option<u32> {
        if self.encoding.scalar() != Scalar::Float {
            let fits = value.fract() == 0.0 && self.range().contains(&value);
            return fits.then_some(value as i64 as u32 & self.mask());
        }
        let single = value as f32;
        let code = self.encode(single.to_bits());
        let is_float = self.encoding == Encoding::Float;
        if !self.range().contains(&single.into()) {
            return (is_float && !value.is_finite() && !self.value_of(code).is_finite())
                .then_some(code);
        }
        if !is_float || self.bits == 32 {
            return Some(code);
        }
        // `code` was rounded toward zero; the next one lies on the value's other side.
        let distance = |code| (self.value_of(code) - value).abs();
        let (below, above) = (distance(code), distance(code + 1));
        Some(code + u32::from(above < below || above == below && code % 2 == 1))
    }
}

/// The linear value of a colour on the sRGB curve.
pub fn srgb_to_linear(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// A linear colour's place on the sRGB curve.
pub fn linear_to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The linear value of each sRGB code.
static SRGB_VALUES: LazyLock<[f32; 256]> =
    LazyLock::new(|| array::from_fn(|code| srgb_to_linear(code as f64 / 255.0) as f32));

/// The linear values at which the sRGB code goes up by one.
static SRGB_STEPS: LazyLock<[f32; 255]> =
    LazyLock::new(|| array::from_fn(|code| srgb_to_linear((code as f64 + 0.5) / 255.0) as f32));
