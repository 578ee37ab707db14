//! Pairs that are proved, and what is said of those that are not.

use super::*;
use crate::support::{command, finish, folder_of};
use serde_json::json;

const SCALED: &str = "add r0.x, v1.x, cb0[0].x; mul o0.x, r0.x, cb0[0].y";
/// The same as [`SCALED`], by an identity that the prover does not know.
const DISGUISED: &str = "(uv.x + a.x) * a.y\n* (sin(fract(uv.y)) * sin(fract(uv.y)) + cos(fract(uv.y)) * cos(fract(uv.y)))";

fn without_a_driver(folder: &Path, arguments: &[&str]) -> Ran {
    let mut command = command();
    for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
        command.env(variable, folder.join("no-driver.json"));
    }
    finish(command.current_dir(folder).arg("check").args(arguments))
}

#[test]
fn a_rewrite_is_proved_and_still_gets_its_figures() {
    let port = "uv.x * a.y + a.y * a.x";
    check_glsl(SCALED, port, &["--proof"]).exits(0).says("equal, proved").says("o0: ");
    let report = check_glsl(SCALED, port, &["--json"]).exits(0).json();
    let (case, port) = (&report["cases"][0], &report["cases"][0]["ports"][0]);
    assert_eq!([&report["proved"], &case["proved"], &port["proved"]], [true; 3]);
    assert_eq!(port["runs"][0]["generated"]["trials"], 16);
}

#[test]
fn a_pass_without_a_proof_lists_its_open_places_and_fails_under_proof() {
    let ran = check_glsl(SCALED, DISGUISED, &[]).exits(0).says("equal, tested");
    ran.says("open place").says("  port.frag:").says("sin(fract(uv.y))").says("cb0[0].y");
    let report = check_glsl(SCALED, DISGUISED, &["--proof", "--json"]).exits(3).json();
    let port = &report["cases"][0]["ports"][0];
    assert_eq!([&report["proved"], &port["proved"]], [false; 2]);
    assert!(port["runs"][0]["reasons"][0].as_str().unwrap().contains("--proof"), "{port}");
    assert_eq!(port["proofs"][0]["open"][0]["port"]["source"][0], "port.frag");
}

#[test]
fn a_pass_says_if_only_a_nan_keeps_it_from_a_proof() {
    let original = "mul r0.x, v1.x, v1.x; sincos r0.x, null, r0.x; lt r0.x, r0.x, cb0[0].x; movc o0.x, r0.x, cb0[0].y, cb0[0].z";
    let port = "sin(uv.x * uv.x) >= a.x ? a.z : a.y";
    check_glsl(original, port, &[]).exits(0).says("equal, tested").says("where only a NaN");
    let report = check_glsl(original, port, &["--proof", "--json"]).exits(3).json();
    assert_eq!(report["cases"][0]["ports"][0]["proofs"][0]["open_only_for_nan"], true);
    assert!(!check_glsl(SCALED, DISGUISED, &[]).exits(0).stdout.contains("only a NaN"));
}

#[test]
fn a_difference_keeps_its_open_places_out_of_the_summary() {
    let ran = check_glsl(SCALED, "(uv.x + a.z) * a.y", &["--proof"]).exits(1);
    assert!(!ran.stdout.contains("open place"), "{ran:?}");
}

#[test]
fn an_open_place_is_written_in_each_shader_s_names_and_stays_short() {
    let place = |original: &str, red: &str| {
        let report = check_glsl(original, red, &["--json"]).exits(1).json();
        let place = &report["cases"][0]["ports"][0]["proofs"][0]["open"][0];
        ["original", "port"].map(|side| place[side]["expression"].as_str().unwrap().to_owned())
    };
    let original = "add r0.x, v1.x, -cb0[0].x; mul o0.x, r0.x, l(0.25)";
    let expected = ["(TEXCOORD1.x - cb0[0].x) * 0.25", "(uv.x - a.x) * 0.26"];
    assert_eq!(place(original, "(uv.x - a.x) * 0.26"), expected);

    let long = (0..40).fold("uv.x".to_owned(), |inner, _| format!("sin({inner} + a.y)"));
    let [_, port] = place("mov o0.x, v1.x", &long);
    assert!(port.starts_with("sin(sin(") && port.contains('…') && port.chars().count() <= 110);
}

#[test]
fn a_proof_uses_what_is_pinned_and_says_so() {
    let modded = "a.z > 0.0 ? uv.y : (uv.x + a.x) * a.y";
    check_glsl(SCALED, modded, &["--proof"]).exits(1);
    let ran = check_glsl(SCALED, modded, &["--proof", "--set", "cb0[0].z=0"]).exits(0);
    ran.says("keep their set values: cb0[0].z.");
    check_glsl(SCALED, modded, &["--proof", "--set", "cb0[0].z=0.5"]).exits(1);
}

