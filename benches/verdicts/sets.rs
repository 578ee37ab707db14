//! The pairs that are measured. All of them are equal.

use dxparity::verify::pair;
use shaders::{Shader, Source};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};
use walkdir::WalkDir;

pub struct Pair {
    pub name: String,
    pub sides: [Arc<Shader>; 2],
}

/// Shaders that mean the same and are built differently.
pub fn pairs() -> Vec<Pair> {
    let root = Path::new("tests/pairs");
    let load = |port: PathBuf| {
        let name = port.file_name().unwrap().to_string_lossy().into_owned();
        let original =
            root.join("originals").join(name.split('.').next().unwrap()).with_extension("dxbc");
        Pair {
            name,
            sides: pair::load(&[original, port].map(Source::new)).expect("the pair loads"),
        }
    };
    files(&root.join("ports")).map(load).collect()
}

/// Each public vertex, pixel and compute shader, with itself.
pub fn public() -> Vec<Pair> {
    let root = PathBuf::from(
        std::env::var_os("DXPARITY_FIXTURES").expect("DXPARITY_FIXTURES names a folder"),
    )
    .join("dxbc");
    let load = |path: PathBuf| {
        let source = Source { ignore_checksum: true, ..Source::new(&path) };
        let sides = pair::load(&[source.clone(), source]).expect("the shader loads");
        Pair { name: path.strip_prefix(&root).unwrap().display().to_string(), sides }
    };
    let shaders =
        files(&root).filter(|path| path.extension().is_some_and(|it| it == "dxbc")).map(load);
    shaders
        .filter(|pair| {
            matches!(
                pair.sides[0].stage(),
                d3d11::Stage::Vertex | d3d11::Stage::Pixel | d3d11::Stage::Compute
            )
        })
        .collect()
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.expect("the folder can be read"));
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// A number that stands for a pair's original, whatever else is measured.
pub fn key(pair: &Pair) -> u64 {
    u64::from_str_radix(&pair.sides[0].sha256()[..15], 16).expect("a hash is hexadecimal")
}
