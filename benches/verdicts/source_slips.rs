//! Slips of the pen in the source of an HLSL, WGSL or GLSL shader.

use rand::{SeedableRng, seq::SliceRandom};

const OPERATORS: [[&str; 2]; 6] =
    [["+", "-"], ["*", "/"], ["+=", "-="], ["&&", "||"], ["<<", ">>"], ["&", "|"]];
const COMPARISONS: [[&str; 2]; 3] = [["<", "<="], [">", ">="], ["==", "!="]];
/// An empty name drops the call.
const FUNCTIONS: [[&str; 2]; 9] = [
    ["min", "max"],
    ["sin", "cos"],
    ["floor", "trunc"],
    ["round", "ceil"],
    ["exp", "exp2"],
    ["abs", ""],
    ["saturate", ""],
    ["normalize", ""],
    ["fract", ""],
];

/// A source with one word changed.
pub struct Slip {
    pub kind: &'static str,
    pub text: String,
    /// The line of the change, from 1, and that line with the change marked.
    pub line: u32,
    pub marked: String,
}

/// Every slip that a source is open to, in a random order.
pub fn slips(text: &str, seed: u64) -> impl Iterator<Item = Slip> {
    let words = words(text);
    let mut slips: Vec<_> =
        (0..words.len()).filter_map(|at| Some((at, slip(&words, at)?))).collect();
    slips.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
    slips.into_iter().filter_map(move |(at, (kind, word))| {
        let (before, after) = (words[..at].concat(), words[at + 1..].concat());
        let (left, right) = (before.rsplit('\n').next()?, after.split('\n').next()?);
        Some(Slip {
            kind,
            text: format!("{before}{word}{after}"),
            line: before.split('\n').count() as u32,
            marked: format!("{}«{} → {word}»{right}", left.trim_start(), words[at]),
        })
    })
}

/// The kind of slip that a word is open to, and what it becomes.
fn slip(words: &[&str], at: usize) -> Option<(&'static str, String)> {
    let (word, before) = (words[at], words[at.checked_sub(1)?]);
    let swap = |pairs: &[[&str; 2]]| {
        pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|&it| it == word)?].into()))
    };
    let line = words[..at].iter().rev().take_while(|it| !it.contains('\n'));
    if line
        .into_iter()
        .any(|it| ["layout", "register", "numthreads", "#", "@", "//", "struct"].contains(it))
    {
        None
    } else if let Ok(whole) = word.trim_end_matches(['u', 'i']).parse::<u32>() {
        Some(("integer", word.replace(&whole.to_string(), &(whole + 1).to_string())))
    } else if word.starts_with(|it: char| it.is_ascii_digit()) {
        let float = word.trim_end_matches('f').parse::<f64>().ok()?;
        Some(("float", format!("{:e}", if float == 0.0 { 1e-3 } else { float * 1.001 })))
    } else if before == "." {
        let lanes = ["xyzw", "rgba"].into_iter().find(|it| word.chars().all(|c| it.contains(c)))?;
        let other = if word.ends_with(&lanes[..1]) { &lanes[1..2] } else { &lanes[..1] };
        Some(("swizzle", format!("{}{other}", &word[..word.len() - 1])))
    } else {
        let swaps =
            [("operator", &OPERATORS[..]), ("comparison", &COMPARISONS), ("function", &FUNCTIONS)];
        swaps.into_iter().find_map(|(kind, pairs)| Some((kind, swap(pairs)?)))
    }
}

/// Numbers, names, runs of operator signs, and single other characters.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let goes_on = |&(at, next): &(usize, char)| match first {
            '0'..='9' => {
                next.is_alphanumeric() || next == '.' || (next == '-' && text[..at].ends_with('e'))
            }
            'a'..='z' | 'A'..='Z' | '_' => next.is_alphanumeric() || next == '_',
            _ => [first, next].iter().all(|&it| "+-*/<>=!&|".contains(it)),
        };
        let end = text.char_indices().skip(1).find(|it| !goes_on(it)).map_or(text.len(), |it| it.0);
        let word;
        (word, text) = text.split_at(end);
        words.push(word);
    }
    words
}
