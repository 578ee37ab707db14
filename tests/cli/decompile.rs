//! `dxparity decompile`, and `disasm --names`.

use crate::support::{check, dxparity, folder_of};
use dxparity::{
    decompiler::{self, Language, Options},
    translator::{self, Dxbc},
};
use std::{ffi::OsStr, fs, path::Path};

const DUST: &str = "corpus/dust/original/dust.ps.dxbc";

fn read(path: impl AsRef<Path>) -> Dxbc {
    Dxbc::parse(&fs::read(path).unwrap()).unwrap()
}

fn source(shader: &Dxbc, language: Language) -> String {
    decompiler::decompile(shader, language.into()).unwrap().source
}

fn decompile(original: impl AsRef<OsStr>, out: &Path, more: &[&str]) -> crate::support::Ran {
    let words = ["decompile".as_ref(), original.as_ref(), "-o".as_ref(), out.as_os_str()];
    dxparity(words.into_iter().chain(more.iter().map(OsStr::new)))
}

#[test]
fn dust_and_plane_read_as_source() {
    for name in ["dust", "plane"] {
        let stages =
            ["vs", "ps"].map(|it| read(format!("corpus/{name}/original/{name}.{it}.dxbc")));
        for language in [Language::Hlsl, Language::Wgsl, Language::Glsl] {
            let text = stages.each_ref().map(|it| source(it, language)).join("\n");
            insta::assert_snapshot!(format!("{name}_{language}").to_lowercase(), text);
        }
    }
}

#[test]
fn stripped_bytecode_gets_matrices_and_structs_from_their_use() {
    let shader = read("corpus/plane/original/plane.vs.dxbc");
    let stripped = Dxbc::new(shader.program, shader.signatures);
    let port =
        decompiler::decompile(&stripped, Options { language: Language::Hlsl, numbers: true })
            .unwrap();

    insta::assert_snapshot!(port.source);
}

#[test]
fn breaks_stay_in_their_branches_and_vectors_are_tested_whole() {
    let bytes = translator::assemble(include_str!("../decompile/breaks.asm")).unwrap();
    insta::assert_snapshot!(source(&Dxbc::parse(&bytes).unwrap(), Language::Hlsl));
}

#[test]
fn wgsl_gets_the_functions_that_fxc_expanded() {
    let bytes = translator::assemble(include_str!("../decompile/idioms.asm")).unwrap();
    let port = source(&Dxbc::parse(&bytes).unwrap(), Language::Wgsl);
    insta::assert_snapshot!(port.split_once("@fragment").unwrap().1);
}

/// Decompiles the listings in `tests/decompile`, and has the device run each port.
fn listings_keep_their_meaning(language: &str) {
    let root = folder_of(&[]);
    let [originals, ports] = ["originals", "ports"].map(|it| root.path().join(it));
    fs::create_dir(&originals).unwrap();
    let mut count = 0;
    for entry in fs::read_dir("tests/decompile").unwrap() {
        let path = entry.unwrap().path();
        let bytes = translator::assemble(&fs::read_to_string(&path).unwrap()).unwrap();
        fs::write(originals.join(path.with_extension("dxbc").file_name().unwrap()), bytes).unwrap();
        count += 1;
    }
    decompile(&originals, &ports, &["--to", language, "--no-check"]).exits(3);
    let report = root.path().join("report");
    let ran = dxparity([
        "check".as_ref(),
        &*originals,
        &ports,
        "--out".as_ref(),
        &report,
        "--json".as_ref(),
    ])
    .exits(0);
    assert_eq!(ran.json()["cases"].as_array().unwrap().len(), count);
}

#[test]
fn wgsl_keeps_the_meaning_of_control_flow_memory_and_integers() {
    listings_keep_their_meaning("wgsl");
}

#[test]
fn glsl_keeps_the_meaning_of_control_flow_memory_and_integers() {
    listings_keep_their_meaning("glsl");
}

#[test]
#[ignore = "needs DXPARITY_FXC"]
fn hlsl_keeps_the_meaning_of_control_flow_memory_and_integers() {
    listings_keep_their_meaning("hlsl");
}

#[test]
fn a_port_is_checked_at_once_and_replaces_no_file_unasked() {
    let root = folder_of(&[("port.wgsl", "mine")]);
    let port = root.path().join("port.wgsl");
    decompile(DUST, &port, &[]).exits(2).says("pass --force");
    assert_eq!(fs::read_to_string(&port).unwrap(), "mine");
    let json = decompile(DUST, &port, &["--force", "--proof", "--json"]).exits(0).json();
    assert_eq!((&json["verdict"], &json["proved"]), (&"equal".into(), &true.into()));
}

#[test]
fn a_port_that_cannot_be_checked_is_not_passed() {
    let root = folder_of(&[]);
    let mut command = crate::support::command();
    command
        .args(["decompile", DUST, "-o"])
        .arg(root.path().join("port.hlsl"))
        .env("DXPARITY_FXC", "no-such-fxc");
    crate::support::finish(&mut command).exits(2).says("NOT CHECKED").says("cannot find fxc");
}

