//! `dxparity check ORIGINAL PORT`.

use crate::support::{Ran, dxparity, fixture};
use dxparity::translator::Dxbc;
use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const PIXEL: &str = "ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_input_ps linear v1.xy
dcl_output o0.xyzw
mov o0.yzw, l(0, 0, 0, 1.0)";

const COMPUTE: &str = "cs_5_0
dcl_resource_structured t0, 4
dcl_uav_structured u0, 4
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadID.x
dcl_tgsm_structured g0, 4, 4
dcl_thread_group 4, 1, 1
ld_structured r0.x, vThreadID.x, l(0), t0.xxxx";

/// Shaders in a folder of their own.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// Instructions are parted by `; `.
    fn assembly(&self, name: &str, head: &str, code: &str) -> PathBuf {
        self.write(name, format!("{head}\n{}\nret\n", code.replace("; ", "\n")))
    }

    /// A GLSL port of [`PIXEL`] whose red is an expression.
    fn glsl(&self, red: &str) -> PathBuf {
        let head = "#version 450\nlayout(binding = 0) uniform Constants { vec4 a; uvec4 n; };\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;";
        self.write("port.frag", format!("{head}\nvoid main() {{ color = vec4({red}, 0, 0, 1); }}"))
    }
}

fn check(original: &Path, port: &Path, options: &[&str]) -> Ran {
    dxparity(
        [OsStr::new("check"), original.as_ref(), port.as_ref()]
            .into_iter()
            .chain(options.iter().map(OsStr::new)),
    )
}

fn check_assembly(head: &str, original: &str, port: &str, options: &[&str]) -> Ran {
    let files = Files::new();
    check(
        &files.assembly("original.asm", head, original),
        &files.assembly("port.asm", head, port),
        options,
    )
}

fn check_glsl(original: &str, red: &str, options: &[&str]) -> Ran {
    let files = Files::new();
    check(&files.assembly("original.asm", PIXEL, original), &files.glsl(red), options)
}

/// One of the realistic ports, with some text changed.
fn check_slip(port: &str, right: &str, wrong: &str) -> Ran {
    let (pairs, files) = (Path::new("tests/pairs"), Files::new());
    let text = fs::read_to_string(pairs.join("ports").join(port)).unwrap().replace(right, wrong);
    check(&pairs.join("originals").join(port).with_extension("dxbc"), &files.write(port, text), &[])
}

#[test]
fn a_legal_rewrite_is_equal_and_a_constant_off_by_128_ulp_is_not() {
    let original = "add r0.x, v1.x, cb0[0].x; mul r0.x, r0.x, cb0[0].y; mul o0.x, r0.x, l(0.3)";
    check_glsl(original, "uv.x * a.y * 0.3 + 0.3 * a.x * a.y", &[]).exits(0).says("measured");
    check_glsl(original, "(uv.x + a.x) * a.y * 0.3000038", &[]).exits(1);
}

#[test]
fn roundings_that_mirror_each_other_are_not_blamed() {
    let mirrored = "add r0.x, cb0[0].x, v1.x; add r0.y, -cb0[0].x, v1.x; add o0.x, r0.x, r0.y";
    check_assembly(PIXEL, "add o0.x, v1.x, v1.x", mirrored, &[]).exits(0);
}

#[test]
fn a_computed_threshold_is_hit_exactly() {
    let original = "mad r0.x, v1.x, l(4.0), cb0[0].x; lt r0.x, r0.x, l(77.25); movc o0.x, r0.x, v1.y, cb0[0].y";
    check_glsl(original, "uv.x * 4.0 + a.x < 77.25 ? uv.y : a.y", &[]).exits(0);
    check_glsl(original, "uv.x * 4.0 + a.x <= 77.25 ? uv.y : a.y", &[]).exits(1);
    check_glsl(original, "uv.x * 4.0 + a.x < 77.249 ? uv.y : a.y", &[]).exits(1);
}

#[test]
fn a_rare_branch_that_only_the_port_has_is_found() {
    let red =
        "n.y * 3u == 3003u && ((n.z >> 8) & 0xFFu) == 0x5Au && a.w * 2.0 > 9000.0 ? 0.0 : uv.x";
    check_glsl("mov o0.x, v1.x", red, &[]).exits(1).says("cb0[1].y (n) = 1001");
}

