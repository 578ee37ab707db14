//! `dxparity init` and `dxparity schema`.

use crate::support::{Ran, command, dxparity, finish};
use std::{
    fs,
    path::{Path, PathBuf},
};
use tempfile::tempdir;

fn project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

fn run_in(folder: &Path, args: &[&str]) -> Ran {
    finish(command().current_dir(folder).args(args))
}

/// The files below a folder, and their bytes.
fn tree(folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>)> {
    let entries =
        walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let read = |path: &Path| (path.strip_prefix(&folder).unwrap().into(), fs::read(path).unwrap());
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| read(entry.path())).collect()
}

#[test]
fn an_example_is_the_whole_corpus_case_and_replaces_nothing() {
    let folder = tempdir().unwrap();
    for name in ["dust", "plane"] {
        run_in(folder.path(), &["init", "--example", name]).exits(0).says("dxparity check");
        assert!(
            tree(folder.path().join(name)) == tree(project(&format!("corpus/{name}"))),
            "{name} differs"
        );
    }
    let edited = folder.path().join("dust/ports/dust.wgsl");
    fs::write(&edited, "mine").unwrap();
    run_in(folder.path(), &["init", "--example", "dust"]).exits(2).says("--force");
    assert_eq!(fs::read(&edited).unwrap(), b"mine");
    run_in(folder.path(), &["init", "--example", "dust", "--force"]).exits(0).says("dust.wgsl.bak");
    assert_ne!(fs::read(&edited).unwrap(), b"mine");
    fs::write(&edited, "mine again").unwrap();
    run_in(folder.path(), &["init", "--example", "dust", "--force"]).exits(0);
    let backups = ["bak", "2.bak"].map(|it| fs::read_to_string(edited.with_added_extension(it)));
    assert_eq!(backups.map(Result::unwrap), ["mine", "mine again"]);
    assert!(!folder.path().join("dust/case.toml.bak").exists());
}

#[test]
fn a_draft_from_a_lone_pixel_shader_tells_a_right_port_from_a_wrong_one() {
    let folder = tempdir().unwrap();
    let [original, port] =
        ["tint.ps.asm", "tint.wgsl"].map(|name| project(&format!("casefile/tests/files/{name}")));
    let draft =
        run_in(folder.path(), &["init", &original, &port, "-o", "tint", "--json"]).exits(0).json();
    assert!(draft["assumptions"].to_string().contains("no vertex shader"));
    run_in(folder.path(), &["check", "tint"]).exits(0);
    let wrong = fs::read_to_string(&port).unwrap().replace("tint.bias", "tint.bias.xywz");
    fs::write(folder.path().join("wrong.wgsl"), wrong).unwrap();
    run_in(folder.path(), &["check", "tint", "--port", "wrong.wgsl"]).exits(1);
}

#[test]
fn drafts_for_every_stage_can_be_checked() {
    for (stem, stages, port) in [
        (
            "pipeline/tessellation/hill",
            &["vs", "hs", "ds", "ps"][..],
            "pipeline/tessellation/port.ds.asm",
        ),
        ("pipeline/geometry/sparks", &["gs", "ps"], "pipeline/geometry/port.gs.asm"),
        ("pipeline/shadow/shadow", &["vs", "ps"], "pipeline/shadow/shadow.wgsl"),
        ("pipeline/shadow/shadow", &["vs"], "pipeline/shadow/shadow.vs.dxbc"),
        ("world/reference/exposure", &["cs"], "world/bevy/exposure.wgsl"),
    ] {
        let folder = tempdir().unwrap();
        let files: Vec<_> =
            stages.iter().map(|stage| project(&format!("corpus/{stem}.{stage}.dxbc"))).collect();
        let mut init = command();
        init.current_dir(folder.path())
            .arg("init")
            .args(files)
            .args(["--port", &project(&format!("corpus/{port}"))]);
        finish(&mut init).exits(0);
        let is_original = port.starts_with(stem) && port.ends_with(".dxbc");
        run_in(folder.path(), &["check", "case.toml"]).exits(if is_original { 3 } else { 0 });
    }
}

#[test]
fn a_draft_from_a_frame_dump_can_be_checked() {
    let folder = tempdir().unwrap();
    let file = |name: &str| project(&format!("casefile/tests/files/{name}"));
    let dump = fs::read_to_string(file("dump.txt"))
        .unwrap()
        .replace("1.#INF", "0")
        .replace("-nan(ind)", "0");
    for (name, text) in dump.split("\x0c\n").map(|file| file.split_once('\n').unwrap()) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    run_in(folder.path(), &["init", ".", "--draw", "12", "-o", "draw"]).exits(2).says("--shaders");
    for (name, hashed) in
        [("quad.vs.asm", "00000000000000aa-vs.txt"), ("tint.ps.asm", "00000000000000bb-ps.txt")]
    {
        fs::copy(file(name), folder.path().join(hashed)).unwrap();
    }
    run_in(folder.path(), &["init", ".", "--draw", "12", "-o", "draw"])
        .exits(0)
        .says("no usable ps-t0");
    run_in(folder.path(), &["check", "draw", "--port", &file("tint.wgsl")]).exits(0);
}

#[test]
fn the_manual_names_every_key_of_the_schema() {
    let schema = dxparity(["schema", "case"]).exits(0).json();
    let defined = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let tables = defined.map(|it| it.pointer("/anyOf/0").unwrap_or(it));
    let keys = tables.flat_map(|table| table["properties"].as_object().unwrap().keys());
    let mut found: Vec<_> = keys.map(String::as_str).collect();
    assert!(found.contains(&"row_alignment") && schema["additionalProperties"] == false);
    let manual = fs::read_to_string(project("docs/case-files.md")).unwrap();
    let code: Vec<_> = manual
        .split('`')
        .skip(1)
        .step_by(2)
        .flat_map(|it| it.split([' ', '.', '[', '\n']))
        .collect();
    found.retain(|key| !code.contains(key));
    assert!(found.is_empty(), "{found:?}");
    assert!(dxparity(["schema", "report"]).exits(0).json()["properties"]["verdict"].is_object());
}

#[test]
fn a_port_with_its_own_layout_gets_the_original_s_values_and_unused_members_are_left_out() {
    let folder = tempdir().unwrap();
    let file = |name: &str| project(&format!("tests/shipping/own-layout/{name}"));
    for (port, code) in [("named.wgsl", 0), ("wrong.wgsl", 1)] {
        run_in(folder.path(), &["init", &file("original.cso"), &file(port), "--force"])
            .exits(0)
            .says("of the same names");
        run_in(folder.path(), &["check", "case.toml"]).exits(code);
    }
    let case = fs::read_to_string(folder.path().join("case.toml")).unwrap();
    assert!(case.contains("\nFogDensity = ") && !case.contains("Time"), "{case}");
}
