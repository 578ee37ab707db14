use super::*;
use translator::lift::CLASS_INSTANCES;

fn one_texel(rig: &mut Rig, register: &str, value: f32) {
    rig.texture(register, TextureDesc::flat(Format::R32Float, 1, 1), &[value]);
}

#[test]
fn each_pixel_picks_its_own_slot_of_a_range_and_an_empty_one_reads_zero() {
    let pixel = "ps_5_1
        dcl_constantbuffer CB0[1:4][1], immediateIndexed, space=0
        dcl_sampler S0[0:0], mode_default, space=0
        dcl_resource_texture2d (float,float,float,float) T0[200:*], space=2
        dcl_input_ps linear v1.xy
        dcl_output o0.xy
        mul r0.x, v1.x, l(4.0)
        ftou r0.x, r0.x
        sample_l o0.x, v1.xyxx, T0[r0.x + 200].xxxx {nonuniform}, S0[0], l(0)
        mov o0.y, CB0[r0.x + 1][0].x {nonuniform}
        ret";
    let mut rig = Rig::new(&[COVER, pixel]);
    rig.bind("s0", Binding::Sampler(Sampler::default()));
    for (register, value) in [("t200,space2", 5.0), ("t201,space2", 6.0), ("t203,space2", 8.0)] {
        one_texel(&mut rig, register, value);
    }
    rig.buffer("cb2", &[2f32; 4]);
    rig.buffer("cb3", &[3f32; 4]);
    assert_eq!([rig.row(0), rig.row(1)], [[5.0, 6.0, 0.0, 8.0], [0.0, 2.0, 3.0, 0.0]]);
}

#[test]
fn an_interface_calls_the_class_of_its_instance_with_that_instances_data() {
    let pixel = "ps_5_0
        dcl_function_body fb0
        dcl_function_body fb1
        dcl_function_table ft0 = {fb0}
        dcl_function_table ft1 = {fb1}
        dcl_interface fp0[2][1] = {ft0, ft1}
        dcl_output o0.xy
        fcall fp0[0][0]
        mov o0.x, r0.x
        fcall fp0[1][0]
        mov o0.y, r0.x
        ret
        label fb0
        mov r0.xy, this[1].xyxx
        mov r0.x, cb[r0.x + 0][r0.y + 1].x
        ret
        label fb1
        mov r0.zw, this[0].zzzw
        sample_l_indexable(texture2d)(float,float,float,float) r0.x, l(0, 0, 0, 0), t[r0.z + 0].xyzw, s[r0.w + 0], l(0)
        ret";
    let mut rig = Rig::new(&[COVER, pixel]);
    let instances = [[0u32, 0, 9, 3], [1, 0, 0, 0], [5, 1, 0, 0], [0, 0, 0, 0]];
    rig.buffer(&CLASS_INSTANCES.to_string(), &instances);
    rig.buffer("cb5", &[[10f32; 4], [11.0; 4], [12.0; 4]]);
    rig.bind("s3", Binding::Sampler(Sampler::default()));
    one_texel(&mut rig, "t8", 8.0);
    one_texel(&mut rig, "t9", 9.0);
    assert_eq!(rig.pixels()[0][..2], [9.0, 12.0]);
}

#[test]
fn branches_may_depend_on_an_empty_constant_buffer() {
    let case = |n| {
        format!("case l({n})\n mad r0.xyzw, r0.yzwx, v1.xyxy, l({n}.0, 1.0, 2.0, 3.0)\n break\n")
    };
    let switch =
        |element| format!("switch cb0[{element}].x\n {} endswitch\n", [0, 1, 2].map(case).concat());
    let pixel = format!(
        "ps_5_0
        dcl_constantbuffer cb0[4], immediateIndexed
        dcl_input_ps linear v1.xy
        dcl_output o0.xyzw
        {} mov o0.xyzw, r0.xyzw
        ret",
        [1, 2, 3].map(switch).concat()
    );
    assert_near(&Rig::new(&[COVER, &pixel]).pixels()[0][..1], &[0.15625]);
}
