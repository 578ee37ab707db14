//! What a file's name says about which shader it is.

use d3d11::Stage;
use shaders::NameHints;
use std::path::Path;

/// The hash of an original's bytes, as a modding tool puts it in a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hash {
    /// RenoDX's and Luma's, as in `tonemap_0x1A2B3C4D.ps_5_0.hlsl`.
    Crc32(u32),
    /// 3Dmigoto's, as in `0123456789abcdef-ps_replace.txt`.
    Fnv64(u64),
    /// Any longer one, such as DXVK's. Only names are compared by it.
    Long(String),
}

impl Hash {
    /// The hashes that the tools would give to an original.
    pub fn of_contents(bytes: &[u8]) -> [Self; 2] {
        // 3Dmigoto starts from zero, and not from FNV-1's offset.
        let step = |hash: u64, &byte| hash.wrapping_mul(0x100_0000_01B3) ^ u64::from(byte);
        [Self::Crc32(crc32fast::hash(bytes)), Self::Fnv64(bytes.iter().fold(0, step))]
    }

    fn of_word(word: &str) -> Option<Self> {
        // A label may run straight into RenoDX's hash.
        if let Some((_, digits)) = word.rsplit_once("0x").filter(|(_, rest)| rest.len() == 8) {
            return u32::from_str_radix(digits, 16).ok().map(Self::Crc32);
        }
        match word.len() {
            16 => u64::from_str_radix(word, 16).ok().map(Self::Fnv64),
            32.. if word.bytes().all(|it| it.is_ascii_hexdigit()) => Some(Self::Long(word.into())),
            _ => None,
        }
    }
}

/// A file's name, taken apart and in lower case.
#[derive(Debug, PartialEq, Eq)]
pub struct Name {
    /// All but the extension.
    pub stem: String,
    /// The stem's parts between dots, without a stage or profile: `water_ps.v2` has `water` and `v2`.
    pub parts: Vec<String>,
    /// The stage that ends a part, or that the extension stands for.
    pub stage: Option<Stage>,
    pub hash: Option<Hash>,
}

impl Name {
    pub fn of(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut stage = NameHints::of_extension(path).stage;
        let mut parts = Vec::new();
        for part in stem.split('.') {
            let (rest, ending) = split_stage(part.trim_end_matches("_replace"));
            stage = stage.or(ending);
            parts.extend(Some(rest.to_owned()).filter(|rest| !rest.is_empty()));
        }
        let hash = stem.rsplit(|letter: char| !letter.is_alphanumeric()).find_map(Hash::of_word);
        Self { stem, parts, stage, hash }
    }

    /// Whether a port of this name is named after `original`. It may add parts, but not lack any.
    pub fn follows(&self, original: &Self) -> bool {
        let stages_agree = self.stage.zip(original.stage).is_none_or(|(own, its)| own == its);
        let same_hash = self.hash.is_some() && self.hash == original.hash;
        self.stem == original.stem
            || stages_agree && (same_hash || self.parts.starts_with(&original.parts))
    }
}

/// Takes `ps`, `_ps` or `-ps_5_0` off the end of a part.
fn split_stage(part: &str) -> (&str, Option<Stage>) {
    let mut starts = part.rmatch_indices(['_', '-']).map(|(at, _)| at).chain([0]);
    let ending = |start| {
        let ending = part[start..].trim_start_matches(['_', '-']);
        let hints = NameHints::of(Path::new(ending));
        let words = if hints.model.is_some() { 3 } else { 1 };
        let is_all = ending.split(|letter: char| !letter.is_alphanumeric()).count() == words;
        Some((&part[..start], hints.stage.filter(|_| is_all)?))
    };
    starts.find_map(ending).map_or((part, None), |(rest, stage)| (rest, Some(stage)))
}

#[test]
fn contents_hash_as_the_tools_hash_them() {
    assert_eq!(Hash::of_contents(b"123456789")[0], Hash::Crc32(0xCBF4_3926));
    assert_eq!(Hash::of_contents(&[2, 1])[1], Hash::Fnv64(0x200_0000_0367));
}