#[test]
fn a_tie_inside_a_longer_condition_is_found() {
    let code = |test: &str| {
        format!(
            "{test}; lt r0.y, l(40.0), cb0[0].z; ieq r0.z, cb0[1].x, l(80); and r0.x, r0.x, r0.y; and r0.x, r0.x, r0.z; movc o0.x, r0.x, l(7.0), v1.x"
        )
    };
    let original = code("lt r0.x, cb0[0].x, cb0[0].y");
    check_glsl(&original, "a.x <= a.y && a.z > 40.0 && n.x == 80u ? 7.0 : uv.x", &[]).exits(1);
    check_glsl(&original, "a.x < a.y && a.z > 40.0 && (n.x & 0xFFu) == 80u ? 7.0 : uv.x", &[])
        .exits(1);
    check_glsl(&original, "a.x < a.y && a.z > 40.0 && n.x == 80u ? 7.0 : uv.x", &[]).exits(0);
}

#[test]
fn an_epsilon_that_shows_only_when_several_inputs_are_tiny_is_found() {
    check_slip("blinn-phong.frag", "range, 0.01)", "range, 0.01001)").exits(1);
}

#[test]
fn an_epsilon_that_shows_only_where_two_points_meet_is_found() {
    check_slip("deferred-lights.wgsl", "to_light), 1e-4)", "to_light), 1.001e-4)").exits(1);
}

#[test]
fn a_tie_that_an_exact_dot_product_leads_to_is_found() {
    check_slip("impostor.frag", "squared > 1.0", "squared >= 1.0").exits(1);
}

#[test]
fn odd_sizes_and_large_ids_are_tried() {
    let head = "dcl_resource_texture2d (float,float,float,float) t0; resinfo r0.x, l(0), t0.xyzw";
    let halved = format!("{head}; mul o0.x, r0.x, l(0.5)");
    check_assembly(
        PIXEL,
        &format!("{head}; mul r0.x, r0.x, l(0.5); round_ni o0.x, r0.x"),
        &halved,
        &[],
    )
    .exits(1)
    .says("odd sizes");
    let store = "store_structured u0.x, vThreadID.x, l(0), r0.x";
    check_assembly(
        COMPUTE,
        &format!("uge r0.y, vThreadID.x, l(1280); retc_nz r0.y; {store}"),
        store,
        &[],
    )
    .exits(1);
}

#[test]
fn an_id_that_the_port_cuts_short_is_found() {
    let store = "store_structured u0.x, vThreadID.x, l(0), r0.x";
    let files = Files::new();
    let original =
        files.assembly("original.asm", COMPUTE, &format!("mov r0.x, vThreadID.x; {store}"));
    let port = "@group(0) @binding(0) var<storage, read_write> ids: array<u32>;
        @compute @workgroup_size(4)
        fn main(@builtin(global_invocation_id) id: vec3u) { ids[id.x] = id.x & 0xFFF; }";
    check(&original, &files.write("port.wgsl", port), &[]).exits(1);
}

#[test]
fn what_goes_wrong_only_in_a_long_dispatch_counts() {
    let store = "store_structured u0.x, vThreadID.x, l(0), r0.x";
    let late =
        |code: &str| format!("uge r0.y, vThreadID.x, l(200); if_nz r0.y; {code}; endif; {store}");
    let stuck = late("loop; breakc_nz l(0); endloop");
    check_assembly(COMPUTE, store, &stuck, &[]).exits(3).says("cut off in the port");
    let racy = late(
        "store_structured g0.x, l(0), l(0), r0.x; ld_structured r0.y, l(0), l(0), g0.xxxx; imul null, r0.y, r0.y, l(0); iadd r0.x, r0.x, r0.y",
    );
    check_assembly(COMPUTE, store, &racy, &[]).exits(3).says("leaves its results undefined");

    let doubled = late("ishl r0.x, r0.x, l(3)");
    let ran = check_assembly(COMPUTE, &doubled, &doubled, &["--mutants"]).exits(0);
    assert!(!ran.stdout.contains("ishl"), "{ran:?}");
}