#[test]
fn a_name_that_tells_no_language_or_the_wrong_stage_is_refused() {
    let root = folder_of(&[]);
    decompile(DUST, &root.path().join("port.txt"), &[]).exits(2).says("--to");
    decompile(DUST, &root.path().join("port.vert"), &[]).exits(2).says(".frag");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn a_feature_that_the_language_lacks_is_named() {
    let listing = "ps_5_0\ndcl_globalFlags enableDoublePrecisionFloatOps\ndcl_input_ps linear v0.x\n\
        dcl_output o0.x\ndcl_temps 1\nftod r0.xy, v0.x\ndtof o0.x, r0.xyxy\nret";
    let shader = Dxbc::parse(&translator::assemble(listing).unwrap()).unwrap();
    let error = decompiler::decompile(&shader, Language::Wgsl.into()).unwrap_err();
    assert_eq!(error.to_string(), "WGSL has no doubles");
}

#[test]
fn a_listing_names_members_beside_registers() {
    let ran = dxparity(["disasm", "--names", "corpus/plane/original/plane.vs.dxbc"]).exits(0);
    let ran = ran.says("cb1[4] = CameraPosition").says("t33 = Instances[i].centre");
    let listed = Dxbc::parse(&translator::assemble(&ran.stdout).unwrap()).unwrap();
    assert_eq!(listed.program, read("corpus/plane/original/plane.vs.dxbc").program);
}

const TILED: &str = "ps_5_0
    dcl_globalFlags refactoringAllowed
    dcl_sampler s0, mode_default
    dcl_resource_texture2d (float,float,float,float) t0
    dcl_resource_structured t1, 32
    dcl_input_ps linear v0.xyz
    dcl_output o0.xyzw
    dcl_temps 2
    sample_cl_s r0.xyzw, r1.x, v0.xyxx, t0.xyzw, s0, v0.z
    ld_structured_s null, r1.y, l(3), l(16), t1.xxxx
    check_access_fully_mapped r1.x, r1.x
    check_access_fully_mapped r1.y, r1.y
    and r1.x, r1.x, r1.y
    movc o0.xyzw, r1.xxxx, r0.xyzw, l(1.0, 0, 0, 1.0)
    ret";

/// A folder that holds a listing as `original.dxbc`.
fn assembled(listing: &str) -> tempfile::TempDir {
    let root = folder_of(&[]);
    fs::write(root.path().join("original.dxbc"), translator::assemble(listing).unwrap()).unwrap();
    root
}

fn is_proved(listing: &str, port: &str) -> tempfile::TempDir {
    let root = assembled(listing);
    decompile(root.path().join("original.dxbc"), &root.path().join(port), &["--proof"]).exits(0);
    root
}

#[test]
#[ignore = "needs DXPARITY_FXC"]
fn hlsl_keeps_the_status_and_the_clamp_of_a_tiled_read() {
    is_proved(TILED, "port.hlsl");
}

#[test]
fn a_port_without_the_status_or_the_clamp_of_a_tiled_read_does_not_pass() {
    let root = assembled(TILED);
    for (from, to, code) in
        [("r1.x, r1.x, r1.y", "r1.x, r1.x, r1.x", 3), ("s0, v0.z", "s0, l(0)", 1)]
    {
        fs::write(root.path().join("port.asm"), TILED.replace(from, to)).unwrap();
        check(&root, "original.dxbc port.asm --no-explain").exits(code);
    }
}

#[test]
fn an_array_is_proved_to_stand_for_a_typed_buffer_only_of_its_format() {
    let root = is_proved(include_str!("../decompile/arrays.asm"), "port.wgsl");
    check(&root, "original.dxbc port.wgsl").exits(0).says("u0 holds R32_UINT");
    check(&root, "original.dxbc port.wgsl --proof --format t0=R16G16B16A16_UINT").exits(3);
}

#[test]
fn glsl_with_doubles_is_proved() {
    let listing = "ps_5_0\ndcl_globalFlags enableDoublePrecisionFloatOps\ndcl_input_ps linear v0.xy\n\
        dcl_output o0.x\ndcl_temps 1\nftod r0.xyzw, v0.xyxx\ndmul r0.xy, r0.xyxy, -r0.zwzw\n\
        dadd r0.xy, r0.xyxy, r0.zwzw\ndtof o0.x, r0.xyxy\nret";
    let root = is_proved(listing, "port.frag");
    let port = root.path().join("port.frag");
    fs::write(&port, fs::read_to_string(&port).unwrap().replace(" + ", " - ")).unwrap();
    check(&root, "original.dxbc port.frag --no-explain").exits(1);
}

#[test]
fn a_sample_that_does_not_exist_crashes_no_driver() {
    let listing = "ps_5_0\ndcl_input_ps linear v0.xy\ndcl_input_ps constant v1.x\ndcl_output o0.xy\n\
        dcl_temps 1\nishl r0.x, v1.x, l(24)\neval_sample_index o0.xy, v0.xyxx, r0.x\nret";
    let root = is_proved(listing, "port.frag");
    check(&root, "original.dxbc port.frag --out report").exits(0);
}

#[test]
#[ignore = "needs DXPARITY_FXC"]
fn hlsl_keeps_the_nan_of_a_product_with_zero() {
    let listing = "ps_5_0\ndcl_globalFlags refactoringAllowed\ndcl_input_ps linear v0.xy\n\
        dcl_output o0.x\ndcl_temps 1\nrsq r0.x, v0.x\nmad o0.x, r0.x, l(0), v0.y\nret";
    is_proved(listing, "port.hlsl");
}
