//! Changes to a text that tend to leave its syntax whole. The seeded tests and the fuzz targets share them.

use rand::{Rng, RngExt, seq::IndexedRandom};
use std::ops::Range;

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

/// `text` with one word or line changed, or with one of `donor` put in.
pub fn mutant(text: &str, donor: &str, random: &mut impl Rng) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_in_line = |letter: char| letter != '\n';
    let (place, new) = match random.random_range(0..10) {
        0 => (stretch(text, |letter| !is_word(letter), random), ""),
        1 => (stretch(text, is_in_line, random), ""),
        2 | 3 => (stretch(text, is_word, random), &donor[stretch(donor, is_word, random)]),
        4 => {
            let end = stretch(text, is_in_line, random).end;
            let line = &donor[stretch(donor, is_in_line, random)];
            return [&text[..end], "\n", line, &text[end..]].concat();
        }
        _ => {
            let number = stretch(text, |letter| letter.is_ascii_digit(), random);
            (number, *EDGES.choose(random).unwrap())
        }
    };
    [&text[..place.start], new, &text[place.end..]].concat()
}

/// The stretch of such letters that lies at or after a random place. It is empty if there is none.
fn stretch(text: &str, holds: impl Fn(char) -> bool, random: &mut impl Rng) -> Range<usize> {
    let place = text.floor_char_boundary(random.random_range(..=text.len()));
    let Some(within) = text[place..].find(&holds).map(|skipped| place + skipped) else {
        return text.len()..text.len();
    };
    text[..within].trim_end_matches(&holds).len()
        ..text.len() - text[within..].trim_start_matches(&holds).len()
}
