use super::*;

/// Each instance emits the triangle, to the layer in `cb0`; `after` follows.
fn geometry(after: &str) -> String {
    format!(
        "gs_5_0
        dcl_constantbuffer cb0[2], dynamicIndexed
        dcl_uav_raw u1
        dcl_input_siv v[3][0].xyzw, position
        dcl_input v[3][1].xy
        dcl_input vGSInstanceID
        dcl_gsinstances 2
        dcl_inputprimitive triangle
        dcl_stream m0
        dcl_outputtopology trianglestrip
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xy
        dcl_output_siv o2.x, rendertarget_array_index
        dcl_output_sgv o2.y, primitive_id
        dcl_maxout 3
        mov r0.x, l(0)
        mov r0.y, vGSInstanceID
        loop
          mov o0.xyzw, v[r0.x + 0][0].xyzw
          mov o1.xy, v[r0.x + 0][1].xyxx
          mov o2.x, cb0[r0.y + 0].x
          iadd o2.y, r0.y, l(40)
          emit_stream m0
          iadd r0.x, r0.x, l(1)
          uge r0.z, r0.x, l(3)
          breakc_nz r0.z
        endloop
        {after}
        ret"
    )
}

const SHOW_INDICES: &str = "ps_5_0
    dcl_input_ps linear v1.xy
    dcl_input_ps_siv constant v2.x, rendertarget_array_index
    dcl_input_ps_sgv constant v2.y, primitive_id
    dcl_output o0.xyzw
    mov o0.xy, v1.xyxx
    utof o0.zw, v2.xxxy
    ret";

#[test]
fn a_bad_layer_selects_the_first_and_the_pixel_shader_sees_it_as_written() {
    let flat = TextureDesc::flat(Format::R32G32B32A32Float, SIDE, SIDE);
    let desc = TextureDesc { shape: Shape::D2Array, layers: 3, ..flat };
    let mut rig = Rig::with_target(&[COVER, &geometry(""), SHOW_INDICES], desc);
    rig.buffer("cb0", &[[2u32; 4], [7; 4]]);
    let pixels = rig.pixels();
    assert_near(&pixels[1], &[0.375, 0.125, 7.0, 41.0]);
    assert_near(&pixels[17], &[-1.0; 4]);
    assert_near(&pixels[33], &[0.375, 0.125, 2.0, 40.0]);
}

#[test]
fn the_shader_ends_with_its_last_vertex() {
    let mut rig = Rig::new(&[COVER, &geometry("store_raw u1.x, l(0), l(9)"), SHOW_INDICES]);
    let stored = rig.buffer("u1", &[5u32]);
    assert_eq!(rig.read::<u32>(stored), [5]);
}

#[test]
fn a_distance_clips_and_reaches_the_pixel_shader() {
    let clipped = COVER
        .replace("dcl_output o1.xy", "dcl_output o1.xy\n dcl_output_siv o2.xy, clip_distance")
        .replace(
            "    ret",
            "mad o2.xy, r0.xxxx, l(1.0, -1.0, 0.0, 0.0), l(-0.25, 0.75, 0.0, 0.0)\n ret",
        );
    let show = "ps_5_0
        dcl_input_ps_siv linear v2.xy, clip_distance
        dcl_output o0.x
        mov o0.x, v2.y
        ret";
    assert_near(&Rig::new(&[&clipped, show]).row(0), &[-1.0, 0.375, 0.125, -1.0]);
}

#[test]
fn vertices_and_instances_count_from_zero() {
    let numbered = COVER
        .replace("dcl_output o1.xy", "dcl_output o1.xyzw\n dcl_input_sgv v1.x, instance_id")
        .replace("    ret", "utof o1.z, v1.x\n ret");
    let mut rig = Rig::new(&[&numbered, SHOW]);
    rig.draw.call = Call { first: 30, instances: 3, first_instance: 10, ..rig.draw.call };
    assert_near(&rig.pixels()[0], &[0.125, 0.125, 2.0, 0.0]);
}
