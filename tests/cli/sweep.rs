//! Sweeps, on Dust and Plane and on a small case whose boundaries are known.

use crate::support::{Ran, dxparity};
use serde_json::{Value, json};
use std::{fs, path::Path};
use tempfile::TempDir;

/// Each record draws a quad of its `level`: none above 0.75, and one of NaN below -0.5.
const SHADER: &str = "
@group(0) @binding(0) var<uniform> gain: vec4<f32>;
struct Corner { @builtin(position) position: vec4<f32>, @location(0) level: f32 }
@vertex fn vs(@builtin(vertex_index) index: u32, @location(0) level: f32) -> Corner {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) - 0.5;
    return Corner(vec4(corner, 0.5, select(1.0, sqrt(-level), level > 0.75)), level);
}
@fragment fn ps(in: Corner) -> @location(0) vec4<f32> {
    return vec4(1.0 + gain.x * sqrt(in.level + 0.5), 0.0, 0.0, 0.0);
}";

const CASE: &str = r#"
version = 1
values.gain = 1
constants.gain.gain = "[gain, 0, 0, 0]"
buffers.quads = { fields.LEVEL = "float", rows = [[0.25]] }
textures.scene.size = [8, 8]
[original]
vs = { file = "quad.wgsl", inputs = { 0 = "LEVEL" } }
ps = "quad.wgsl"
bind.gain = "gain"
vertex_buffers = [{ buffer = "quads", per_instance = true }]
topology = "triangle_strip"
draw.count = 4
rasterizer.cull = "none"
blend = ["One", "One", "Add"]
targets = ["scene"]
[ports.same]
vs.replace = [["- 0.5;", "- vec2(0.5);"]]
[ports.late]
on_request = true
vs.replace = [["level > 0.75", "level > 0.875"]]
"#;

struct Folder(TempDir);

impl Folder {
    fn quads(sweep: &str) -> Self {
        let folder = Self::with(&format!("{CASE}\n[sweeps.levels]\n{sweep}"));
        fs::write(folder.0.path().join("quad.wgsl"), SHADER).unwrap();
        folder
    }

    /// The quads at some `levels`, coloured by one expression in the original and by another in the
    /// port `same`. `changes` replace text of the case and the shader.
    fn painted([original, port]: [&str; 2], levels: &str, changes: &[[&str; 2]]) -> Self {
        let changed =
            |text: String| changes.iter().fold(text, |it, [old, new]| it.replace(old, new));
        let same = format!("[ports.same]\nps.replace = [[{original:?}, {port:?}]]");
        let case = CASE.replace("[ports.same]", &same);
        let folder =
            Self::with(&changed(format!("{case}[sweeps.levels]\nvary.'quads.LEVEL' = {levels}")));
        let shader = changed(SHADER.replace("sqrt(in.level + 0.5)", original));
        fs::write(folder.0.path().join("quad.wgsl"), shader).unwrap();
        folder
    }

    /// A case of the corpus, at a size that a debug build draws quickly.
    fn corpus(name: &str, more: &str) -> Self {
        let case =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name).join("case.toml");
        Self::with(&format!(
            "version = 1\nextends = {case:?}\ntextures.scene.size = [32, 32]\n{more}"
        ))
    }

    fn with(case: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("case.toml"), case).unwrap();
        Self(folder)
    }

    fn sweep(&self, options: &str) -> Ran {
        dxparity(
            ["sweep", self.0.path().to_str().unwrap()]
                .into_iter()
                .chain(options.split_whitespace()),
        )
    }
}

/// The first map, as bits, the two states and whether they differ.
fn map(report: &Value) -> Vec<String> {
    let stretches = report["sweeps"][0]["maps"][0]["stretches"].as_array().unwrap().iter();
    let words = |it: &Value| {
        json!([it["from"]["bits"], it["to"]["bits"], it["original"], it["port"], it["differs"]])
    };
    stretches
        .map(|it| words(it).to_string().replace(['"', '[', ']'], "").replace(',', " "))
        .collect()
}

fn failure<'a>(report: &'a Value, side: &str, property: &str) -> &'a Value {
    let sweeps = report["sweeps"].as_array().unwrap().iter();
    let mut claims = sweeps.flat_map(|sweep| sweep["claims"].as_array().unwrap());
    let claim = claims.find(|it| {
        it["side"] == side && it["property"] == property && it["verdict"] == "different"
    });
    &claim.unwrap_or_else(|| panic!("{side} does not break {property}: {report:#}"))["failure"]
}

fn replay(failure: &Value) -> Ran {
    dxparity(["check", failure["saved"]["path"].as_str().unwrap()])
}