#[test]
fn a_difference_shrinks_and_its_saved_case_replays_it() {
    let files = Files::new();
    let original = files.assembly("original.asm", PIXEL, "mad o0.x, v1.x, cb0[0].y, cb0[0].z");
    let out = files.0.path().join("out");
    let ran = check(
        &original,
        &files.glsl("uv.x * a.y + a.w"),
        &["--json", "--out", out.to_str().unwrap()],
    )
    .exits(1);
    let generated = &ran.json()["cases"][0]["ports"][0]["runs"][0]["generated"];
    assert_eq!(generated["counterexample"].as_array().unwrap().len(), 1, "{generated}");

    let replay = generated["replay"].as_str().unwrap();
    dxparity(["check", replay]).exits(1);
    files.glsl("uv.x * a.y + a.z");
    dxparity(["check", replay]).exits(0);
}

#[test]
fn special_inputs_decide_only_under_strict() {
    let [original, port] = [
        "lt r0.x, cb0[0].x, l(0.5); movc o0.x, r0.x, l(1.0), l(2.0)",
        "ge r0.x, cb0[0].x, l(0.5); movc o0.x, r0.x, l(2.0), l(1.0)",
    ];
    check_assembly(PIXEL, original, port, &[]).exits(0).says("--strict");
    check_assembly(PIXEL, original, port, &["--strict"]).exits(1).says("NaN");
}

#[test]
fn an_overflow_is_excused_and_a_division_by_zero_is_not() {
    let squared = "mul r0.x, cb0[0].x, l(1e30); mul o0.x, r0.x, l(1e-30)";
    check_assembly(PIXEL, squared, "mov o0.x, cb0[0].x", &[]).exits(0);
    check_assembly(PIXEL, "div o0.x, cb0[0].x, cb0[0].x", "mov o0.x, l(1.0)", &[])
        .exits(1)
        .says("NaN");
}

#[test]
fn a_pinned_input_keeps_its_value() {
    let [original, port] = ["mul o0.x, v1.x, cb0[0].x", "add o0.x, v1.x, v1.x"];
    check_assembly(PIXEL, original, port, &[]).exits(1);
    check_assembly(PIXEL, original, port, &["--set", "cb0[0].x=2"]).exits(0);
    check_assembly(PIXEL, original, port, &["--set", "cb7[0]=2"]).exits(2).says("cb7");
}

#[test]
fn dead_code_idle_inputs_and_missed_mutants_are_reported() {
    let code = "mul r0.x, v1.x, v1.x; lt r0.y, r0.x, l(-1.0); if_nz r0.y; mul r0.x, cb0[0].z, l(3.0); endif; mov o0.x, r0.x";
    let ran = check_assembly(PIXEL, code, code, &["--mutants"]).exits(0);
    ran.says("never ran: 4").says("never mattered: TEXCOORD1.y, cb0[0].z").says("cb0[0].z, l(3.0");
}

#[test]
fn loops_are_bounded() {
    let counted = "mov r0.xy, l(0, 0, 0, 0); loop; uge r0.z, r0.y, cb0[1].x; breakc_nz r0.z; add r0.x, r0.x, v1.x; iadd r0.y, r0.y, l(1); endloop; mov o0.x, r0.x";
    check_assembly(PIXEL, counted, counted, &[]).exits(0);
    let endless = "mov o0.x, v1.x; loop; breakc_nz l(0); endloop";
    check_assembly(PIXEL, "mov o0.x, v1.x", endless, &[]).exits(3).says("cut off in the port");
    check_assembly(PIXEL, endless, endless, &[]).exits(3).says("did not end");
}

#[test]
fn drawing_nothing_is_inconclusive() {
    let code = "mov o0.x, v1.x; discard_nz l(1)";
    check_assembly(PIXEL, code, code, &[]).exits(3).says("nothing was shown");
}

#[test]
fn a_port_without_its_barrier_is_not_equal() {
    let code = "store_structured g0.x, vThreadIDInGroupFlattened, l(0), r0.x; sync_g_t; xor r0.y, vThreadIDInGroupFlattened, l(1); ld_structured r0.x, r0.y, l(0), g0.xxxx; store_structured u0.x, vThreadID.x, l(0), r0.x";
    check_assembly(COMPUTE, code, code, &[]).exits(0);
    let racy = code.replace("sync_g_t; ", "");
    check_assembly(COMPUTE, code, &racy, &[]).exits(3).says("leaves its results undefined");
    check_assembly(COMPUTE, &racy, &racy, &[]).exits(3).says("never defined");
}

