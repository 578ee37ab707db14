//! The fuzzers' properties, on seeded mutations of valid input.

use crate::{
    mutator::mutant,
    properties::{CASES, DUMP, Folder, read_case, read_dump},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Checks mutants of `seed`, some of which must be accepted and some refused.
fn mutate(seed: &str, accepts: fn(&Folder, &str) -> bool) {
    let rounds = if std::env::var_os("DXPARITY_THOROUGH").is_some() { 30_000 } else { 300 };
    let (folder, mut random) = (Folder::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    assert!(accepts(&folder, seed));
    let mut accepted = 0;
    for _ in 0..rounds {
        let changes = 0..random.random_range(1..3);
        let text = changes.fold(seed.to_owned(), |text, _| mutant(&text, seed, &mut random));
        let outcome = std::panic::catch_unwind(|| accepts(&folder, &text));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("on this input:\n{text}")));
    }
    assert!(
        (rounds / 20..rounds * 19 / 20).contains(&accepted),
        "{accepted} of {rounds} were accepted"
    );
}

#[test]
fn a_damaged_case_is_read_or_refused() {
    CASES.iter().for_each(|(_, text)| mutate(text, read_case));
}

#[test]
fn a_damaged_dump_is_read_or_refused() {
    mutate(DUMP, read_dump);
}