const AROUND_ONE: &str = "--vary particle.POSITION1.x=0.98..1.04 --json";

#[test]
fn dust_vanishes_from_the_first_half_above_one_and_the_clamped_port_does_not() {
    let dust = Folder::corpus("dust", "");
    let report = dust.sweep(&format!("{AROUND_ONE} --port wgsl")).exits(0).json();
    assert_eq!(
        map(&report),
        ["0x3BD7 0x3C00 draws draws false", "0x3C01 0x3C29 vanishes vanishes false"]
    );

    let report = dust.sweep(&format!("{AROUND_ONE} --port clamped")).exits(1).json();
    assert_eq!(
        map(&report),
        ["0x3BD7 0x3C00 draws draws false", "0x3C01 0x3C29 vanishes draws true"]
    );
    let found = failure(&report, "clamped", "equal");
    assert_eq!(
        (&found["settings"][0]["bits"], &found["records"]),
        (&json!("0x3C01"), &json!({ "particle": 1 }))
    );
    replay(found).exits(1);
    replay(failure(&report, "clamped", "vanishes"))
        .exits(1)
        .says("records outside the domain change");
}

#[test]
fn vertex_outputs_alone_map_every_half_of_dust() {
    let report =
        Folder::corpus("dust", "").sweep("--vertices-only --port wgsl --json").exits(0).json();
    let expected = [
        "0x0000 0x3C00 draws draws false",
        "0x3C01 0x7FFF vanishes vanishes false",
        "0x8000 0xBC00 draws draws false",
        "0xBC01 0xFFFF vanishes vanishes false",
    ];
    assert_eq!(map(&report), expected);
}

#[test]
fn both_wrong_constants_of_plane_are_found() {
    let plane = Folder::corpus("plane", "textures.galaxy = { size = [64, 64], mips = 7 }");
    let report = plane
        .sweep("--only uvs --vary mesh.packed_uv=1,32767,65535 --trials 8 --json")
        .exits(0)
        .json();
    for port in ["quaternion-step", "uv-step"] {
        assert_eq!(failure(&report, port, "equal")["confirmed"], true);
    }
}

#[test]
fn a_vertex_output_whose_terms_cancel_is_not_held_to_its_stated_tolerance() {
    let plane = Folder::corpus("plane", "textures.galaxy = { size = [64, 64], mips = 7 }");
    let quaternion = [("x", 14812), ("y", 52131), ("z", 62221), ("w", 14601)];
    let vary =
        quaternion.map(|(lane, value)| format!("--vary instance.orientation.{lane}={value}"));
    plane.sweep(&format!("--port wgsl --only quaternions --trials 1 {}", vary.join(" "))).exits(0);
}

