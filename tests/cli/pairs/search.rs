//! Faults that random inputs would miss.

use super::*;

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
fn a_threshold_that_is_right_to_six_digits_is_found() {
    let original =
        "mul r0.x, v1.x, cb0[0].x; lt r0.x, r0.x, l(0.49803922); movc o0.x, r0.x, v1.y, cb0[0].y";
    check_glsl(original, "uv.x * a.x < 127.0 / 255.0 ? uv.y : a.y", &[]).exits(0);
    check_glsl(original, "uv.x * a.x < 0.498039 ? uv.y : a.y", &[]).exits(1);
}

#[test]
fn another_sampler_is_not_equal_where_only_one_texel_value_matters() {
    let code = |sampler: &str| {
        format!(
            "dcl_resource_texture2d (float,float,float,float) t0; dcl_sampler {sampler}, mode_default; sample r0.x, v1.xyxx, t0.xxxx, {sampler}; eq r0.x, r0.x, l(0.3); and o0.x, r0.x, l(1.0)"
        )
    };
    check_assembly(PIXEL, &code("s0"), &code("s1"), &[]).exits(1);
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
fn a_table_with_one_wrong_entry_is_not_equal() {
    let entries = |last: &str| {
        ["0.11", "0.22", "0.33", "0.44", "0.55", "0.66", "0.77", last].map(String::from)
    };
    let rows = entries("0.88").map(|it| format!("{{ {it}, 0, 0, 0 }}")).join(", ");
    let original = format!(
        "dcl_immediateConstantBuffer {{ {rows} }}; and r0.x, cb0[1].x, l(7); lt r0.x, v1.x, icb[r0.x + 0].x; and o0.x, r0.x, l(1.0)"
    );
    let port = |last| {
        check_glsl(
            &original,
            &format!("uv.x < float[]({})[n.x & 7u]", entries(last).join(", ")),
            &[],
        )
    };
    port("0.88").exits(0);
    port("0.8801").exits(1);
}

#[test]
fn an_access_that_lies_outside_the_usual_resources_is_brought_inside() {
    let element = |at: u32| {
        format!("dcl_resource_structured t0, 4; ld_structured o0.x, l({at}), l(0), t0.xxxx")
    };
    check_assembly(PIXEL, &element(4000), &element(4001), &[]).exits(1).says("t0.elements");
    let level = |at: &str| {
        format!(
            "dcl_resource_texture2d (float,float,float,float) t0; dcl_sampler s0, mode_default; sample_l o0.x, v1.xyxx, t0.xxxx, s0, l({at})"
        )
    };
    check_assembly(PIXEL, &level("6.0"), &level("5.0"), &[]).exits(1);
}

#[test]
fn a_result_that_only_the_ports_language_leaves_undefined_is_not_equal() {
    let original = "ishl r0.x, l(1), cb0[1].x; utof o0.x, r0.x";
    check_glsl(original, "float(1u << (n.x & 31u))", &[]).exits(0);
    let unmasked = |options| check_glsl(original, "float(1u << n.x)", options);
    unmasked(&[]).exits(3).says("undefined").says("port.frag:5");
    unmasked(&["--accept", "undefined"]).exits(0);
}

#[test]
fn a_place_that_no_input_reaches_is_named() {
    let mix = "imul r0.y, r0.x, r0.x, r0.x; xor r0.x, r0.x, r0.y";
    let code = |factor: &str| {
        format!(
            "iadd r0.x, cb0[1].x, l(0x85ebca6b); {mix}; {mix}; {mix}; ieq r0.x, r0.x, l(0x12345678); mul r0.y, v1.x, l({factor}); movc o0.x, r0.x, r0.y, v1.y"
        )
    };
    let check = |options| check_assembly(PIXEL, &code("2.5"), &code("3.5"), options);
    check(&[]).exits(3).says("no trial showed").says("port.asm:14");
    check(&["--accept", "untested"]).exits(0);
}

#[test]
fn a_cosine_that_rounds_past_one_is_found() {
    let original = "dp3 r0.x, cb0[0].xyzx, cb0[0].xyzx; rsq r0.x, r0.x; mul r0.xyz, r0.xxxx, cb0[0].xyzx; \
        dp2 r1.x, v1.xyxx, v1.xyxx; rsq r1.x, r1.x; mul r1.xy, r1.xxxx, v1.xyxx; dp2 r0.x, r0.xyxx, r1.xyxx; \
        min r0.x, |r0.x|, l(1.0); add r0.x, -r0.x, l(1.0); sqrt o0.x, r0.x";
    let cosine = "abs(dot(normalize(a.xyz).xy, normalize(uv)))";
    check_glsl(original, &format!("sqrt(1.0 - min({cosine}, 1.0))"), &[]).exits(0);
    check_glsl(original, &format!("sqrt(1.0 - {cosine})"), &[]).exits(1).says("NaN");
}

#[test]
fn a_slip_before_a_noise_function_is_never_equal() {
    let noise = |shift: &str| {
        format!(
            "ushr r0.x, cb0[1].x, l({shift}); utof r0.x, r0.x; mad r0.x, r0.x, l(0.731), v1.x; mul r0.x, r0.x, l(12.9898); \
            sincos r0.x, null, r0.x; mul r0.x, r0.x, l(43758.547); frc r0.x, r0.x; mad r0.x, r0.x, l(7777.7), v1.y; \
            sincos r0.x, null, r0.x; mul r0.x, r0.x, l(43758.547); add r0.x, r0.x, l(0.37); frc o0.x, r0.x"
        )
    };
    check_assembly(PIXEL, &noise("16"), &noise("17"), &[])
        .exits(3)
        .says("no trial showed that `cb0[1].x >> 17u` at port.asm:6");
}

#[test]
fn a_small_bias_shows_though_only_a_comparing_sample_reads_it() {
    let code = |bias: &str| {
        format!(
            "dcl_resource_texture2d (float,float,float,float) t0; dcl_sampler s0, mode_comparison; \
             mad r0.x, cb0[0].x, cb0[0].y, l({bias}); sample_c_lz r0.x, v1.xyxx, t0.xxxx, s0, r0.x; \
             mul o0.x, r0.x, cb0[1].x"
        )
    };
    check_assembly(PIXEL, &code("0.01"), &code("0.01002"), &[]).exits(1);
}
