//! The fuzzers' properties, on seeded mutations of valid input.

use crate::properties::{CASES, DUMP, Folder, read_case, read_dump};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const EDGES: [&str; 16] = [
    "0",
    "1",
    "3",
    "-1",
    "33",
    "65536",
    "4294967295",
    "1e300",
    "nan",
    "0.5",
    "0xffffffffffffffff",
    "[]",
    "{}",
    "\"\"",
    "true",
    "é",
];

/// Checks mutants of `seed`, some of which must be accepted and some refused.
fn mutate(seed: &str, accepts: fn(&Folder, &str) -> bool) {
    let rounds = if std::env::var_os("DXPARITY_THOROUGH").is_some() { 30_000 } else { 300 };
    let (folder, mut random) = (Folder::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let is_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    let letters: Vec<_> = seed.chars().collect();
    let tokens: Vec<String> =
        letters.chunk_by(|a, b| is_word(a) && is_word(b)).map(String::from_iter).collect();
    let words: Vec<_> =
        (0..tokens.len()).filter(|&at| tokens[at].starts_with(char::is_alphanumeric)).collect();
    assert!(accepts(&folder, seed));
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut mutant: Vec<_> = tokens.iter().map(String::as_str).collect();
        for _ in 0..random.random_range(1..3) {
            let [word, other] = [(); 2].map(|()| words[random.random_range(..words.len())]);
            match random.random_range(0..8) {
                0 => mutant[random.random_range(..tokens.len())] = "",
                1 | 2 => mutant[word] = &tokens[other],
                _ => {
                    let number = (word..tokens.len()).find(|&at| tokens[at].parse::<u32>().is_ok());
                    mutant[number.unwrap_or(word)] = EDGES[random.random_range(..EDGES.len())];
                }
            }
        }
        let text = mutant.concat();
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