#[test]
fn a_race_that_only_other_threads_lose_hides_nothing() {
    let code = |step: &str| {
        format!(
            "ld_structured r0.y, l(0), l(0), u0.xxxx; if_z vThreadIDInGroupFlattened; iadd r0.y, r0.y, l({step}); store_structured u0.x, l(0), l(0), r0.y; store_structured u0.x, l(1), l(0), l(7); endif"
        )
    };
    check_assembly(COMPUTE, &code("1"), &code("1"), &[]).exits(0);
    check_assembly(COMPUTE, &code("1"), &code("2"), &[]).exits(1);
}

#[test]
fn a_write_that_is_never_defined_is_not_vouched_for_by_its_neighbours() {
    let code = "ishl r0.y, vThreadID.x, l(1); store_structured u0.x, r0.y, l(0), r0.x; store_structured g0.x, l(0), l(0), vThreadID.x; ld_structured r0.x, l(0), l(0), g0.xxxx; iadd r0.y, r0.y, l(1); store_structured u0.x, r0.y, l(0), r0.x";
    check_assembly(COMPUTE, code, code, &[])
        .exits(3)
        .says("instruction 6")
        .says("race (instruction 4)");
}

#[test]
fn a_nan_that_only_the_port_makes_is_not_put_down_to_rounding() {
    let normalised =
        "dp3 r0.x, cb0[0].xyzx, cb0[0].xyzx; rsq r0.x, r0.x; mul r0.xy, r0.xxxx, cb0[0].xzxx";
    let guarded = format!(
        "{normalised}; mad r0.y, r0.y, l(-8.0), l(8.0); sqrt r0.y, r0.y; max r0.y, r0.y, l(0.001); div o0.x, r0.x, r0.y"
    );
    let pins = ["--set", "cb0[0]=0,0,0.37"];
    check_glsl(&guarded, "normalize(a.xyz).x / sqrt(8.0 - 8.0 * normalize(a.xyz).z)", &pins)
        .exits(1)
        .says("NaN");
}

#[test]
fn a_threshold_that_is_right_to_six_digits_is_found() {
    let original =
        "mul r0.x, v1.x, cb0[0].x; lt r0.x, r0.x, l(0.49803922); movc o0.x, r0.x, v1.y, cb0[0].y";
    check_glsl(original, "uv.x * a.x < 127.0 / 255.0 ? uv.y : a.y", &[]).exits(0);
    check_glsl(original, "uv.x * a.x < 0.498039 ? uv.y : a.y", &[]).exits(1);
}

#[test]
fn a_sum_that_cancels_exactly_on_one_side_is_not_blamed_for_its_nan() {
    let ratio = "div r0.x, r0.x, r0.x; mul o0.x, r0.x, l(0)";
    let absorbed = format!("add r0.x, cb0[0].x, l(0.5); add r0.x, r0.x, l(-0.5); {ratio}");
    check_assembly(PIXEL, &format!("mov r0.x, cb0[0].x; {ratio}"), &absorbed, &[]).exits(0);
}

#[test]
fn a_cube_that_is_read_in_a_nan_direction_is_left_out() {
    let code = |sign: &str| {
        format!(
            "dcl_resource_texturecube (float,float,float,float) t0; dcl_sampler s0, mode_default; sqrt r0.xyz, cb0[0].xyzx; {sign}; sample_l o0.x, r0.xyzx, t0.xxxx, s0, l(0)"
        )
    };
    check_assembly(PIXEL, &code("nop"), &code("mov r0.xyz, |r0.xyzx|"), &[]).exits(0).says("cube");
}

#[test]
fn another_sampler_is_not_equal_where_only_one_texel_value_matters() {
    let code = |sampler: &str| {
        format!(
            "dcl_resource_texture2d (float,float,float,float) t0; dcl_sampler {sampler}, mode_default; sample r0.x, v1.xyxx, t0.xxxx, {sampler}; eq r0.x, r0.x, l(0.3); and o0.x, r0.x, l(1.0)"
        )
    };
    assert_ne!(check_assembly(PIXEL, &code("s0"), &code("s1"), &[]).code, 0);
}

