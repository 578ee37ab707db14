//! What rounding and unusual inputs excuse, and what they do not.

use super::*;

#[test]
fn a_legal_rewrite_is_equal_and_a_constant_off_by_128_ulp_is_not() {
    let original = "add r0.x, v1.x, cb0[0].x; mul r0.x, r0.x, cb0[0].y; mul o0.x, r0.x, l(0.3)";
    check_glsl(original, "uv.x * a.y * 0.3 + 0.3 * a.x * a.y", &[]).exits(0).says("measured");
    check_glsl(original, "(uv.x + a.x) * a.y * 0.3000038", &[]).exits(1);
}

#[test]
fn roundings_that_mirror_each_other_are_not_blamed() {
    let mirrored = "add r0.x, cb0[0].x, v1.x; add r0.y, -cb0[0].x, v1.x; add o0.x, r0.x, r0.y";
    check_assembly(PIXEL, "add o0.x, v1.x, v1.x", &unproved(PIXEL, mirrored), &[]).exits(0);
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
    check_assembly(PIXEL, squared, &unproved(PIXEL, "mov o0.x, cb0[0].x"), &[]).exits(0);
    check_assembly(PIXEL, "div o0.x, cb0[0].x, cb0[0].x", "mov o0.x, l(1.0)", &[])
        .exits(1)
        .says("NaN");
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
    check_assembly(PIXEL, &code("nop"), &unproved(PIXEL, &code("mov r0.xyz, |r0.xyzx|")), &[])
        .exits(0)
        .says("cube");
}

#[test]
fn a_half_may_be_any_nan_but_no_number() {
    let packed = |x: &str| format!("sqrt r0.x, {x}; f32tof16 r0.x, r0.x");
    let original = format!("{}; mov o0.x, r0.x", packed("cb0[0].x"));
    let other_nan = "ult r0.y, l(0x7c00), r0.x; and r0.y, r0.y, l(0x81ff); xor o0.x, r0.x, r0.y";
    let port = format!("{}; and r0.x, r0.x, l(0x7fff); {other_nan}", packed("cb0[0].x"));
    check_assembly(PIXEL, &original, &port, &["--vary", "cb0[0].x=-4,4", "--accept", "untested"])
        .exits(0);
    let unpacked = |x| format!("{}; f16tof32 o0.x, r0.x", packed(x));
    check_assembly(PIXEL, &unpacked("cb0[0].x"), &unpacked("|cb0[0].x|"), &[]).exits(1);
}
