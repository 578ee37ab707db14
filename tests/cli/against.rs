//! `check --against`.

use crate::support::*;
use std::{collections::BTreeMap, fs, path::Path, process::Command};
use tempfile::TempDir;

const WATER: &str = "#import tint::tint
    @group(0) @binding(0) var<uniform> c: vec4f;
    @vertex fn place(@location(0) p: vec4f) -> @builtin(position) vec4f { return p * c; }
    @fragment fn shade() -> @location(0) vec4f { return tint(c); }";
const TINT: &str = "#define_import_path tint\nfn tint(c: vec4f) -> vec4f { return c * 2.0; }";
const SKY: &str = "#version 450\n#include \"sun.h\"\nout vec4 o;\nvoid main() { o = vec4(SUN); }";

fn git(folder: impl AsRef<Path>, arguments: &str) {
    let words = "-c user.name=A -c user.email=a@b".split(' ').chain(arguments.split(' '));
    finish(Command::new("git").current_dir(folder).args(words)).exits(0);
}

fn repository(files: &[(&str, &str)]) -> TempDir {
    let root = folder_of(files);
    for arguments in ["init -q", "add .", "commit -qm First"] {
        git(&root, arguments);
    }
    root
}

fn shaders() -> TempDir {
    repository(&[
        (
            "dxparity.toml",
            "version = 1\noriginals = '$UNSET/dump'\nports = 'shaders'\ninclude = 'include'\nset = 'c=0,0,0,0'",
        ),
        ("include/sun.h", "#define SUN 1.0"),
        ("shaders/sky.frag", SKY),
        ("shaders/tint.wgsl", TINT),
        ("shaders/water.wgsl", WATER),
    ])
}

fn check(root: &TempDir, arguments: &str) -> Ran {
    finish(command().current_dir(root).args(["check", "--against"]).args(arguments.split(' ')))
}

fn write(root: &TempDir, name: &str, text: &str) {
    fs::write(root.path().join(name), text).unwrap();
}

fn verdicts(ran: Ran) -> Vec<String> {
    let line = |case: &serde_json::Value| match case["skipped"].is_null() {
        true => format!("{} {}", case["name"], case["verdict"]).replace('"', ""),
        false => format!("{} skipped", case["name"]).replace('"', ""),
    };
    ran.json()["cases"].as_array().unwrap().iter().map(line).collect()
}

