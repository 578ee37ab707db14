//! The values that programs start from.

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::array;
use translator::{Opcode, Role, ValueType};

/// Where floats and integers change their behaviour.
#[rustfmt::skip]
pub const SPECIAL: [u32; 44] = [
    // Zeros, denormals and small integers.
    0, 0x8000_0000, 1, 0x8000_0001, 2, 7, 16, 31, 32, 33, 0xFFFF, 0x7C00, 0x007F_FFFF, 0x807F_FFFF,
    // The ends of the normal range, infinities and NaNs.
    0x0080_0000, 0x8080_0001, 0x7F7F_FFFF, 0xFF7F_FFFF, 0x7F80_0000, 0xFF80_0000, 0x7FC0_0000,
    0x7F80_0001, 0x7FFF_FFFF, 0xFFFF_FFFF, 0xFFFF_FFFE,
    // Around 1, and ties.
    0x3F80_0000, 0xBF80_0000, 0x3F7F_FFFF, 0x3F80_0001, 0x3F00_0000, 0xBF00_0000, 0x4020_0000,
    0xC060_0000, 0xAEDB_E6FF,
    // The limits of halves, of integers, and of exp.
    0x477F_F000, 0x3380_0000, 0x387F_FFFF, 0x4B00_0001, 0x4F00_0000, 0xCF00_0000, 0x4F80_0000,
    0x4300_0000, 0xC2FC_0000, 0x7E80_0001,
];

#[rustfmt::skip]
const SPECIAL_DOUBLES: [f64; 22] = [
    0.0, -0.0, 1.0, -1.0, 0.5, 3.0, -2.5, 5e-324, -1e-310, f64::MIN_POSITIVE, f64::MAX, f64::MIN,
    f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1.0 + f64::EPSILON, 2147483647.5, -2147483649.0,
    4294967295.5, 4294967296.0, 1e-40, 3.5e38,
];

/// Three vectors for each invocation, and the constants and resources that all of them share.
pub struct Inputs {
    pub vectors: Vec<[[u32; 4]; 3]>,
    pub shared: Vec<u32>,
}

impl Inputs {
    pub fn random(seed: u64) -> Self {
        Self::new(256, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Every pair of special values in xy of the first two vectors, with zw left random.
    pub fn crossed(opcode: Opcode, seed: u64) -> Self {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut inputs = Self::new(1024, rng);
        let roles = opcode.roles().iter().filter(|role| matches!(role, Role::Source(_)));
        for (operand, role) in roles.take(2).enumerate() {
            let pick = |case: usize, count: usize| case / count.pow(operand as u32) % count;
            for (number, vectors) in inputs.vectors.iter_mut().enumerate() {
                let words = if *role == Role::Source(ValueType::Double) {
                    let bits = SPECIAL_DOUBLES[pick(number, SPECIAL_DOUBLES.len())].to_bits();
                    [bits as u32, (bits >> 32) as u32]
                } else {
                    [0, 1].map(|lane| SPECIAL[pick(2 * number + lane, SPECIAL.len())])
                };
                vectors[operand][..2].copy_from_slice(&words);
            }
        }
        inputs
    }

    fn new(invocations: usize, rng: &mut impl RngExt) -> Self {
        let mut vectors = || array::from_fn(|_| array::from_fn(|_| word(rng)));
        let vectors = (0..invocations).map(|_| vectors()).collect();
        Self { vectors, shared: (0..20).map(|_| word(rng)).collect() }
    }
}

fn word(rng: &mut impl RngExt) -> u32 {
    match rng.random_range(0..8) {
        0 | 1 => *SPECIAL.choose(rng).unwrap(),
        2 | 3 => rng.random(),
        4 => rng.random_range(-4..40_i32).cast_unsigned(),
        5 => rng.random_range(-320.0..320_f32).to_bits(),
        _ => rng.random_range(-2.0..2_f32).to_bits(),
    }
}