#[test]
fn branches_on_many_constant_buffers_do_not_crash_the_driver() {
    let each = |slot| {
        format!(
            "dcl_constantbuffer cb{slot}[9], immediateIndexed; ige r0.y, cb{slot}[1].x, cb{slot}[8].y; if_nz r0.y; sincos r0.x, null, r0.x; mad r0.x, r0.x, cb{slot}[0].x, v1.y; endif"
        )
    };
    let code =
        format!("mov r0.x, v1.x; {}; mov o0.x, r0.x", Vec::from_iter((1..9).map(each)).join("; "));
    check_assembly(PIXEL, &code, &code, &[]).exits(0);
}

#[test]
fn a_list_in_the_order_of_atomics_hides_only_itself() {
    let code = |step: &str| {
        format!(
            "store_structured g0.x, vThreadIDInGroupFlattened, l(0), l(0); sync_g_t; imm_atomic_iadd r0.y, g0, l(0, 0, 0, 0), l({step}); sync_g_t; and r0.z, vThreadID.x, l(-4); ishl r0.z, r0.z, l(2); iadd r0.y, r0.y, r0.z; store_structured u0.x, r0.y, l(0), vThreadID.x; ld_structured r0.x, l(0), l(0), g0.xxxx; iadd r0.z, r0.z, l(12); store_structured u0.x, r0.z, l(0), r0.x"
        )
    };
    check_assembly(COMPUTE, &code("1"), &code("1"), &[]).exits(0).says("order of atomics");
    check_assembly(COMPUTE, &code("1"), &code("2"), &[]).exits(1);
}

#[test]
fn each_face_of_a_written_cube_is_tried() {
    let head = "cs_5_0\ndcl_uav_typed_texture2darray (float,float,float,float) u0\ndcl_input vThreadID.xyz\ndcl_thread_group 8, 8, 1";
    let code = |last: &str| {
        format!(
            "ieq r0.x, vThreadID.z, l(5); movc r0.x, r0.x, l({last}), l(0.5); store_uav_typed u0.xyzw, vThreadID.xyzz, r0.xxxx"
        )
    };
    check_assembly(head, &code("1.0"), &code("-1.0"), &[]).exits(1);
}

#[test]
fn a_ray_that_hits_only_in_its_last_step_is_found() {
    let march = |steps: &str| {
        format!(
            "mov r0.x, v1.x; mov r0.yw, l(0, 0, 0, 0); loop; uge r0.z, r0.y, l({steps}); breakc_nz r0.z; mad r0.x, r0.x, l(1.01), cb0[0].x; lt r0.w, cb0[0].y, r0.x; breakc_nz r0.w; iadd r0.y, r0.y, l(1); endloop; and o0.x, r0.w, r0.x"
        )
    };
    check_assembly(PIXEL, &march("64"), &march("63"), &[]).exits(1);
}

#[test]
fn an_index_that_wraps_a_ports_address_is_left_out() {
    let files = Files::new();
    let head = "cs_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_resource_structured t0, 4\ndcl_uav_structured u0, 4\ndcl_thread_group 1, 1, 1";
    let code = "ishl r0.x, cb0[0].x, l(30); ld_structured r0.x, r0.x, l(0), t0.xxxx; store_structured u0.x, l(0), l(0), r0.x";
    let port = "@group(0) @binding(0) var<uniform> cb0: u32;
        @group(0) @binding(1) var<storage> t0: array<u32>;
        @group(0) @binding(2) var<storage, read_write> u0: array<u32>;
        @compute @workgroup_size(1) fn main() { u0[0] = t0[cb0 << 30]; }";
    check(&files.assembly("original.asm", head, code), &files.write("port.wgsl", port), &[])
        .exits(0)
        .says("wraps around");
}

#[test]
fn appended_records_may_come_in_any_order() {
    let append = |value: &str| {
        format!("{value}; imm_atomic_alloc r0.y, u0; store_structured u0.x, r0.y, l(0), r0.x")
    };
    let reversed = "xor r0.x, vThreadID.x, l(3); ld_structured r0.x, r0.x, l(0), t0.xxxx";
    check_assembly(COMPUTE, &append("nop"), &append(reversed), &[]).exits(0);
    check_assembly(COMPUTE, &append("nop"), &append("iadd r0.x, r0.x, l(1)"), &[]).exits(1);
}

