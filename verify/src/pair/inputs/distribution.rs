//! The ways in which the values of a trial hang together.
//!
//! Independent values of every size would mostly give NaN or saturate. Each trial therefore draws
//! most of its values in one distribution, and each distribution shows another kind of fault.

use super::Rng;
use rand::{RngExt, seq::IndexedRandom};

/// A distribution of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// 0 to 1, as colours and weights are.
    Unit,
    /// Either sign, around 1.
    Signed,
    /// Above 0, over a few decades, as sizes and intensities are.
    Positive,
    /// Up to a few hundred, as degrees, pixels and distances are.
    Large,
    /// Either sign, over many decades.
    Wide,
    /// Close to 0, where small terms are not drowned.
    Faint,
    /// All below two to the minus this, where the epsilon that guards a division takes over.
    Minute(u8),
    /// Half of them 0, so that single terms stand out.
    Sparse,
    /// Quarters, with which arithmetic is exact and ties are frequent.
    Dyadic,
    /// 0 or 1.
    Binary,
    /// Small whole numbers, as indices and modes that are kept in floats are.
    Whole,
    /// Ordinary values, with edge cases and the shaders' own constants among them.
    Edgy,
}

const FLOAT_EDGES: [f32; 22] = [
    0.0,
    0.0,
    1.0,
    1.0,
    0.5,
    1.5,
    2.5,
    3.5,
    2.0,
    0.499_999_97,
    1.000_000_1,
    0.999_999_94,
    255.0,
    256.0,
    65504.0,
    65536.0,
    8_388_609.0,
    2_147_483_648.0,
    4_294_967_296.0,
    1e10,
    1e-6,
    1e-12,
];

const INT_EDGES: [u32; 16] = [
    0,
    1,
    2,
    31,
    32,
    33,
    0xFF,
    0x100,
    0x7FFF,
    0x8000,
    0xFFFF,
    0x1_0000,
    0x100_0001,
    0x7FFF_FFFF,
    0x8000_0000,
    u32::MAX,
];

impl Distribution {
    /// Trials take these in turn.
    pub const CYCLE: [Self; 17] = {
        use Distribution::*;
        [
            Unit, Signed, Positive, Dyadic, Edgy, Sparse, Large, Unit, Wide, Signed, Whole, Edgy,
            Faint, Unit, Dyadic, Binary, Sparse,
        ]
    };

    /// `constants` are the shaders' own.
    pub fn float(self, rng: &mut Rng, constants: &[f32]) -> f32 {
        let sign = if rng.random() { 1.0 } else { -1.0 };
        match self {
            Self::Unit => rng.random(),
            Self::Signed => {
                sign * rng.random::<f32>() * if rng.random_bool(0.25) { 4.0 } else { 1.25 }
            }
            Self::Positive => rng.random_range(-4f32..5.0).exp2(),
            Self::Large if rng.random_bool(0.3) => rng.random(),
            Self::Large => rng.random_range(-100.0..360.0),
            Self::Wide => sign * rng.random_range(-14f32..14.0).exp2(),
            Self::Faint => rng.random_range(-12f32..0.0).exp2(),
            Self::Minute(halvings) => rng.random::<f32>() * (-f32::from(halvings)).exp2(),
            Self::Sparse if rng.random() => 0.0,
            Self::Sparse => rng.random_range(-0.25..1.25),
            Self::Dyadic => rng.random_range(-6..=10) as f32 / 4.0,
            Self::Binary => f32::from(u8::from(rng.random_bool(0.6))),
            Self::Whole => rng.random_range(0..=4) as f32,
            Self::Edgy => match (rng.random_range(0..8), constants.choose(rng)) {
                (0, Some(&constant)) => constant,
                (1, Some(&constant)) => sign * constant,
                (2 | 3, _) => sign * FLOAT_EDGES[rng.random_range(..FLOAT_EDGES.len())],
                _ => rng.random_range(-0.5..1.5),
            },
        }
    }
}

/// A distribution of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntDistribution {
    /// Mostly 0, which is inside every array.
    Tiny,
    /// What indices, counts and modes are.
    Small,
    /// What sizes and offsets are.
    UpTo(u32),
    Signed,
    /// Any bits, as packed values and seeds have.
    Any,
    /// Any number of bits.
    Sized,
    /// Extremes, single bits and the shaders' own constants.
    Edgy,
}

impl IntDistribution {
    /// Trials take these in turn. Their number shares no factor with that of [`Distribution::CYCLE`].
    pub const CYCLE: [Self; 9] = {
        use IntDistribution::*;
        [Small, Any, UpTo(80), Tiny, Edgy, Signed, Any, Small, Sized]
    };

    /// `constants` are the shaders' own.
    pub fn int(self, rng: &mut Rng, constants: &[u32]) -> u32 {
        match self {
            Self::Tiny => rng.random_bool(0.3).into(),
            Self::Small => rng.random_range(0..=4),
            Self::UpTo(most) => rng.random_range(0..=most),
            Self::Signed => rng.random_range(-9..=9i32).cast_unsigned(),
            Self::Any => rng.random(),
            Self::Sized => rng.random::<u32>() >> rng.random_range(0..32),
            Self::Edgy => match (rng.random_range(0..4), constants.choose(rng)) {
                (0, Some(&constant)) => constant,
                (1, _) => 1 << rng.random_range(0..32),
                _ => INT_EDGES[rng.random_range(..INT_EDGES.len())],
            },
        }
    }
}