fn contents(folder: &Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

#[test]
fn each_entry_point_of_what_has_changed_is_checked_and_nothing_is_written() {
    let root = shaders();
    write(&root, "shaders/sky.frag", &SKY.replace('\n', "\r\n"));
    check(&root, "HEAD").exits(0).says("as in HEAD (2)");

    write(&root, "shaders/tint.wgsl", &TINT.replace("c * 2.0", "c + c"));
    write(&root, "shaders/new.frag", SKY);
    assert_eq!(
        verdicts(check(&root, "HEAD shaders --json").exits(0)),
        [
            "shaders/water.wgsl (place) equal",
            "shaders/water.wgsl (shade) equal",
            "shaders/new.frag skipped"
        ]
    );

    // What the project pins for the game's sake must not hide this.
    write(&root, "shaders/tint.wgsl", &TINT.replace("2.0", "3.0"));
    let before = contents(root.path());
    check(&root, "HEAD shaders/water.wgsl --json")
        .exits(1)
        .says("(shade): different")
        .says("\"HEAD:shaders/tint.wgsl\"");
    assert!(contents(root.path()) == before);
}

#[test]
fn an_include_comes_from_the_revision_and_one_that_is_not_found_may_have_changed() {
    let root = shaders();
    write(&root, "include/sun.h", "#define SUN 2.0");
    fs::remove_file(root.path().join("shaders/water.wgsl")).unwrap();
    check(&root, "HEAD").exits(1).says("unpaired: HEAD:shaders/water.wgsl");
    check(&root, "HEAD shaders --no-project").exits(2).says("sun.h");
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let root = shaders();
    check(&root, "absent shaders").exits(2).says("no revision `absent`");
    check(&root, "HEAD include").exits(2).says("holds no shader");
    check(&root, "HEAD shaders --original-entry a").exits(2).says("--original-");
    check(&folder_of(&[("a.frag", SKY)]), "HEAD a.frag").exits(2).says("git cannot read");
}

#[test]
#[ignore = "needs outside fixtures"]
fn each_stage_and_each_hash_of_an_hlsl_file_is_checked() {
    let text = "float4 VSMain(float4 p : POSITION) : SV_Position { return p * 2; }
        float4 PSMain(float4 p : COLOR) : SV_Target { return p; }";
    let root = repository(&[("a.hlsl", text)]);
    write(&root, "a.hlsl", &text.replace('2', "3"));
    let found = verdicts(check(&root, "HEAD a.hlsl --json").exits(1));
    assert_eq!(found, ["a.hlsl (VSMain) different", "a.hlsl (PSMain) equal"]);

    const NAME: &str = "b_0x0000000A_0x0000000B.ps_5_0.hlsl";
    let text = "float4 main() : SV_Target {\n#if _0000000B\nreturn 2;\n#endif\nreturn 1; }";
    let root = repository(&[(NAME, text)]);
    write(&root, NAME, &text.replace('2', "3"));
    check(&root, "HEAD .").exits(1).says("(0x0000000A): equal").says("(0x0000000B): different");
}

#[test]
fn a_shader_whose_members_have_moved_is_proved_unchanged() {
    let shader = |members: &str, value: &str| {
        format!(
            "struct Material {{ {members} }}
            @group(0) @binding(0) var<uniform> m: Material;
            @fragment fn main() -> @location(0) f32 {{ return {value}; }}"
        )
    };
    let root = repository(&[("a.wgsl", &shader("near: f32, far: f32", "m.far - m.near"))]);
    write(&root, "a.wgsl", &shader("far: f32, near: f32", "m.far - m.near"));
    assert_eq!(
        check(&root, "HEAD a.wgsl --proof --json").exits(0).json()["cases"][0]["proved"],
        true
    );
    write(&root, "a.wgsl", &shader("far: f32, near: f32", "m.near - m.far"));
    check(&root, "HEAD a.wgsl").exits(1);
}

#[test]
fn a_submodule_is_read_as_the_revision_had_it() {
    let library = repository(&[("sun.h", "#define SUN 1.0")]);
    let root = repository(&[("sky.frag", SKY)]);
    let origin = library.path().display();
    git(&root, &format!("-c protocol.file.allow=always submodule -q add {origin} library"));
    git(&root, "commit -qm Second");
    check(&root, "HEAD sky.frag -I library").exits(0).says("as in HEAD (1)");

    write(&root, "library/sun.h", "#define SUN 2.0");
    check(&root, "HEAD sky.frag -I library").exits(1);
    git(root.path().join("library"), "commit -qam Brighter");
    check(&root, "HEAD sky.frag -I library").exits(1);
    git(&root, "commit -qam Third");
    check(&root, "HEAD sky.frag -I library").exits(0);
    check(&root, "HEAD^ sky.frag -I library").exits(1).says("original 1.0");
}

#[cfg(unix)]
#[test]
fn a_link_leads_where_it_led_at_the_revision() {
    let root = repository(&[
        ("dim/sun.h", "#define SUN 1.0"),
        ("bright/sun.h", "#define SUN 2.0"),
        ("sources/sky.frag", SKY),
        ("sources/night.frag", &SKY.replace("(SUN)", "(0.0)")),
        ("shaders/.keep", ""),
    ]);
    let link = |name: &str, target: &Path| {
        _ = fs::remove_file(root.path().join(name));
        std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
    };
    link("shaders/sky.frag", "../sources/sky.frag".as_ref());
    link("relative", "dim".as_ref());
    link("absolute", &root.path().join("dim"));
    git(&root, "add .");
    git(&root, "commit -qm Links");
    let check = |include| check(&root, &format!("HEAD shaders -I {include}"));
    check("relative").exits(0).says("as in HEAD (1)");

    link("relative", "bright".as_ref());
    check("relative").exits(1);
    link("shaders/sky.frag", "../sources/night.frag".as_ref());
    check("dim").exits(1);
    link("shaders/sky.frag", "../sources/sky.frag".as_ref());
    write(&root, "dim/sun.h", "#define SUN 3.0");
    check("absolute").exits(1);
}
