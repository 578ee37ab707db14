use super::*;

/// Gives each control point its number.
const POINTS: &str = "vs_5_0
    dcl_input_sgv v0.x, vertex_id
    dcl_output o0.x
    utof o0.x, v0.x
    ret";

/// Takes its factors from `cb0`, where each is an element's x.
fn hull(domain: &str, output: &str, factors: &[&str], rest: &str) -> String {
    let declare =
        |(register, name)| format!("dcl_output_siv o{register}.x, final{name}TessFactor\n");
    format!(
        "hs_5_0
        hs_decls
        dcl_input_control_point_count 3
        dcl_output_control_point_count 3
        dcl_tessellator_domain domain_{domain}
        dcl_tessellator_partitioning partitioning_integer
        dcl_tessellator_output_primitive output_{output}
        dcl_hs_max_tessfactor l(8.0)
        dcl_constantbuffer cb0[6], dynamicIndexed
        hs_fork_phase
        dcl_hs_fork_phase_instance_count {}
        dcl_input vForkInstanceID
        dcl_input vicp[3][0].x
        {}
        mov r0.x, vForkInstanceID.x
        mov o[r0.x + 0].x, cb0[r0.x + 0].x
        ret
        {rest}",
        factors.len(),
        factors.iter().enumerate().map(declare).collect::<String>(),
    )
}

const TRIANGLE: [&str; 4] = ["TriUeq0Edge", "TriVeq0Edge", "TriWeq0Edge", "TriInside"];
const QUAD: [&str; 6] =
    ["QuadUeq0Edge", "QuadVeq0Edge", "QuadUeq1Edge", "QuadVeq1Edge", "QuadUInside", "QuadVInside"];

/// Spreads u to the right and v down, over twice the target.
fn domain(domain: &str, body: &str) -> String {
    format!(
        "ds_5_0
        dcl_input_control_point_count 3
        dcl_tessellator_domain domain_{domain}
        dcl_input vDomain.xy
        dcl_input vicp[3][0].x
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xyzw
        {body}
        mad o0.xyzw, vDomain.xyxx, l(4.0, -4.0, 0.0, 0.0), l(-1.0, 1.0, 0.5, 1.0)
        ret"
    )
}

fn patch(hull: &str, domain: &str, factors: &[f32]) -> Rig {
    let mut rig = Rig::new(&[POINTS, hull, domain, SHOW]);
    rig.draw.topology = Topology::PatchList(3);
    rig.buffer("cb0", &factors.iter().map(|&factor| [factor; 4]).collect::<Vec<_>>());
    rig
}

#[test]
fn phases_hand_on_control_points_and_patch_constants() {
    let later = "hs_control_point_phase
        dcl_input vOutputControlPointID
        dcl_input v[3][0].x
        dcl_output o0.x
        iadd r0.x, -vOutputControlPointID, l(2)
        mul o0.x, v[r0.x + 0][0].x, l(10.0)
        ret
        hs_fork_phase
        dcl_input vocp[3][0].x
        dcl_input vicp[3][0].x
        dcl_output o0.y
        add o0.y, vocp[1][0].x, vicp[2][0].x
        ret
        hs_join_phase
        dcl_input vpc0.xy
        dcl_output o4.x
        mul o4.x, vpc0.x, vpc0.y
        ret";
    let body = "dcl_input vpc0.x
        dcl_input vpc0.y
        dcl_input vpc4.x
        mov o1.x, vicp[0][0].x
        mov o1.yz, vpc0.xxyx
        mov o1.w, vpc4.x";
    let rig = patch(&hull("tri", "triangle_cw", &TRIANGLE, later), &domain("tri", body), &[3.0; 4]);
    assert_near(&rig.pixels()[5], &[20.0, 3.0, 12.0, 36.0]);
}

#[test]
fn winding_is_that_of_the_domain_and_a_bad_edge_culls() {
    for (shape, names) in [("tri", &TRIANGLE[..]), ("quad", &QUAD)] {
        let drawn = |output, first: f32| {
            let factors = [first, 2.0, 2.0, 2.0, 2.0, 2.0];
            let body = "mov o1.xyzw, vicp[2][0].xxxx";
            patch(&hull(shape, output, names, ""), &domain(shape, body), &factors).pixels()[5][0]
        };
        assert_near(&[drawn("triangle_cw", 2.0), drawn("triangle_ccw", 2.0)], &[2.0, -1.0]);
        assert_near(&[drawn("triangle_cw", 0.0), drawn("triangle_cw", f32::NAN)], &[-1.0, -1.0]);
    }
}

#[test]
fn each_factor_divides_its_own_direction_up_to_the_declared_most() {
    // Marks each multiple of 1/24 that u and v take.
    let mark = "dcl_uav_raw u0
        mad r0.xy, vDomain.xyxx, l(24.0, 24.0, 0.0, 0.0), l(0.5, 0.5, 0.0, 0.0)
        ftou r0.xy, r0.xyxx
        ishl r0.xy, l(1, 1, 0, 0), r0.xyxx
        atomic_or u0, l(0), r0.x
        atomic_or u0, l(4), r0.y";
    let places = |shape, output, names, factors: &[f32]| {
        let mut rig = patch(&hull(shape, output, names, ""), &domain(shape, mark), factors);
        let marks = rig.buffer("u0", &[0u32; 2]);
        rig.read::<u32>(marks).into_iter().map(u32::count_ones).collect::<Vec<_>>()
    };
    assert_eq!(places("isoline", "line", &["LineDensity", "LineDetail"][..], &[3.0, 50.0]), [9, 3]);
    assert_eq!(places("quad", "point", &QUAD, &[6.0, 1.0, 1.0, 4.0, 2.0, 2.0]), [5, 7]);
}
