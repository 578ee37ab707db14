//! When two names mean the same thing.

use d3d11::Semantic;
use std::{collections::BTreeSet, fmt::Display};

/// Words that only say what kind of thing a name belongs to.
const PREFIXES: [&str; 20] = [
    "a", "c", "cb", "f", "frag", "fs", "g", "i", "in", "k", "m", "o", "out", "ps", "s", "t", "u",
    "v", "vert", "vs",
];
/// Such words that may stand at either end.
const KINDS: [&str; 8] = ["buffer", "samp", "sampler", "smp", "state", "tex", "texture", "uniform"];

/// A name without its case and punctuation, so that `base_map` meets `BaseMap`, and `_Globals` meets
/// `$Globals`.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// The [`letters`] of a name without its usual affixes: `albedo` for `s_albedoTexture`.
pub fn stem(name: &str) -> String {
    let words = words(name);
    let mut kept = &words[..];
    while let [rest @ .., last] = kept
        && !rest.is_empty()
        && KINDS.contains(&&**last)
    {
        kept = rest;
    }
    let whole = kept.len();
    while let [first, rest @ ..] = kept
        && rest.iter().any(|it| it.starts_with(char::is_alphabetic))
        && (kept.len() == whole && PREFIXES.contains(&&**first) || KINDS.contains(&&**first))
    {
        kept = rest;
    }
    kept.concat()
}

/// Whether a varying's name says a semantic: `v_texcoord1` and `uv1` say `TEXCOORD1`. With
/// `by_last_word`, `world_normal` says `NORMAL0`.
pub fn says_semantic(name: &str, semantic: &Semantic, by_last_word: bool) -> bool {
    const SYNONYMS: [(&str, &str); 6] = [
        ("bitangent", "binormal"),
        ("uv", "texcoord"),
        ("pos", "position"),
        ("col", "color"),
        ("colour", "color"),
        ("norm", "normal"),
    ];
    let name = if by_last_word { words(name).pop().unwrap_or_default() } else { stem(name) };
    let (word, index) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let synonym = SYNONYMS.iter().find(|it| it.0 == word).map_or(word, |it| it.1);
    let index = if index.is_empty() { "0" } else { index };
    let semantic = semantic.to_string();
    [word, synonym].iter().any(|it| letters(&semantic).eq(it.chars().chain(index.chars())))
}

/// The words of a name in snake case or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let parts = name.split(|c: char| !c.is_alphanumeric()).map(|part| Vec::from_iter(part.chars()));
    let split = |part: Vec<char>| {
        let words = part.chunk_by(|a, b| a.is_uppercase() || !b.is_uppercase());
        Vec::from_iter(words.map(|word| String::from_iter(word).to_lowercase()))
    };
    parts.flat_map(split).collect()
}

/// The known name that is most like another, if any is much like it.
pub fn nearest(name: &str, known: impl IntoIterator<Item = String>) -> Option<String> {
    let name: String = name.to_lowercase().chars().take(80).collect();
    let likeness =
        |known: &str| strsim::normalized_damerau_levenshtein(&name, &known.to_lowercase());
    let scored = known.into_iter().map(|known| (likeness(&known), known)).filter(|it| it.0 >= 0.55);
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|it| it.1)
}

/// Suggests what may be meant by a name that is not among the `known` ones.
pub fn suggestion(name: &str, known: impl IntoIterator<Item = impl Display>) -> String {
    const LISTED: usize = 32;
    let mut seen = BTreeSet::new();
    let known = known.into_iter().map(|known| known.to_string());
    let known: Vec<String> = known.filter(|known| seen.insert(known.clone())).collect();
    match (nearest(name, known.iter().cloned()), known.len()) {
        (Some(nearest), _) => format!("did you mean `{nearest}`?"),
        (_, 0) => "there are none".to_owned(),
        (_, ..=LISTED) => format!("choose from {}", known.join(", ")),
        _ => format!("choose from {}, …", known[..LISTED].join(", ")),
    }
}

#[test]
fn stems_lose_only_what_tells_a_kind() {
    let names = ["s_albedoTexture", "gAlbedo", "albedo_sampler", "texAlbedo", "AlbedoSamplerState"];
    assert_eq!(names.map(stem), ["albedo"; 5]);
    assert_eq!(
        ["x_scale", "u_v_scale", "t_0", "Texture"].map(stem),
        ["xscale", "vscale", "t0", "texture"]
    );
}
