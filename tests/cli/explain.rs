//! What a failing check says of its cause.

use crate::support::{Ran, command, dxparity, finish, fixture, folder_of};
use std::{fmt::Write, fs, path::Path};
use verify::explain::{Explanation, Location, Part, Suspect};

fn explanation(ran: &Ran) -> Explanation {
    let json = ran.json();
    let mut runs = json["cases"][0]["ports"][0]["runs"].as_array().unwrap().iter();
    let run = runs.find(|run| run["explanation"].is_object()).expect("a run is explained");
    serde_json::from_value(run["explanation"].clone()).unwrap()
}

/// An explanation without its values and its invocation, which vary with the driver.
fn gist(explanation: &Explanation) -> String {
    let mut text = String::new();
    if let Some(Location { part, pass, .. }) = &explanation.location {
        writeln!(text, "  {part} {}", pass.as_deref().unwrap_or("-")).unwrap();
    }
    for suspect in explanation.suspects.iter().take(1) {
        for computed in suspect.original.iter().chain(&suspect.port) {
            writeln!(text, "  {}", computed.code).unwrap();
            computed.caller.iter().for_each(|it| writeln!(text, "  called at {it}").unwrap());
        }
        suspect.findings.iter().for_each(|it| writeln!(text, "  {it}").unwrap());
        suspect.remedy.iter().for_each(|it| writeln!(text, "  if {it}").unwrap());
    }
    let misses = explanation.near_misses.iter().map(ToString::to_string);
    let nans = explanation.nans.iter().map(|nan| format!("NaN from {}", nan.code));
    for line in misses.chain(nans).chain(explanation.notes.iter().cloned()) {
        writeln!(text, "  {line}").unwrap();
    }
    text
}

fn check_files(files: [(&str, &str); 2]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let [original, port] = files.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    dxparity([Path::new("check"), Path::new("--json"), &original, &port])
}

const SCALE: &str = "ps_5_0
dcl_input_ps linear v0.xy
dcl_output o0.xyzw
mul r0.xy, v0.xyxx, l(3.0, 5.0, 0, 0)
mad r0.x, r0.x, l(0.7), r0.y
mul o0.xyzw, r0.xxxx, l(0x38000100)
ret";

#[test]
fn the_first_screen_names_planes_wrong_constant() {
    let ran = dxparity(["check", "corpus/plane", "--port", "quaternion-step"]).exits(1);
    let screen = Vec::from_iter(ran.stdout.lines().take(24)).join("\n");
    for fact in [
        "the vertex stage",
        "instruction 6 `mad",
        "plane.wgsl:48",
        "0x38000080 (2/65535)",
        "0x38000100 (1/32767)",
    ] {
        assert!(screen.contains(fact), "no {fact} in:\n{screen}");
    }
}

#[test]
fn the_clamped_dust_port_is_traced_to_the_root_and_its_record() {
    dxparity(["check", "corpus/dust", "--port", "clamped"])
        .exits(1)
        .says("(record 1 of particles)")
        .says("`let cosine = sqrt(max(1.0 - sine * sine, 0.0));`")
        .says("114 of 140 records vanish: `sqrt` at instruction 1 received -3.482483, from POSITION1.x = 2.1171875");
}

#[test]
fn a_listing_is_blamed_by_its_line() {
    let ran =
        check_files([("a.asm", SCALE), ("b.asm", &SCALE.replace("l(0.7), r0.y", "l(0.7), -r0.y"))]);
    let explanation = explanation(&ran.exits(1));
    let code = &explanation.suspects[0].port.as_ref().unwrap().code;
    assert_eq!((code.instruction, code.place().unwrap().as_str()), (Some(1), "b.asm:5"));
}

#[test]
fn another_form_of_the_same_formula_is_not_blamed() {
    let port = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        let sum = (uv.x * 0.42 + uv.y) * 5.0;
        return vec4f(sum / 32768.0);
    }";
    let explanation = explanation(&check_files([("a.asm", SCALE), ("b.wgsl", port)]).exits(1));
    let first = &explanation.suspects[0];
    assert_eq!(first.original.as_ref().unwrap().code.instruction, Some(2));
    assert_eq!(first.port.as_ref().unwrap().code.place().unwrap(), "b.wgsl:3");
}

/// The first suspect of a port of [`SCALE`] in WGSL, whose `main` has this body from line 3 on.
fn first_suspect(body: &str) -> Suspect {
    let port = format!(
        "fn twice(x: f32) -> f32 {{ return x + x; }}
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{\n{body}\n}}"
    );
    explanation(&check_files([("a.asm", SCALE), ("b.wgsl", &port)]).exits(1)).suspects.remove(0)
}

