//! What the fuzz targets check, which is what the seeded tests check.

extern crate dxparity_translator as translator;

#[path = "../../casefile/tests/it/properties.rs"]
pub mod cases;
#[path = "../../images/tests/it/properties.rs"]
pub mod images;
#[path = "../../casefile/tests/it/mutator.rs"]
mod mutator;
#[path = "../../ir/tests/dxbc/properties.rs"]
pub mod programs;
#[path = "../../translator/tests/it/properties.rs"]
mod properties;

pub use properties::*;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The reference of case files, which has every key and word of theirs.
pub const MANUAL: &str = include_str!("../../docs/case-files.md");

/// Mutates the first `size` bytes of `room` by words and lines, since few changes of single bytes get
/// past a parser. Gives the new size, or nothing where libFuzzer should have its turn.
pub fn mutate_text(room: &mut [u8], size: usize, seed: u32, donors: &[&str]) -> Option<usize> {
    let donor = donors.get(seed as usize % (donors.len() + 1))?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed.into());
    let mutant = mutator::mutant(str::from_utf8(room.get(..size)?).ok()?, donor, &mut random);
    room.get_mut(..mutant.len())?.copy_from_slice(mutant.as_bytes());
    Some(mutant.len())
}
