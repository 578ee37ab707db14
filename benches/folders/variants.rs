//! Any number of distinct pairs, made of `tests/pairs` by changing a constant on both sides.

use super::Result;
use shaders::{Shader, Source, read_text};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

const PAIRS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pairs");
/// Shorter originals are left out, which keeps the median above 50.
const FEWEST_INSTRUCTIONS: usize = 40;
/// One port in this many has a constant that is a hundredth off.
const FAULT_PERIOD: usize = 10;

pub struct Pair {
    pub original: PathBuf,
    pub port: PathBuf,
    pub instructions: usize,
    pub is_faulty: bool,
}

/// The sources of a pair, and a literal that both have equally often.
struct Template {
    original: PathBuf,
    port: PathBuf,
    literal: String,
}

/// Fills `originals` and `ports` in `root`. Ports stay source, so compiling them is part of the check.
pub fn write(root: &Path, count: usize) -> Result<Vec<Pair>> {
    let (templates, mut seen) = (templates()?, HashSet::new());
    let variant = |(number, template): (usize, &Template)| {
        let is_faulty = number % FAULT_PERIOD == FAULT_PERIOD - 1;
        let value = template.literal.parse::<f64>()? * (1.0 - (number + 1) as f64 * 1e-5);
        let with = |path, value: f64| -> Result<String> {
            let text = read_text(path)?;
            let value = format!("{value:e}");
            Ok(words(&text)
                .map(|word| if word == template.literal { &value } else { word })
                .collect())
        };
        let original = with(&template.original, value)?;
        let port = with(&template.port, if is_faulty { value * 0.99 } else { value })?;
        let pair = save(
            root,
            &format!("{number:05}"),
            (&template.original, original),
            (&template.port, port),
        )?;
        if !seen.insert(fs::read(&pair.original)?) {
            return Err(
                format!("{} gave the same shader twice", template.original.display()).into()
            );
        }
        Ok(Pair { is_faulty, ..pair })
    };
    (0..count).zip(templates.iter().cycle()).map(variant).collect()
}

/// A pair of over 500 instructions.
pub fn long(root: &Path) -> Result<Pair> {
    let paths = ["sources/blinn-phong.ps.hlsl", "ports/blinn-phong.frag"]
        .map(|name| Path::new(PAIRS).join(name));
    let lit = |path| read_text(path).map(|text| text.replace("[3]", "[20]").replace("< 3", "< 20"));
    save(root, "long", (&paths[0], lit(&paths[0])?), (&paths[1], lit(&paths[1])?))
}

/// Writes new texts of an original and a port, and compiles the original.
fn save(root: &Path, name: &str, original: (&Path, String), port: (&Path, String)) -> Result<Pair> {
    let write = |folder: &str, like: &Path, contents: &[u8]| -> Result<PathBuf> {
        let path = root.join(folder).join(format!("{name}-{}", pair_name(like)));
        let path = path.with_extension(like.extension().unwrap_or_default());
        fs::create_dir_all(root.join(folder))?;
        fs::write(&path, contents)?;
        Ok(path)
    };
    let shader = Shader::load(&Source::new(write("sources", original.0, original.1.as_bytes())?))?;
    Ok(Pair {
        original: write("originals", &original.0.with_extension("dxbc"), &shader.compiled())?,
        port: write("ports", port.0, port.1.as_bytes())?,
        instructions: instructions(&shader),
        is_faulty: false,
    })
}

fn templates() -> Result<Vec<Template>> {
    let mut files = Vec::new();
    for folder in ["sources", "ports"] {
        for entry in fs::read_dir(Path::new(PAIRS).join(folder))? {
            files.push(entry?.path());
        }
    }
    files.sort();
    let ends = |path: &Path, end| path.to_string_lossy().ends_with(end);
    files.retain(|path| !ends(path, ".dxbc"));
    let (originals, ports): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| ends(path, "s.hlsl"));

    let mut templates = Vec::new();
    for port in ports {
        let name = pair_name(&port);
        let original =
            originals.iter().find(|it| pair_name(it) == name).ok_or("no original")?.clone();
        let compiled = Shader::load(&Source::new(format!("{PAIRS}/originals/{name}.dxbc")))?;
        if instructions(&compiled) >= FEWEST_INSTRUCTIONS
            && let Some(literal) = shared_literal(&read_text(&original)?, &read_text(&port)?)
        {
            templates.push(Template { original, port, literal });
        }
    }
    Ok(templates)
}

/// The longest fraction, since a short one such as 0.5 may stand for different things.
fn shared_literal(original: &str, port: &str) -> Option<String> {
    let times = |text, literal| words(text).filter(|word| *word == literal).count();
    let is_fraction =
        |word: &&str| word.len() > 3 && word.parse::<f64>().is_ok_and(|it| it.fract() != 0.0);
    let shared = words(original)
        .filter(is_fraction)
        .filter(|word| times(original, *word) == times(port, *word));
    shared.max_by_key(|word| word.len()).map(String::from)
}

/// Names and numbers, and what lies between them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    let runs = text.as_bytes().chunk_by(move |a, b| is_in_word(a) == is_in_word(b));
    runs.flat_map(str::from_utf8)
}

fn pair_name(path: &Path) -> String {
    path.file_prefix().unwrap_or_default().to_string_lossy().into_owned()
}

fn instructions(shader: &Shader) -> usize {
    shader.dxbc().map_or(0, |dxbc| dxbc.program.instructions.len())
}