#[test]
fn a_slip_is_named_with_the_change_that_mends_it() {
    let suspect = first_suspect(
        "var terms = array(uv.x * 2.1, uv.x * 5.0);
        var sum = 0.0;
        for (var i = 0; i < 2; i++) { sum += terms[i]; }
        return vec4f(sum / 32767.0);",
    );
    assert_eq!(suspect.port.unwrap().code.place().unwrap(), "b.wgsl:3");
    let remedy = suspect.remedy.unwrap();
    assert_eq!(remedy, "the port had `uv.y` for `uv.x`");
}

#[test]
fn a_constant_is_blamed_where_it_is_declared() {
    let suspect = first_suspect(
        "const STEPS = 32768.0;
        let sum = uv.x * 2.1 + uv.y * 5.0;
        return vec4f(sum / STEPS);",
    );
    assert_eq!(suspect.port.unwrap().code.place().unwrap(), "b.wgsl:3");
    assert_eq!(suspect.mended.unwrap(), "const STEPS = 32767.0;");
}

#[test]
fn a_swizzle_is_blamed_where_it_picks_its_lanes() {
    let suspect = first_suspect(
        "let both = uv.xx;
        return vec4f((both.x * 2.1 + both.y * 5.0) / 32767.0);",
    );
    assert_eq!(suspect.port.unwrap().code.place().unwrap(), "b.wgsl:3");
}

#[test]
fn a_swizzle_that_is_right_is_not_blamed_for_a_wrong_pick_from_it() {
    let suspect = first_suspect(
        "let both = uv.xy;
        return vec4f((both.x * 2.1 + both.x * 5.0) / 32767.0);",
    );
    assert_eq!(suspect.port.unwrap().code.place().unwrap(), "b.wgsl:4");
}

#[test]
fn a_step_too_many_is_blamed_on_its_call() {
    let suspect = first_suspect(
        "let x = twice(uv.x * 1.05);
        let y = twice(uv.y * 5.0);
        return vec4f((x + y) / 32767.0);",
    );
    let places = suspect.port.iter().flat_map(|it| it.caller.iter().chain([&it.code]));
    assert!(places.into_iter().any(|it| it.place().unwrap() == "b.wgsl:4"), "{suspect:?}");
}

#[test]
#[ignore = "needs outside fixtures"]
fn hlsl_is_blamed_by_its_line_in_an_included_function_whatever_is_stripped() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.asm", SCALE),
        ("sum.h", "#pragma once\nfloat sum(float2 v)\n{\n    return v.x * 0.7 - v.y;\n}"),
        (
            "b.hlsl",
            "#include \"sum.h\"\nfloat4 main(float2 uv : TEXCOORD0) : SV_Target\n{\n\
             float2 scaled = uv * float2(3, 5);\nreturn sum(scaled) / 32767;\n}",
        ),
    ];
    let [original, _, port] = files.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    });
    let ran = dxparity(["check", "--json", "--fxc-flag", "/Qstrip_reflect", &original, &port]);
    let code = explanation(&ran.exits(1)).suspects.remove(0).port.unwrap().code;
    assert_eq!(code.to_string(), "sum.h:4 `return v.x * 0.7 - v.y;`");
}

#[test]
fn a_texel_belongs_to_its_instruction_though_the_device_reads_it_early() {
    let original = "ps_5_0
        dcl_sampler s0, mode_default
        dcl_resource_texture2d (float,float,float,float) t0
        dcl_resource_texture2d (float,float,float,float) t1
        dcl_input_ps linear v0.xy
        dcl_output o0.xyzw
        sample r0.xyzw, v0.xyxx, t0.xyzw, s0
        if_nz l(1)
          sample r1.xyzw, v0.xyxx, t1.xyzw, s0
        endif
        add o0.xyzw, r0.xyzw, -r1.xyzw
        ret";
    let port = "@group(0) @binding(0) var t0: texture_2d<f32>;
        @group(0) @binding(1) var t1: texture_2d<f32>;
        @group(0) @binding(2) var s0: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            let first = textureSample(t0, s0, uv);
            let second = textureSample(t1, s0, uv);
            return second - first;
        }";
    let explanation = explanation(&check_files([("a.asm", original), ("b.wgsl", port)]).exits(1));
    assert_eq!(explanation.location.unwrap().part, Part::Pixel);
    assert_eq!(explanation.suspects[0].port.as_ref().unwrap().code.place().unwrap(), "b.wgsl:7");
}

#[test]
fn a_result_that_the_language_leaves_undefined_is_named() {
    let original = "ps_5_0
        dcl_input_ps linear v0.x
        dcl_output o0.xyzw
        ftou r0.x, v0.x
        utof o0.xyzw, r0.xxxx
        ret";
    let port = "#version 450
        layout(location = 0) in float x;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(uint(x)); }";
    let text =
        explanation(&check_files([("a.asm", original), ("b.frag", port)]).exits(1)).to_string();
    assert!(text.contains("b.frag:4") && text.contains("undefined"), "{text}");
}

