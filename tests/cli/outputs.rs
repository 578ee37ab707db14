//! What holds of every command's output: it replaces no input, and `--json` makes it one document.

use crate::support::{Ran, command, finish, folder_of};
use std::fs;
use tempfile::TempDir;

const FILES: [(&str, &str); 4] = [
    ("broken.toml", "version = 1\noriginal.ps = 'a.asm'\nunknown = 1"),
    ("a.asm", "ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0, 1.0, 1.0, 1.0)\nret"),
    (
        "a.wgsl",
        "#import \"one.toml\"::one\n@fragment fn main() -> @location(0) vec4f { return one(); }",
    ),
    ("one.toml", "fn one() -> vec4f { return vec4f(1); }"),
];

fn run(folder: &TempDir, words: &str) -> Ran {
    finish(command().current_dir(folder).args(words.split(' ')))
}

#[test]
fn no_spelling_of_a_path_and_no_failure_exposes_an_input() {
    let folder = folder_of(&FILES);
    for (words, cause) in [
        ("asm a.asm -o new/../a.asm", "is an input"),
        ("init a.asm -o new/../broken.toml", "broken.toml exists"),
        ("init a.asm --port a.wgsl -o one.toml --force", "is an input"),
        ("bench broken.toml --save new/../a.asm", "is not a baseline"),
        ("check broken.toml --junit broken.toml", "is not a report"),
        ("check broken.toml --markdown new/../a.asm", "is not a report"),
        ("sweep broken.toml --junit a.asm", "is not a report"),
    ] {
        run(&folder, words).exits(2).says(cause);
    }
    for (name, text) in FILES {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn a_report_replaces_an_earlier_one_of_any_name() {
    let folder = folder_of(&FILES);
    run(&folder, "check broken.toml --junit tests --markdown summary").exits(2);
    run(&folder, "check absent.toml --junit tests --markdown summary").exits(2);
    for name in ["tests", "summary"] {
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().contains("absent.toml"));
    }
}

#[test]
fn every_command_prints_one_document_under_json() {
    let folder = folder_of(&[]);
    for name in
        ["check", "sweep", "run", "init", "disasm", "inspect", "bench", "diff", "asm", "lift"]
    {
        assert_eq!(
            run(&folder, &format!("{name} absent --json")).exits(2).json()["verdict"],
            "error"
        );
    }
    let script = run(&folder, "completions bash").exits(0).stdout;
    assert_eq!(run(&folder, "completions bash --json").exits(0).json()["script"], script);
}
