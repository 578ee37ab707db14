//! The search and its explanations, on pairs of listings and with no device.
//!
//! Each file starts with what is expected, and then has the code of an original and of its
//! port, parted by lines of `---`. The code reads floats from `cb0` and integers from `cb1`.

mod constants;
mod explain;
mod rounding;

use constants::{Constants, Judge};
use dxparity_analysis::{
    prove::{self, prove},
    search::{self, search},
};
use std::{fs, path::PathBuf};
use translator::{Dxbc, assemble};

const HEAD: &str = "ps_5_0
    dcl_constantbuffer cb0[2], immediateIndexed
    dcl_constantbuffer cb1[2], immediateIndexed
    dcl_output o0.x";

fn assembled(code: &str) -> Dxbc {
    let bytes = assemble(&format!("{HEAD}\n{code}\nret")).unwrap_or_else(|error| panic!("{error}"));
    Dxbc::parse(&bytes).unwrap()
}

fn program(code: &str) -> ir::Program {
    ir::from_dxbc(&assembled(code)).unwrap()
}

fn texts(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let paths =
        fs::read_dir(format!("tests/search/{folder}")).unwrap().map(|it| it.unwrap().path());
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

/// What is expected, and the code of each side.
fn parts(text: &str) -> (&str, [&str; 2]) {
    let parts = Vec::from_iter(text.split("\n---\n"));
    (parts[0].lines().last().unwrap(), [parts[1], parts[2]])
}

/// `different`, `differs by a NaN`, `tested`, or the first evidence that is missing.
fn outcome(programs: [&ir::Program; 2], seed: u64, sets_aside: bool) -> String {
    let proof = prove(programs, &prove::Options::default());
    assert!(!proof.is_complete(), "the pair is proved, so nothing is searched");
    let (mut space, mut judge) = (Constants::new(seed), Judge { programs, sets_aside });
    let options = search::Options { seed, ..search::Options::default() };
    match search(programs, &proof, (&mut space, &mut judge), &[], options) {
        None => "different".into(),
        Some(findings) if findings.by_nan.is_some() => "differs by a NaN".into(),
        Some(findings) => {
            findings.untested.first().map_or("tested".into(), |it| format!("lacks {:?}", it.lack))
        }
    }
}

fn read(text: &str) -> (&str, [ir::Program; 2]) {
    let (expected, codes) = parts(text);
    (expected, codes.map(program))
}

#[test]
fn each_pair_ends_as_its_file_says() {
    let mut failures = Vec::new();
    for (path, text) in texts("pairs") {
        let (expected, programs) = read(&text);
        let found = (0..3).map(|seed| outcome(programs.each_ref(), seed, false));
        failures.extend(
            found
                .filter(|it| !expected.split(" or ").any(|own| own == it))
                .map(|it| format!("{path:?}: {it}")),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_sample_that_is_set_aside_is_no_evidence() {
    let (_, programs) = read(include_str!("pairs/same-by-other-means.txt"));
    assert!(outcome(programs.each_ref(), 0, true).starts_with("lacks"));
}
