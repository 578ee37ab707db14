use super::*;

fn pixel(body: &str) -> String {
    format!("ps_5_0\n dcl_input_ps linear v1.xy\n dcl_output o0.xyzw\n {body}\n ret")
}

fn shade(body: &str) -> Rig {
    Rig::new(&[COVER, &pixel(body)])
}

#[test]
fn the_position_has_clip_w_and_the_front_face_is_a_mask() {
    let rig = shade(
        "dcl_input_ps_siv linear noperspective v0.xyzw, position
        dcl_input_ps_sgv constant v2.x, is_front_face
        and o0.xyzw, v0.xyzw, v2.xxxx",
    );
    assert_near(&rig.pixels()[6], &[2.5, 1.5, 0.5, 2.0]);
}

#[test]
fn what_the_vertex_shader_leaves_out_reads_zero() {
    assert_near(&Rig::new(&[COVER, SHOW]).pixels()[1], &[0.375, 0.125, 0.0, 0.0]);
}

#[test]
fn a_snapped_offset_is_four_signed_bits() {
    let rig =
        shade("eval_snapped o0.xy, v1.xyxx, l(0x14, 0xc, 0, 0)\n eval_centroid o0.zw, -v1.xxxy");
    assert_near(&rig.pixels()[5], &[1.75 / 4.0, 1.25 / 4.0, -0.375, -0.375]);
}

#[test]
fn each_sample_has_its_place_but_the_position_stays_central() {
    let body = "dcl_input_ps_siv linear noperspective v0.x, position
        dcl_input_ps_sgv constant v2.x, sampleIndex
        samplepos o0.x, rasterizer.xyzw, v2.x
        eval_sample_index r0.x, v1.x, v2.x
        mad o0.y, r0.x, l(4.0), l(-0.5)
        mov o0.z, v0.x
        sampleinfo o0.w, rasterizer.x";
    let flat = TextureDesc::flat(Format::R32G32B32A32Float, SIDE, SIDE);
    let desc = TextureDesc { shape: Shape::D2Multisampled, samples: 4, ..flat };
    let samples = Rig::with_target(&[COVER, &pixel(body)], desc).pixels();
    let expected = [-2.0, 6.0, -6.0, 2.0].map(|x| [x / 16.0, x / 16.0, 0.5, 4.0]);
    assert_near(samples[..4].as_flattened(), expected.as_flattened());
}

#[test]
fn depth_is_clamped_to_the_viewport_and_nan_gives_its_near_end() {
    let mut rig = shade(
        "dcl_immediateConstantBuffer { { 0x7fc00000, 0, 0, 0 }, { -3.0, 0, 0, 0 }, { 0.5, 0, 0, 0 }, { 9.0, 0, 0, 0 } }
        dcl_output oDepth
        mul r0.x, v1.x, l(4.0)
        ftou r0.x, r0.x
        mov oDepth, icb[r0.x + 0].x",
    );
    let desc = TextureDesc::flat(Format::D32Float, SIDE, SIDE);
    let depth = rig.scene.add("depth", Contents::Cleared(desc, Clear::DepthStencil(1.0, 0)));
    rig.draw.depth = Some((TextureView::whole(depth, &desc), DepthStencil::default()));
    rig.draw.viewport.depth = [0.25, 0.75];
    assert_eq!(rig.read::<f32>(depth)[..4], [0.25, 0.25, 0.5, 0.75]);
}

/// Samples a texture as large as the target, each of whose three mips holds its number.
fn mipped(body: &str) -> Rig {
    let mut rig = shade(&format!(
        "dcl_sampler s0, mode_default\n dcl_resource_texture2d (float,float,float,float) t0\n {body}"
    ));
    let desc = TextureDesc { mips: 3, ..TextureDesc::flat(Format::R32Float, SIDE, SIDE) };
    rig.texture("t0", desc, &[&[0f32; 16][..], &[1.0; 4], &[2.0]].concat());
    rig.bind("s0", Binding::Sampler(Sampler { mip: Filter::Point, ..Sampler::default() }));
    rig
}