#[test]
fn vertex_ids_do_not_count_from_the_base_vertex() {
    let files = Files::new();
    let head = "vs_5_0\ndcl_input_sgv v0.x, vertex_id\ndcl_output_siv o0.xyzw, position";
    let original = files.assembly("original.asm", head, "utof o0.xyzw, v0.xxxx");
    let port = |id: &str| {
        files.write(
            "port.vert",
            format!("#version 460\nvoid main() {{ gl_Position = vec4({id}); }}"),
        )
    };
    check(&original, &port("gl_VertexIndex - gl_BaseVertex"), &[]).exits(0);
    check(&original, &port("gl_VertexIndex"), &[]).exits(1).says("--set base_vertex=0");
    check(&original, &port("gl_VertexIndex"), &["--set", "base_vertex=0"]).exits(0);
}

#[test]
fn two_stages_are_checked_together_and_others_need_a_case() {
    let files = Files::new();
    let head = "vs_5_0\ndcl_input v0.xyzw\ndcl_output_siv o0.xyzw, position\ndcl_output o1.xy";
    let vertex = files.assembly("vs.asm", head, "mov o0.xyzw, v0.xyzw; mov o1.xy, v0.xyxx");
    let pixel = files.assembly("ps.asm", PIXEL, "mov o0.x, v1.y");
    let port = "struct V { @builtin(position) p: vec4f, @location(0) uv: vec2f }
        @vertex fn vs(@location(0) p: vec4f) -> V { return V(p, p.xy); }
        @fragment fn fs(v: V) -> @location(0) vec4f { return vec4(v.uv.y, 0, 0, 1); }";
    let both =
        |port: &str| check(&vertex, &pixel, &[files.write("port.wgsl", port).to_str().unwrap()]);
    both(port).exits(0);
    both(&port.replace("p.xy", "p.yx")).exits(1).says("vertex");
    both(&port.replace("uv.y", "uv.x")).exits(1).says("pixel");

    let head = "gs_5_0\ndcl_inputprimitive point\ndcl_outputtopology pointlist\ndcl_maxout 1";
    check_assembly(head, "nop", "nop", &[]).exits(2).says("needs a case file");
}

/// `cargo bench --bench verdicts` checks all of them.
#[test]
fn realistic_rewrites_are_equal() {
    let mut ports: Vec<_> =
        fs::read_dir("tests/pairs/ports").unwrap().map(|it| it.unwrap().path()).collect();
    ports.sort();
    assert!(ports.len() >= 100);
    let once_blamed =
        ["fxaa.frag", "lens.wgsl"].map(|name| Path::new("tests/pairs/ports").join(name));
    for port in ports.iter().step_by(17).chain(&once_blamed) {
        let stem = port.file_prefix().unwrap();
        check(&Path::new("tests/pairs/originals").join(stem).with_extension("dxbc"), port, &[])
            .exits(0);
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn each_trap_is_told_from_its_right_port_with_or_without_reflection() {
    let files = Files::new();
    let traps = fs::read_dir(fixture("traps")).unwrap().map(|it| it.unwrap().path());
    let traps: Vec<_> = traps.filter(|it| it.is_dir()).collect();
    assert!(traps.len() >= 13);
    for trap in traps {
        let original = trap.join("original.dxbc");
        let Dxbc { program, signatures, .. } = Dxbc::parse(&fs::read(&original).unwrap()).unwrap();
        let stripped = files.write("stripped.dxbc", Dxbc::new(program, signatures).to_bytes());
        for (name, code) in [("right", 0), ("wrong", 1)] {
            let mut ports =
                ["dxbc", "frag", "wgsl"].into_iter().map(|it| trap.join(name).with_extension(it));
            let port = ports.find(|it| it.exists()).unwrap();
            check(&original, &port, &[]).exits(code);
            check(&stripped, &port, &[]).exits(code);
        }
    }
}

#[test]
fn the_interpreter_agrees_with_lifted_code_on_generated_inputs() {
    use dxparity::{
        runtime,
        shaders::{Shader, Source},
        verify::{engine::Engine, pair},
    };
    let engine = Engine::new(
        runtime::Device::open(&runtime::Options { validate: true, ..Default::default() }).unwrap(),
    );
    for name in ["ggx", "billboard", "particles"] {
        let shader =
            Shader::load(&Source::new(format!("tests/pairs/originals/{name}.dxbc"))).unwrap();
        let agreement = pair::cross_check(&engine, &shader.into(), 12, 0).unwrap();
        assert!(agreement.samples > 20 && agreement.apart == 0, "{name}: {agreement:?}");
    }
}
