//! What a game can supply, what it keeps of the results, and the differences that are known.

use crate::support::{check, folder_of};
use std::path::Path;
use tempfile::TempDir;

/// `a.wgsl` and `b.wgsl`, which return these values.
fn pixels(values: [&str; 2]) -> TempDir {
    let [a, b] = values.map(|value| {
        format!(
            "struct U {{ k: vec4f, n: u32 }} @group(0) @binding(0) var<uniform> u: U;
            @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return {value}; }}"
        )
    });
    folder_of(&[("a.wgsl", &a), ("b.wgsl", &b)])
}

#[test]
fn a_difference_that_needs_a_negative_texel_goes_with_a_domain_or_a_format() {
    let with =
        |more: &str| check("tests/shipping/input-range", &format!("original.dxbc port.frag{more}"));
    with("").exits(1).says("--vary t0=0..1");
    with(" --vary image=0..1").exits(0).says("this holds only under --vary image=0..1");
    with(" --format t0=R8G8B8A8_UNORM").exits(0);
    with(" --format t0=R8G8B8A8_SNORM").exits(1);
    with(" --accept conversion").exits(0).says("conversion at port.frag:5");
    with(" --format t0=R8_UINT").exits(2).says("it holds float");
    with(" --vary imgae=0..1").exits(2).says("did you mean `image`?");
    with(" --vary t0=1..0").exits(2).says("its first end is above its second");
}

#[test]
fn a_domain_holds_for_the_proof_and_for_the_search_up_to_its_very_ends() {
    let root = pixels(["u.k * uv.x", "min(u.k, vec4f(200)) * abs(uv.x)"]);
    check(&root, "a.wgsl b.wgsl --vary k=100..200 --vary uv=0..1 --proof").exits(0);
    check(&root, "a.wgsl b.wgsl --vary k=100..201 --vary uv=0..1").exits(1);
    check(&root, "a.wgsl b.wgsl --vary k=100..200 --vary uv.y=0..1").exits(1);
    let root = pixels(["vec4f(f32(u.n))", "vec4f(f32(u.n / 16 * 16))"]);
    check(&root, "a.wgsl b.wgsl --vary n=0..1024:16").exits(0);
    check(&root, "a.wgsl b.wgsl --vary n=0..1024:8").exits(1);
}

#[test]
fn a_target_keeps_only_what_its_format_holds() {
    let root = pixels(["u.k", "vec4f(saturate(u.k.rgb), 1)"]);
    check(&root, "a.wgsl b.wgsl --ignore o0.a").exits(1).says("--format o0=");
    check(&root, "a.wgsl b.wgsl --format o0=R8G8B8A8_UNORM --out out").exits(1);
    check(&root, "out/replays/1-pixel").exits(1);
    check(&root, "a.wgsl b.wgsl --format o0=R8G8B8A8_UNORM --ignore o0.a --proof").exits(0);
    check(&root, "a.wgsl b.wgsl --format o0=R16G16_UNORM").exits(0);
    check(&root, "a.wgsl b.wgsl --ignore o0").exits(2).says("leaves nothing to compare");
    check(&root, "a.wgsl b.wgsl --ignore o1").exits(2).says("neither side has such an output");
}

#[test]
fn a_saved_failure_keeps_the_stated_tolerance_and_what_is_ignored() {
    let root = pixels(["saturate(u.k)", "saturate(u.k) + vec4f(0.01, 0, 0, 1)"]);
    check(&root, "a.wgsl b.wgsl --ignore o0.a --tolerance 0.02").exits(0);
    check(&root, "a.wgsl b.wgsl --ignore o0.a --tolerance 0.005 --out out").exits(1);
    let port = root.path().join("b.wgsl");
    std::fs::write(&port, std::fs::read_to_string(&port).unwrap().replace("0.01", "0.004"))
        .unwrap();
    check(&root, "out/replays/1-pixel").exits(0);
}

#[test]
fn a_known_difference_is_named_passes_when_accepted_and_hides_no_other() {
    let folder = Path::new("tests/shipping/half-rounding");
    check(folder, "original.dxbc port.wgsl")
        .exits(1)
        .says("equal but for half-rounding at port.wgsl:3");
    check(folder, "original.dxbc port.wgsl --accept half-rounding")
        .exits(0)
        .says("half-rounding at port.wgsl:3");
    check(folder, "original.dxbc port.wgsl --accept nan,conversion").exits(1);

    let right = std::fs::read_to_string(folder.join("port.wgsl")).unwrap();
    let root = folder_of(&[("port.wgsl", &right.replace("src[i.x]", "min(src[i.x], vec2f(9))"))]);
    std::fs::copy(folder.join("original.dxbc"), root.path().join("a.dxbc")).unwrap();
    check(&root, "a.dxbc port.wgsl --accept half-rounding --out out").exits(1);
    std::fs::write(root.path().join("port.wgsl"), right).unwrap();
    check(&root, "out/replays/1-compute").exits(0);
}

#[test]
fn an_undefined_power_and_a_nan_are_kinds_of_their_own() {
    let root = pixels(["u.k * u.k * u.k * u.k * u.k", "pow(u.k, vec4f(5))"]);
    check(&root, "a.wgsl b.wgsl").exits(1).says("equal but for undefined at b.wgsl:2");
    check(&root, "a.wgsl b.wgsl --accept undefined").exits(0);
    let root = pixels(["sqrt(u.k)", "sqrt(abs(u.k))"]);
    check(&root, "a.wgsl b.wgsl").exits(1).says("--accept nan");
    check(&root, "a.wgsl b.wgsl --accept nan").exits(0);
}

#[test]
fn a_saved_failure_lets_a_nan_pass_if_its_check_did() {
    let value = |gain| format!("vec4f(sqrt(u.k.x), uv * {gain}, 1)");
    let root = pixels([&value(2), &value(3).replace("u.k.x", "abs(u.k.x)")]);
    check(&root, "a.wgsl b.wgsl --set k=-1,0,0,0 --accept nan --out accepting").exits(1);
    check(&root, "accepting/replays/1-pixel").exits(1);
    let port = root.path().join("b.wgsl");
    std::fs::write(&port, std::fs::read_to_string(&port).unwrap().replace("* 3", "* 2")).unwrap();
    check(&root, "accepting/replays/1-pixel").exits(0);
    check(&root, "a.wgsl b.wgsl --set k=-1,0,0,0 --out plain").exits(1);
    check(&root, "plain/replays/1-pixel").exits(1);
}

#[test]
fn a_member_of_a_structure_goes_by_the_end_of_its_path_unless_two_do() {
    let root = pixels(["u.k", "u.k * u.own.gain + u.own.n"]);
    let port = root.path().join("b.wgsl");
    let text = std::fs::read_to_string(&port)
        .unwrap()
        .replace("n: u32 }", "@align(16) own: O, @align(16) spare: S }");
    std::fs::write(&port, text + "struct O { gain: f32, n: f32 } struct S { n: f32 }").unwrap();
    check(&root, "a.wgsl b.wgsl --set gain=1 --set own.n=0").exits(0);
    check(&root, "a.wgsl b.wgsl --set gain=2 --set own.n=0").exits(1);
    check(&root, "b.wgsl b.wgsl --set n=0").exits(2).says("could be cb0.own.n or cb0.spare.n");
}