#[test]
fn a_sampled_interval_has_boundaries_exact_to_the_bit() {
    let quads = Folder::quads(r#"vary."quads.LEVEL" = { min = -1, max = 1 }"#);
    let report = quads.sweep("--port late --trials 8 --json").exits(1).json();
    let expected = [
        "0xBF800000 0xBF000001 nan nan false",
        "0xBF000000 0x3F400000 draws draws false",
        "0x3F400001 0x3F600000 vanishes draws true",
        "0x3F600001 0x3F800000 vanishes vanishes false",
    ];
    assert_eq!(map(&report), expected);
    assert_eq!(failure(&report, "late", "equal")["settings"][0]["bits"], "0x3F400001");
}

#[test]
fn each_property_holds_or_fails_as_it_should() {
    let quads = Folder::quads(
        r#"vary."quads.LEVEL" = [-0.75, 0, 0.625, 1]
        records = { min = 1, max = 6, shuffle = true }
        properties.finite = { kind = "no_nan", side = "original" }
        properties.green = { kind = "unchanged", channels = "gba" }
        properties.red = { kind = "unchanged", channels = "r", side = "same" }
        properties.gone = { kind = "outside_draws_nothing", inside = "LEVEL <= 0.75" }
        properties.enough = { kind = "all_equals_inside", inside = "LEVEL <= 0.75" }
        properties.too_few = { kind = "all_equals_inside", inside = "LEVEL <= 0.5", side = "original" }"#,
    );
    let report = quads.sweep("--trials 16 --json").exits(1).json();
    for claim in report["sweeps"][0]["claims"].as_array().unwrap() {
        let fails = ["finite", "red", "too_few"].contains(&claim["property"].as_str().unwrap());
        assert_eq!(claim["verdict"], if fails { "different" } else { "equal" }, "{claim:#}");
    }
    for (property, value) in [("finite", "-0.75"), ("too_few", "0.625")] {
        let found = failure(&report, "original", property);
        assert_eq!(found["settings"][0]["decimal"], value);
        replay(found).exits(1).says(&format!("original breaks the property `{property}`"));
    }
}

#[test]
fn a_failure_shrinks_to_the_fewest_records_and_is_tried_first_next_time() {
    // Only the later records differ, so no line of one record fails.
    let quads = Folder::quads(
        r#"vary."quads.LEVEL" = [0, 0.5]
        records = { min = 1, max = 12 }
        [ports.third]
        vs.replace = [["index: u32,", "index: u32, @builtin(instance_index) record: u32,"], [", level);", ", level * f32(record < 2u));"]]"#,
    );
    for replayed in [false, true] {
        let report = quads.sweep("--port third --trials 16 --json").exits(1).json();
        let found = failure(&report, "third", "equal");
        let settings = found["settings"].as_array().unwrap().iter();
        assert_eq!(settings.map(|it| &it["decimal"]).collect::<Vec<_>>(), ["0", "0", "0.5"]);
        assert_eq!(found["replayed"], replayed);
    }
    assert_eq!(fs::read_dir(quads.0.path().join("failures/levels")).unwrap().count(), 1);
}

#[test]
fn shards_merge_into_the_report_of_the_whole() {
    let quads = Folder::quads(
        r#"vary = { "quads.LEVEL" = [0, 0.5, 0.75, 1, 2, 3], gain = { min = 1, max = 2 } }"#,
    );
    let paths = [1, 2, 3].map(|number| {
        let path = quads.0.path().join(format!("{number}.json"));
        fs::write(
            &path,
            quads.sweep(&format!("--trials 10 --json --shard {number}/3")).exits(0).stdout,
        )
        .unwrap();
        path.display().to_string()
    });
    let merge = |order: &[usize]| {
        dxparity(
            ["sweep", "--json", "--merge"].into_iter().chain(order.iter().map(|&it| &*paths[it])),
        )
    };
    let whole = quads.sweep("--trials 10 --json").exits(0).json();
    assert_eq!(merge(&[2, 0, 1]).exits(0).json()["sweeps"], whole["sweeps"]);
    merge(&[0, 2]).exits(2).says("shard 2/3 is missing");
    merge(&[0, 1, 1, 2]).exits(2).says("shard 2/3 is given twice");
}

#[test]
fn a_sweep_that_shows_nothing_is_inconclusive() {
    let quads = Folder::quads(r#"vary."quads.LEVEL" = [1, 2]"#);
    quads.sweep("").exits(3).says("no trial put it to the test");
    let rgba = ["(1.0 + gain.x * sqrt(in.level + 0.5), 0.0, 0.0, 0.0)", "(0.0, 0.0, 0.0, gain.x)"];
    let alpha = Folder::quads(r#"vary."quads.LEVEL" = [0.25]"#);
    fs::write(alpha.0.path().join("quad.wgsl"), SHADER.replace(rgba[0], rgba[1])).unwrap();
    alpha.sweep("").exits(3).says("no trial put it to the test");
}

#[test]
fn time_limits_the_random_trials_and_is_no_reason_for_doubt() {
    let quads = Folder::quads(r#"vary."quads.LEVEL" = { min = 0, max = 1 }"#);
    for limits in ["--time 0.000001", "--time 0.000001 --trials 1000000000"] {
        let report = quads.sweep(&format!("{limits} --json")).exits(0).json();
        assert_eq!(map(&report).len(), 2, "the variable's own line is finished: {report:#}");
    }
    quads.sweep("--port late --time 0.000001").exits(1);
}

#[test]
fn a_failure_that_cannot_be_saved_is_not_said_to_be() {
    let quads = Folder::quads(r#"vary."quads.LEVEL" = [0.8125]"#);
    fs::write(quads.0.path().join("failures"), "a file in the folder's place").unwrap();
    let ran = quads.sweep("--port late").exits(2).says("FAILS at").says("cannot write");
    assert!(!ran.stdout.contains("saved"), "{ran:?}");
}

#[test]
fn a_port_that_no_trial_can_show_does_not_pass() {
    let quads = Folder::quads(
        r#"vary."quads.LEVEL" = [0.25]
        [sweeps.own]
        vary.gain = [2]
        properties.finite = { kind = "no_nan", side = "original" }
        [ports.empty]
        [ports.negated]
        ps.replace = [["return vec4(1.0", "return -vec4(1.0"]]"#,
    );
    quads.sweep("--port empty").exits(3).says("the port is the original");
    quads.sweep("--port negated --only levels --vertices-only").exits(3).says("pixel shader");
    quads.sweep("--port negated --only own").exits(2).says("no property");
}

#[test]
fn one_value_for_which_a_port_never_ends_is_inconclusive() {
    let quads = Folder::quads(
        r#"vary."quads.LEVEL" = [0, 0.25, 0.5]
        [ports.endless]
        vs.replace = [["let corner =", "var turns = 0.0; while level == 0.5 && turns >= 0.0 { turns += level; } let corner = min(turns, 0.0) +"]]"#,
    );
    quads.sweep("--port endless").exits(3).says("cut off one side in 1 trial");
}

/// The bits of the first setting at which the port `same` fails.
fn fails_at(quads: &Folder, options: &str) -> Value {
    let report = quads.sweep(&format!("--trials 4 --json {options}")).exits(1).json();
    failure(&report, "same", "equal")["settings"][0]["bits"].clone()
}

#[test]
fn the_screen_lets_no_integer_or_rare_slip_of_a_few_ulp_pass() {
    let late_step = ["(in.level)", "(in.level + f32(in.level > 0.5))"];
    let integers = [
        ["vec4<f32> {", "vec4<u32> {"],
        ["return vec4(1.0", "return vec4<u32>(vec4(1.0"],
        ["0.0, 0.0, 0.0)", "0.0, 0.0, 0.0))"],
        ["blend =", "# blend ="],
        ["textures.scene.size", "textures.scene.format = 'R32_UINT'\ntextures.scene.size"],
    ];
    assert_eq!(
        fails_at(&Folder::painted(late_step, "[0, 0.5, 0.75]", &integers), ""),
        "0x3F400000"
    );
    let six_digits =
        ["select(0.0, 64.0 / 3.0, in.level > 0.5)", "select(0.0, 64.0 * 0.333333, in.level > 0.5)"];
    assert_eq!(fails_at(&Folder::painted(six_digits, "[0, 0.5, 0.75]", &[]), ""), "0x3F400000");
}

#[test]
fn an_interval_is_tried_at_the_constants_of_both_sides() {
    let flat = [["@location(0) level: f32 }", "@location(0) @interpolate(flat) level: f32 }"]];
    let quads = Folder::painted(
        ["f32(in.level > 0.3)", "f32(in.level >= 0.3)"],
        "{ min = 0, max = 0.5 }",
        &flat,
    );
    assert_eq!(fails_at(&quads, ""), "0x3E99999A");
}

#[test]
fn small_targets_neither_hide_a_fault_nor_raise_one() {
    let cropped =
        Folder::painted(["(in.level)", "(in.level * f32(in.position.x < 5.0))"], "[0.5]", &[]);
    assert_eq!(fails_at(&cropped, "--size 4"), "0x3F000000");
    let placed =
        Folder::painted(["(in.level)", "(in.level * f32(in.position.x > 2.0))"], "[0.5]", &[]);
    placed.sweep("--size 4").exits(0);
    let shrinking = [["vec4(corner,", "vec4(corner * level * 4.0,"]];
    let speck = Folder::painted(
        ["(in.level)", "(in.level + f32(in.level < 0.1))"],
        "[0.09, 0.25]",
        &shrinking,
    );
    assert_eq!(fails_at(&speck, "--size 4"), "0x3DB851EC");

    let sized =
        [["scene.size = [8, 8]", "scene = { size = '[8 * gain, 8]', pattern = 'gradient' }"]];
    Folder::painted(["(in.level)"; 2], "[0]", &sized).sweep("--size 4 --vary gain=0.5,2").exits(0);
}

#[test]
fn every_domain_on_the_command_line_is_swept() {
    let both = ["(in.level)", "(in.level + f32(in.level > 0.5 && gain.x > 1.5))"];
    let quads = Folder::painted(both, "[0]\n[sweeps.other]\nvary.gain = [1]", &[]);
    quads.sweep("--only other --vary quads.LEVEL=0.75").exits(0).says("quads.LEVEL");
    quads.sweep("--together --trials 32 --vary quads.LEVEL=0,0.75 --vary gain=1,2").exits(1);
}

#[test]
fn a_port_that_is_absent_or_undone_by_the_sweep_is_not_equal() {
    let sweep = "vary.gain = [1, 2]\nproperties = { same = 'equal', finite = 'no_nan' }";
    let with_port = |port| {
        let quads = Folder::quads(sweep);
        let case = CASE.replace("[ports.same]", &format!("[ports.same]\n{port}"));
        fs::write(quads.0.path().join("case.toml"), format!("{case}[sweeps.gains]\n{sweep}"))
            .unwrap();
        quads.sweep("")
    };
    with_port("on_request = true").exits(3);
    with_port("values.gain = 2").exits(2).says("`gain` cannot be varied while a port changes it");
}

#[test]
fn a_race_that_the_driver_hides_is_inconclusive_in_every_trial() {
    let folder = Folder::with(
        r#"version = 1
        constants.step.step = "[step, 0, 0, 0]"
        values.step = 1
        buffers.total = { format = "R32_UINT", data = [0] }
        [original]
        cs = "add.wgsl"
        bind = { step = "step", total = "total" }
        dispatch = [1]
        [ports.plain]
        cs.replace = [["atomic<u32>", "u32"], ["atomicAdd(&total,", "total += ("]]
        [sweeps.steps]
        vary.step = [1, 2, 3]"#,
    );
    let shader = "@group(0) @binding(0) var<uniform> step: vec4<f32>;
        @group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(1) fn cs() { atomicAdd(&total, u32(step.x)); }";
    fs::write(folder.0.path().join("add.wgsl"), shader).unwrap();
    folder.sweep("").exits(3).says("3 trials could not be judged").says("atomics");
}

#[test]
fn mistakes_name_the_field() {
    let dust = Folder::corpus("dust", "");
    for domain in ["2..1", "", "1e9", "log:0..1"] {
        dust.sweep(&format!("--vary particle.POSITION1.x={domain}"))
            .exits(2)
            .says("particle.POSITION1.x");
    }
    dust.sweep("--vary particle.ANGLE=all").exits(2).says("ANGLE");
    dust.sweep("--vary particle.POSITION0.x=all").exits(2).says("particle.POSITION0.x");
    dust.sweep("--vary particles.POSITION0.x=1 --run tint-1,angle-0")
        .exits(2)
        .says("does not use it");
    dust.sweep("--only nothing").exits(2).says("there are: angle");
    dust.sweep("--shard 3/2").exits(2).says("not a shard");
}

#[test]
fn a_threshold_that_the_shader_computes_is_found() {
    let original = "in.level + select(0.0, 0.01, in.level * in.level * 3.0 + gain.x > 1.7)";
    let sweep = |port: &str| {
        Folder::painted([original, port], "{ min = 0.1, max = 0.7 }", &[]).sweep("--trials 8")
    };
    sweep(&original.replace("1.7", "1.70002")).exits(1);
    sweep(&original.replace("in.level * in.level * 3.0", "3.0 * in.level * in.level")).exits(0);
}

/// Within a window of two millionths, the port takes the other side of a threshold on two variables.
#[test]
fn a_narrow_window_between_two_variables_is_found_by_the_search() {
    // Alone, neither variable reaches it: the run has a level of 0.25 and a gain of 1.
    let original = "in.level + select(0.0, 0.01, in.level * in.level * gain.x > 2.7)";
    let both = "{ min = 0.1, max = 0.7 }\nvary.gain = { min = 1, max = 4 }\ntogether = true";
    let doubled = [["[gain, 0", "[2 * gain, 0"]];
    let sweep = |port: &str, options: &str| {
        Folder::painted([original, port], both, &doubled).sweep(&format!("--trials 64 {options}"))
    };
    let late = original.replace("2.7", "2.70002");
    let report = sweep(&late, "--json").exits(1).json();
    let settings = failure(&report, "same", "equal")["settings"].as_array().unwrap().iter();
    let values = settings.map(|it| it["decimal"].as_str().unwrap().parse::<f64>().unwrap());
    let [level, gain] = values.collect::<Vec<_>>()[..] else { panic!("{report:#}") };
    assert!((2.7..2.70002).contains(&(level * level * 2.0 * gain)), "{level} {gain}");
    // Only the first shard searches.
    sweep(&late, "--shard 2/2").exits(0);
}

#[test]
fn a_threshold_that_rounding_moves_does_not_break_a_stated_tolerance() {
    let original = "in.level + select(0.0, 0.5, pow(in.level, 3.0) * 3.0 > 0.7)";
    let port = original.replace("pow(in.level, 3.0)", "exp(3.0 * log(in.level)) * sign(gain.x)");
    let stated = [["version = 1", "version = 1\ntolerance = 0.001"]];
    Folder::painted([original, &port], "{ min = 0.1, max = 0.7 }", &stated)
        .sweep("--trials 8")
        .exits(0);
}

#[test]
fn a_port_that_cannot_be_searched_is_said_to_be() {
    let quads = Folder::quads(
        r#"vary."quads.LEVEL" = [0.25]
        [ports.culled]
        rasterizer.depth_clip = false"#,
    );
    quads.sweep("--port culled").exits(0).says("not searched for thresholds");
}
