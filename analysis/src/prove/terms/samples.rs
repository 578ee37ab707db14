//! A term's values on a few random inputs. They only propose equalities, and prove none.
//!
//! They need not be the values that a device would give. It is enough that every identity which the
//! prover knows holds of them, and they tell more if they are finite and if every branch is taken.

use super::Facts;
use ir::{Op, Range, TRUE};
use rustc_hash::FxBuildHasher;
use std::{array, cmp::Ordering, hash::BuildHasher};

const LANES: usize = 32;
/// From this lane on, a comparison nearly always has the outcome that it leans to.
const FIRST_LEANING: usize = 24;

/// A set of the random inputs.
pub type Lanes = u32;

/// The words of a term on each input.
#[derive(Clone, PartialEq, Eq)]
pub struct Samples {
    pub words: [u32; LANES],
    /// Where it comes from a value that was never written.
    pub unwritten: Lanes,
}

fn mix(a: u64, b: u64) -> u64 {
    let mixed = (a ^ b.wrapping_mul(0x9E37_79B9_7F4A_7C15)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    (mixed ^ mixed >> 29).wrapping_mul(0x94D0_49BB_1331_11EB).rotate_left(32)
}

/// An integer of the kind that a lane has: small ones make equalities hold.
fn integer(random: u64, lane: usize, range: Range) -> u32 {
    let bits = random as u32;
    let word = match lane % 8 {
        0 | 1 => bits % 4,
        2 => bits % 16,
        3 => (bits % 16).wrapping_sub(8),
        4 => bits % 512,
        5 => bits >> ((random >> 32) % 32),
        _ => bits,
    };
    let [low, high] = range.integers.unsigned;
    low + word.checked_rem((high - low).wrapping_add(1)).unwrap_or(word)
}

/// An order of two values that is a matter of chance, but the opposite if they are swapped.
fn shuffled_order(is_less: bool, gap: u64) -> Ordering {
    let order = [-1, -1, -1, 0, 0, 1, 1, 1][(mix(gap, 1) % 8) as usize];
    (if is_less { order } else { -order }).cmp(&0)
}

impl Samples {
    /// The lanes in which comparisons are right. In the others they go either way by chance, so
    /// that what lies behind a rare condition shows too.
    pub const TRUTHFUL: Lanes = 0xFFFF;

    pub(super) fn of(op: Op, operands: &[&Facts], range: Range, leaning: Option<Ordering>) -> Self {
        let word = |operand: usize, lane: usize| operands[operand].samples.words[lane];
        let float = |operand, lane| f32::from_bits(word(operand, lane));
        let tame =
            |function: fn(f32) -> f32| array::from_fn(|lane| function(float(0, lane)).to_bits());
        let applied = |lane| op.apply(operands.len(), |operand| word(operand, lane));
        let by_chance = |gap: &dyn Fn(usize) -> (bool, u64)| {
            array::from_fn(|lane| match gap(lane) {
                (is_less, gap @ 1..) if Self::TRUTHFUL >> lane & 1 == 0 => {
                    let leans = lane >= FIRST_LEANING && !mix(gap, lane as u64).is_multiple_of(16);
                    let order =
                        leaning.filter(|_| leans).unwrap_or_else(|| shuffled_order(is_less, gap));
                    let holds = match op {
                        Op::LessEqual => order.is_le(),
                        Op::Equal | Op::IEqual => order.is_eq(),
                        _ => order.is_lt(),
                    };
                    if holds { TRUE } else { 0 }
                }
                _ => applied(lane).unwrap_or_default(),
            })
        };
        let words = match op {
            Op::Sqrt => tame(|it| it.abs().sqrt()),
            Op::Rcp => tame(|it| if it == 0.0 { 0.0 } else { it.recip() }),
            Op::Log2 => tame(|it| it.abs().max(1e-3).log2()),
            Op::Exp2 => tame(|it| if it.abs() < 8.0 { it.exp2() } else { it.abs().log2() }),
            Op::Less | Op::LessEqual | Op::Equal => by_chance(&|lane| {
                let gap = float(0, lane) - float(1, lane);
                (gap < 0.0, (gap.abs().to_bits() >> 17).into())
            }),
            Op::IEqual | Op::ILess | Op::ULess => by_chance(&|lane| {
                let gap = word(0, lane).wrapping_sub(word(1, lane)).cast_signed();
                (gap < 0, gap.unsigned_abs().into())
            }),
            _ => {
                let seed = FxBuildHasher.hash_one(op);
                array::from_fn(|lane| {
                    applied(lane).unwrap_or_else(|| {
                        // A float's last bits are left out, since they depend on how it was rounded.
                        let coarse = |it: &&Facts| {
                            it.samples.words[lane] >> if it.is_float { 12 } else { 0 }
                        };
                        let random = operands
                            .iter()
                            .map(coarse)
                            .map(u64::from)
                            .fold(mix(seed, lane as u64), mix);
                        match op {
                            _ if op.gives_float() => moderate(random, lane),
                            _ if op.is_test() => (random as u32 & 1).wrapping_neg(),
                            Op::Sample(_) | Op::Pick => random as u32,
                            _ if op.writes().is_some() => random as u32,
                            _ => integer(random, lane, range),
                        }
                    })
                })
            }
        };
        let unwritten = match (op, operands) {
            (Op::Undefined, _) => Lanes::MAX,
            (Op::Select, [condition, yes, no]) => {
                let holds = condition.samples.holds();
                condition.samples.unwritten
                    | holds & yes.samples.unwritten
                    | !holds & no.samples.unwritten
            }
            _ => operands.iter().fold(0, |all, it| all | it.samples.unwritten),
        };
        Self { words, unwritten }
    }

    /// Moderate floats that these words, of an operation, stand for.
    pub(super) fn as_floats(&self, op: Op, salt: u32) -> Self {
        let seed = mix(FxBuildHasher.hash_one(op), salt.into());
        let float =
            |lane: usize| moderate(mix(mix(seed, lane as u64), self.words[lane].into()), lane);
        Self { words: array::from_fn(float), unwritten: self.unwritten }
    }

    /// Where a condition holds.
    pub fn holds(&self) -> Lanes {
        self.words.iter().rev().fold(0, |lanes, &word| lanes << 1 | u32::from(word != 0))
    }

    pub(super) fn constant(&self) -> Option<u32> {
        self.words.iter().all(|&it| it == self.words[0]).then_some(self.words[0])
    }
}

fn moderate(random: u64, lane: usize) -> u32 {
    let unit = (random >> 40) as f32 / 16_777_216.0;
    let (low, high) = [(0.0, 1.0), (-1.5, 1.5), (0.1, 3.0), (-1.0, 1.0)][lane % 4];
    (low + unit * (high - low)).to_bits()
}

impl Facts {
    /// Where it has about the same value as another term.
    pub fn agreement(&self, other: &Self) -> Lanes {
        self.agreement_within(other, 2e-3)
    }

    /// The same, with this relative tolerance for floats.
    pub(super) fn agreement_within(&self, other: &Self, tolerance: f32) -> Lanes {
        let are_floats = self.is_float && other.is_float;
        let pairs = self.samples.words.iter().zip(&other.samples.words).rev();
        pairs.fold(0, |lanes, (&a, &b)| {
            let (x, y) = (f32::from_bits(a), f32::from_bits(b));
            let is_far = (x - y).abs() > tolerance * x.abs().max(y.abs()) + 2e-6;
            lanes << 1 | u32::from(a == b || (are_floats && !is_far))
        })
    }
}