#[test]
fn a_mod_that_is_blended_in_is_proved_at_no_strength() {
    for modded in ["mix((uv.x + a.x) * a.y, uv.y, a.z)", "(uv.x + a.x) * a.y + a.z * uv.y"] {
        check_glsl(SCALED, modded, &["--proof", "--set", "cb0[0].z=0"]).exits(0);
        check_glsl(SCALED, modded, &["--proof", "--set", "cb0[0].z=0.001"]).exits(1);
    }
}

#[test]
fn a_proof_uses_the_pinned_texels_of_a_table_of_settings() {
    let modded = "dcl_resource_texture1d (float,float,float,float) t120; ld r0.xyzw, l(1, 0, 0, 0), t120.xyzw; movc o0.x, r0.y, v1.y, v1.x";
    let with = |pin| check_assembly(PIXEL, "mov o0.x, v1.x", modded, &["--proof", "--set", pin]);
    with("t120=0,0,0,0").exits(0);
    with("t120[1].y=0").exits(0);
    with("t120[1].x=0").exits(1);
    with("t120=0,0,0,0,0,1").exits(1);
}

#[test]
fn the_device_overrules_a_proof() {
    // The product overflows on one side only, which `--strict` does not excuse.
    let original = "mul r0.x, cb0[0].x, l(9e18); mul r0.x, r0.x, l(9e18); mul o0.x, r0.x, v1.x";
    let port = "mul r0.x, cb0[0].x, v1.x; mul r0.x, r0.x, l(9e18); mul o0.x, r0.x, l(9e18)";
    check_assembly(PIXEL, original, port, &["--proof"]).exits(0);
    check_assembly(PIXEL, original, port, &["--strict"]).exits(1).says("the code matches but for");
    let report = check_assembly(PIXEL, original, port, &["--strict", "--json"]).exits(1).json();
    let port = &report["cases"][0]["ports"][0];
    assert_eq!([&port["proofs"][0]["complete"], &port["proved"]], [true, false]);
    assert_eq!(report["proved"], false);
}

#[test]
fn the_same_operations_need_no_device() {
    let files = Files::new();
    files.assembly("original.asm", PIXEL, SCALED);
    files.assembly("same.asm", PIXEL, SCALED);
    files.assembly("renamed.asm", PIXEL, &SCALED.replace("r0.x", "r3.z"));
    files.glsl("uv.x * a.y + a.y * a.x");
    let check = |arguments: &[&str]| without_a_driver(files.0.path(), arguments);
    for port in ["same.asm", "renamed.asm"] {
        let report = check(&["original.asm", port, "--proof", "--json"]).exits(0).json();
        assert_eq!([&report["proved"], &report["device"]], [&json!(true), &json!(null)]);
    }
    check(&["original.asm", "same.asm", "--set", "cb7[0]=1"]).exits(2).says("cb7");
    check(&["original.asm", "port.frag"]).exits(2).says("no Vulkan driver");
}

#[test]
fn a_folder_counts_its_proved_ports() {
    let listing = format!("{PIXEL}\n{}\nret\n", SCALED.replace("; ", "\n"));
    let root = folder_of(&["dump/a.asm", "dump/b.asm", "ports/a.asm"].map(|it| (it, &*listing)));
    without_a_driver(root.path(), &["dump", "ports"]).exits(0).says("equal, proved: 1 case");

    fs::copy(Files::new().glsl(DISGUISED), root.path().join("ports/b.frag")).unwrap();
    let check = |options: &[&str]| {
        finish(command().current_dir(&root).args(["check", "dump", "ports"]).args(options))
    };
    let ran = check(&["--markdown", "summary.md", "--junit", "junit.xml"]).exits(0);
    ran.says("equal, tested: 2 cases (1 of 2 ports proved) on llvmpipe");
    for name in ["summary.md", "junit.xml"] {
        let text = fs::read_to_string(root.path().join(name)).unwrap();
        let parts = ["equal, proved", "equal, tested", "  b.frag:"];
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
    check(&["--proof"]).exits(3).says("1 inconclusive, 1 equal");
}

#[test]
fn a_proved_pair_still_has_pictures_and_mutants() {
    let files = Files::new();
    let out = files.0.path().join("out");
    let options = ["--proof", "--mutants", "--out", out.to_str().unwrap()];
    check_assembly(PIXEL, SCALED, SCALED, &options).exits(0).says(" caught");
    assert!(out.join("pictures").is_dir());
}
