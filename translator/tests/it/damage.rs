//! Seeded damage to sound shaders: a short fuzz run that needs no fuzzer.

use crate::{properties, samples};
use dxparity_translator::Dxbc;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

/// Words at which counts, offsets and indices tend to go wrong.
const EDGES: [u32; 10] = [0, 1, 2, 31, 32, 255, 4096, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];

fn damaged_bytes(sound: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    let (words, _) = bytes.as_chunks_mut();
    for _ in 0..random.random_range(1..=2) {
        let at = random.random_range(0..words.len());
        words[at] = match random.random_range(0..4) {
            0 => EDGES.choose(random).unwrap().to_le_bytes(),
            1 => *words.choose(random).unwrap(),
            _ => (u32::from_le_bytes(words[at]) ^ 1 << random.random_range(0..32)).to_le_bytes(),
        };
    }
    bytes
}

fn damaged_text(sound: &str, random: &mut Random) -> String {
    let cuts = [&['\n'][..], &[' ', '\n'], &[' ', '\n', '.', '[', '(', '_', ',']];
    let cuts = *cuts.choose(random).unwrap();
    let mut pieces: Vec<_> = sound.split_inclusive(cuts).collect();
    let donor: Vec<_> = samples::ALL.choose(random).unwrap().split_inclusive(cuts).collect();
    let (at, other) = (random.random_range(0..pieces.len()), *donor.choose(random).unwrap());
    match random.random_range(0..3) {
        0 => pieces[at] = "",
        1 => pieces[at] = other,
        _ => pieces.insert(at, other),
    }
    pieces.concat()
}

/// Tries damaged forms of every sample. Some must be read and some refused. All that are read are
/// lifted, and the first few modules are validated, since each of those takes a process.
fn survives(seed: u64, attempt: impl Fn(&str, &mut Random) -> Option<Dxbc>) {
    let scale = if std::env::var_os("DXPARITY_THOROUGH").is_some() { 100 } else { 1 };
    let (attempts, validated) = (250 * scale, 12 * scale);
    let mut random = Random::seed_from_u64(seed);
    for listing in samples::ALL {
        let read: Vec<_> = (0..attempts).filter_map(|_| attempt(listing, &mut random)).collect();
        assert!((attempts / 20..attempts).contains(&read.len()), "{} were read", read.len());
        let lifted: Vec<_> = read.iter().filter(|it| properties::lifted(it).is_some()).collect();
        assert!(!lifted.is_empty());
        assert!(lifted.into_iter().take(validated).all(properties::lifts_validly));
    }
}

#[test]
fn damaged_containers_are_read_or_refused() {
    survives(1, |listing, random| {
        properties::read_file(&damaged_bytes(&samples::container(listing), random)).pop()
    });
}

#[test]
fn damaged_tokens_are_decoded_or_refused() {
    survives(2, |listing, random| {
        let shader = samples::shader(listing);
        let code = shader.chunks().find(|chunk| chunk.is_program()).unwrap();
        properties::decode(&damaged_bytes(code.payload, random))
    });
}

#[test]
fn damaged_listings_are_assembled_or_refused() {
    survives(3, |listing, random| properties::assemble_text(&damaged_text(listing, random)));
}