#[test]
fn a_near_constant_is_shown_though_the_outputs_agree() {
    let unused = |bits| SCALE.replace("ret", &format!("mul r1.x, v0.x, l({bits})\nret"));
    let rewritten = unused("0x3b800000").replace("l(3.0", "l(6.0").replace("l(0.7)", "l(0.35)");
    let ran = check_files([("a.asm", &unused("0x3b808081")), ("b.asm", &rewritten)]);
    assert_eq!(
        explanation(&ran.exits(0)).to_string(),
        "The port has 0x3b800000 (1/256) at b.asm:7 where the original has 0x3b808081 (1/255) at a.asm:7.\n"
    );
}

#[test]
fn a_difference_in_a_buffer_is_traced_in_the_thread_that_wrote_it() {
    let original = "cs_5_0
        dcl_uav_structured u0, 4
        dcl_input vThreadID.x
        dcl_thread_group 8, 1, 1
        xor r0.x, vThreadID.x, l(7)
        umin r0.y, vThreadID.x, l(5)
        store_structured u0.x, r0.x, l(0), r0.y
        ret";
    let ran = check_files([("a.asm", original), ("b.asm", &original.replace("l(5)", "l(6)"))]);
    let explanation = explanation(&ran.exits(1));
    assert_eq!(explanation.location.unwrap().part, Part::Compute);
    assert_eq!(explanation.suspects[0].original.as_ref().unwrap().code.instruction, Some(1));
}

#[test]
fn a_difference_is_followed_to_the_first_pass_that_makes_it() {
    let ran = dxparity(["check", "corpus/world/character", "--json", "--port", "half-cutoff"]);
    let explanation = explanation(&ran.exits(1));
    assert_eq!(explanation.location.unwrap().pass.unwrap(), "prepass");
    assert!(explanation.suspects[0].port.as_ref().unwrap().code.text.contains("CUTOFF"));
}

#[test]
#[ignore = "slow"]
fn the_wrong_ports_of_the_corpus_are_explained() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let files = walkdir::WalkDir::new(corpus).sort_by_file_name().into_iter().flatten();
    let mut text = String::new();
    for file in files.filter(|it| it.file_name() == "case.toml") {
        let case = casefile::Case::load(file.path()).unwrap();
        for port in case.ports.iter().filter(|it| it.expect == casefile::Expect::Different) {
            let ran =
                dxparity(["check", file.path().to_str().unwrap(), "--json", "--port", &port.name]);
            write!(text, "{} {}\n{}", case.name, port.name, gist(&explanation(&ran.exits(1))))
                .unwrap();
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
#[ignore = "needs outside fixtures"]
fn the_wrong_ports_of_the_traps_are_explained() {
    let mut traps =
        Vec::from_iter(fs::read_dir(fixture("traps")).unwrap().map(|it| it.unwrap().path()));
    traps.retain(|trap| trap.is_dir());
    traps.sort();
    let mut text = String::new();
    for trap in traps {
        let mut ports =
            ["wrong.hlsl", "wrong.wgsl", "wrong.frag"].map(|it| trap.join(it)).into_iter();
        let port = ports.find(|port| port.exists()).unwrap();
        let ran =
            dxparity([Path::new("check"), Path::new("--json"), &trap.join("original.dxbc"), &port]);
        let name = trap.file_name().unwrap().display();
        write!(text, "{name}\n{}", gist(&explanation(&ran.exits(1)))).unwrap();
    }
    insta::assert_snapshot!(text);
}

#[test]
fn independent_faults_are_reported_together() {
    let original = SCALE.replace("ret", "add o0.w, v0.y, l(2.0)\nret");
    let port = original.replace("l(0.7)", "l(0.7001)").replace("l(2.0)", "l(3.0)");
    let explanation = explanation(&check_files([("a.asm", &original), ("b.asm", &port)]).exits(1));
    let blamed = explanation.suspects.iter().flat_map(|it| &it.port).map(|it| it.code.instruction);
    assert_eq!(Vec::from_iter(blamed), [Some(3), Some(1)]);
}

#[test]
fn a_verdict_stands_without_its_explanation() {
    let port = SCALE.replace("l(0.7)", "l(0.8)");
    let folder = folder_of(&[("a.asm", SCALE), ("b.asm", &port)]);
    let suspects = |option: &str| {
        let arguments = ["check", "a.asm", "b.asm", option];
        let ran = finish(command().current_dir(&folder).args(arguments)).exits(1);
        ran.stdout.matches("The outputs would agree").count()
    };
    assert_eq!(["--time=60", "--time=0.000001", "--no-explain"].map(suspects), [1, 0, 0]);
}
