//! The pairs that the other tests and the fixtures hold.

use crate::is_proved;
use shaders::{Shader, Source};
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// How many ports of `tests/pairs` are proved. Raise it when more are.
const PROVED_PAIRS: usize = 125;

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries.map(|it| it.unwrap().into_path()).filter(|it| it.is_file())
}

fn load(original: &Path, port: &Path) -> Result<(Shader, Shader), shaders::Error> {
    Shader::load_pair(&Source::new(original), &Source::new(port))
}

fn stem(path: &Path) -> &str {
    path.file_name().and_then(|it| it.to_str()?.split('.').next()).unwrap()
}

#[test]
fn the_equal_pairs_keep_their_proofs() {
    let root = Path::new("../tests/pairs");
    let (proved, open): (Vec<_>, Vec<_>) = files(&root.join("ports")).partition(|port| {
        let (original, port) =
            load(&root.join(format!("originals/{}.dxbc", stem(port))), port).unwrap();
        is_proved([&original, &port])
    });
    assert!(proved.len() >= PROVED_PAIRS, "{} are proved, and not {open:#?}", proved.len());
}

/// The pairs that a file of checks runs with no options, and does not allow to pass.
fn refused_pairs(checks: &Path) -> Vec<[PathBuf; 2]> {
    let pair = |line: &str| {
        let (exits, rest) = line.split_once(" | ")?;
        let ["check", original, port] =
            rest.split(" | ").next()?.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_refused = !line.starts_with('#') && exits.split(',').all(|it| it != "0");
        is_refused.then(|| [original, port].map(|it| checks.with_file_name(it)))
    };
    fs::read_to_string(checks).unwrap().lines().filter_map(pair).collect()
}

#[test]
#[ignore = "needs DXPARITY_FIXTURES and DXPARITY_FXC"]
fn no_wrong_port_of_the_fixtures_is_proved() {
    let root =
        PathBuf::from(env::var_os("DXPARITY_FIXTURES").expect("DXPARITY_FIXTURES names a folder"));
    let traps =
        files(&root.join("traps")).filter(|it| stem(it) == "wrong" && !it.ends_with("wrong.hlsl"));
    let traps = traps.map(|port| [port.with_file_name("original.dxbc"), port]);
    let faults = files(&root.join("faults"))
        .filter(|it| it.ends_with("checks"))
        .flat_map(|it| refused_pairs(&it));
    // Some are folders, and some are to be refused as they load.
    let loaded =
        traps.chain(faults).filter_map(|paths| Some((load(&paths[0], &paths[1]).ok()?, paths)));
    let (proved, open): (Vec<_>, Vec<_>) =
        loaded.partition(|((original, port), _)| is_proved([original, port]));
    let proved = Vec::from_iter(proved.iter().map(|it| &it.1));
    assert!(proved.is_empty() && open.len() > 30, "{} are open, and not {proved:#?}", open.len());
}