#[test]
fn a_clamp_raises_the_level_of_detail_and_never_lowers_it() {
    let rig = mipped(
        "sample_cl_s o0.x, r1.x, v1.xyxx, t0.xxxx, s0, l(2.0)
        sample_b_cl_s o0.y, null, v1.xyxx, t0.xxxx, s0, l(2.0), l(1.0)
        sample_d_cl_s r0.x, null, v1.xyxx, t0.xxxx, s0, l(1.0, 0, 0, 0), l(0, 1.0, 0, 0), l(1.0)
        sample_d_cl_s o0.w, null, v1.xyxx, t0.xxxx, s0, l(0.25, 0, 0, 0), l(0, 0.25, 0, 0), l(1.0)
        check_access_fully_mapped r1.x, r1.x
        and o0.z, r0.x, r1.x",
    );
    assert_near(&rig.pixels()[5], &[2.0, 2.0, 2.0, 1.0]);
}

#[test]
fn inputs_keep_their_derivatives_where_neighbours_branch_away() {
    let rig = mipped(
        "lt r0.x, v1.x, l(0.25)
        retc_z r0.x
        deriv_rtx_fine o0.x, v1.x
        sample_b o0.y, v1.xyxx, t0.xxxx, s0, l(1.0)",
    );
    assert_near(&rig.pixels()[4], &[0.25, 1.0, 0.0, 0.0]);
}

#[test]
fn a_reference_is_rounded_to_the_format_that_it_is_compared_with() {
    let compare = |comparison| {
        let mut rig = shade(
            "dcl_sampler s0, mode_comparison
            dcl_resource_texture2d (float,float,float,float) t0
            mad r0.x, v1.x, l(3.2), l(999.2)
            div r0.x, r0.x, l(65535.0)
            sample_c_lz o0.x, v1.xyxx, t0.xxxx, s0, r0.x",
        );
        rig.texture("t0", TextureDesc::flat(Format::R16Unorm, 1, 1), &[1001u16]);
        rig.bind(
            "s0",
            Binding::Sampler(Sampler { comparison: Some(comparison), ..Sampler::default() }),
        );
        rig.row(0)
    };
    // The references are 999.6, 1000.4, 1001.2 and 1002 steps.
    assert_eq!(compare(Comparison::Less), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(compare(Comparison::LessEqual), [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(compare(Comparison::Greater), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(compare(Comparison::GreaterEqual), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn a_bad_sample_index_does_no_harm() {
    let rig = shade(
        "ftou r0.x, v1.x\n iadd r0.x, r0.x, l(0x7000000)\n eval_sample_index o0.x, v1.x, r0.x",
    );
    assert_near(&rig.row(0), &[0.125, 0.375, 0.625, 0.875]);
}

#[test]
fn inner_coverage_is_zero_without_conservative_rasterisation() {
    assert_eq!(shade("dcl_input vInnerCoverage\n utof o0.x, vInnerCoverage.x").row(0), [0.0; 4]);
}

#[test]
fn denormals_are_flushed_by_a_call_as_they_are_inline() {
    let flush = "ps_5_0
        dcl_constantbuffer cb0[1], immediateIndexed
        dcl_output o0.xyzw
        mul r0.xy, cb0[0].xyxx, cb0[0].zwzz
        max r0.z, cb0[0].x, l(-1.0)
        mov r0.w, cb0[0].x
        mov o0.xyzw, r0.xyzw
        ret";
    let mut rig = Rig::new(&[COVER, flush]);
    rig.buffer("cb0", &[-1e-40_f32, 1e-20, 1e30, -1e-20]);
    for inline_flushes in [false, true] {
        rig.inline_flushes = inline_flushes;
        let words = rig.read::<[u32; 4]>(ResourceId(0))[0];
        assert_eq!(words, [-0.0, -0.0, -0.0, -1e-40].map(f32::to_bits));
    }
}
