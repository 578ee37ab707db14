//! Render targets: their formats, blending and write masks.

use crate::rig::{BlendFactor as Factor, *};

fn stored<T: bytemuck::Pod>(format: Format, rgba: [f32; 4]) -> Vec<T> {
    let mut rig = Rig::default();
    let target = rig.target(format, 1, 1);
    rig.fill(&target, rgba);
    rig.read(target.resource)
}

fn equation(src: Factor, dest: Factor, op: BlendOp) -> Option<Blend> {
    Some(Blend { color: Equation { src, dest, op }, alpha: Equation { src, dest, op } })
}

fn first(draw: &mut Draw) -> &mut Target {
    draw.targets.get_mut(&0).unwrap()
}

#[test]
fn small_floats_round_toward_zero_and_never_overflow() {
    let almost = 1.0 + 1.9 / 1024.0;
    let halves = stored::<u16>(Format::R16G16B16A16Float, [almost, -almost, 70000.0, 6e-8]);
    assert_eq!(halves, [0x3C01, 0xBC01, 0x7BFF, 0x0001]);
    let packed = stored::<u32>(Format::R11G11B10Float, [1.0 + 1.9 / 64.0, -1.0, 1e9, 0.0]);
    assert_eq!(packed, [0x3C1 | 0x3DF << 22]);
}

#[test]
fn normalised_formats_clamp_and_turn_nan_to_zero() {
    assert_eq!(stored::<u8>(Format::R8G8B8A8Unorm, [0.2, 7.0, -1.0, f32::NAN]), [51, 255, 0, 0]);
    assert_eq!(stored::<u8>(Format::B8G8R8A8Unorm, [0.2, 0.0, 1.0, 0.4]), [255, 0, 51, 102]);
    assert_eq!(stored::<i8>(Format::R8G8Snorm, [-3.0, 1.0, 0.0, 0.0]), [-127, 127]);
    assert_eq!(stored::<u8>(Format::A8Unorm, [1.0, 1.0, 1.0, 0.2]), [51]);
    assert_eq!(stored::<u16>(Format::B5G6R5Unorm, [1.0, 0.0, 0.0, 0.0]), [0xF800]);
    // 1.055 × 0.2158^(1/2.4) − 0.055 is 128/255, and alpha stays linear.
    assert_eq!(stored::<u8>(Format::R8G8B8A8UnormSrgb, [0.2158, 0.0, 1.0, 0.2]), [128, 0, 255, 51]);
}

#[test]
fn every_float_format_that_can_be_a_target_holds_ones() {
    let plain = |it: &&Format| !(it.is_compressed() || it.is_depth() || it.is_typeless());
    // One of each encoding and size is enough to reach each kind of stand-in.
    let mut kinds = Vec::new();
    for &format in Format::ALL.iter().filter(plain).filter(|it| it.scalar() == Scalar::Float) {
        let kind = (format.encoding(), format.block_bytes());
        if !kinds.contains(&kind) {
            kinds.push(kind);
            let texel = format.decode(&stored::<u8>(format, [1.0; 4])).map(f32::from_bits);
            let held = texel.iter().zip(format.stored_channels()).filter(|(_, stored)| *stored);
            assert!(held.clone().all(|(&value, _)| value == 1.0), "{format} holds {texel:?}");
        }
    }
}

#[test]
fn blending_follows_each_factor_and_operation() {
    use {BlendOp::*, Factor::*};
    let (source, behind, constant) = ([0.5, 1.0, 2.0, 0.25], [4.0, 8.0, 1.0, 0.5], [3.0; 4]);
    for (blend, expected) in [
        (equation(SrcAlpha, InvSrcAlpha, Add), [3.125, 6.25, 1.25, 0.4375]),
        (equation(DestColor, SrcColor, Add), [4.0, 16.0, 4.0, 0.25]),
        (equation(InvDestAlpha, DestAlpha, Subtract), [-1.75, -3.5, 0.5, -0.125]),
        (equation(BlendFactor, InvSrcColor, RevSubtract), [0.5, -3.0, -7.0, -0.375]),
        (equation(SrcAlphaSat, InvBlendFactor, Add), [-7.875, -15.75, -1.5, -0.75]),
        (equation(InvDestColor, Zero, Add), [-1.5, -7.0, 0.0, 0.125]),
        (equation(Zero, Zero, Min), [0.5, 1.0, 1.0, 0.25]),
        (equation(Zero, Zero, Max), [4.0, 8.0, 2.0, 0.5]),
    ] {
        let mut rig = Rig::default();
        let target = rig.cleared(TextureDesc::flat(FLOAT4, 1, 1), color(behind));
        let draw = rig.fill(&target, source);
        (first(draw).blend, draw.blend_factor) = (blend, constant);
        assert_eq!(rig.texels(&target), [expected], "{blend:?}");
    }
}

#[test]
fn a_normalised_target_clamps_the_source_before_blending() {
    let mut rig = Rig::default();
    let target = rig.cleared(TextureDesc::flat(Format::R8G8B8A8Unorm, 1, 1), color([0.2; 4]));
    first(rig.fill(&target, [4.0; 4])).blend =
        equation(Factor::DestColor, Factor::Zero, BlendOp::Add);
    assert_eq!(rig.read::<u8>(target.resource), [51; 4]);
}

#[test]
fn the_second_source_weighs_the_destination() {
    let source =
        "layout(location = 0, index = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;
        void main() { a = vec4(1); b = vec4(0.25, 0.5, 0.75, 1); }";
    let mut rig = Rig::default();
    let target = rig.cleared(TextureDesc::flat(FLOAT4, 1, 1), color([8.0; 4]));
    let draw = rig.draw([cover(), shader(Stage::Pixel, &[], source)], &target);
    first(draw).blend = equation(Factor::Src1Alpha, Factor::InvSrc1Color, BlendOp::Add);
    assert_eq!(rig.texels(&target), [[7.0, 5.0, 3.0, 1.0]]);
}

#[test]
fn masked_channels_and_undeclared_outputs_are_left_alone() {
    let source = "layout(location = 0) out vec4 a; layout(location = 2) out uvec2 b;
        void main() { a = vec4(1); b = uvec2(0xFFFFFFFFu, 6); }";
    let mut rig = Rig::default();
    let floats = rig.cleared(TextureDesc::flat(FLOAT4, 1, 1), color([9.0; 4]));
    let words = rig.cleared(TextureDesc::flat(UINT4, 1, 1), Clear::Color([9; 4]));
    let unwritten = rig.cleared(TextureDesc::flat(FLOAT4, 1, 1), color([9.0; 4]));
    let draw = rig.draw([cover(), shader(Stage::Pixel, &[], source)], &floats);
    first(draw).write_mask = 0b0101;
    for (slot, view) in [(2, &words), (3, &unwritten)] {
        draw.targets.insert(slot, Target { view: view.clone(), blend: None, write_mask: 15 });
    }
    assert_eq!(rig.texels(&floats), [[1.0, 9.0, 1.0, 9.0]]);
    assert_eq!(rig.read::<u32>(words.resource), [u32::MAX, 6, 9, 9]);
    assert_eq!(rig.texels(&unwritten), [[9.0; 4]]);
}

#[test]
fn a_view_picks_one_mip_of_one_layer() {
    let desc = TextureDesc {
        shape: Shape::D2Array,
        layers: 2,
        mips: 2,
        ..TextureDesc::flat(Format::R32Float, 2, 2)
    };
    let mut rig = Rig::default();
    let whole = rig.texture(desc, &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0]);
    rig.fill(&TextureView { mips: 1..2, layers: 1..2, ..whole.clone() }, [-1.0; 4]);
    assert_eq!(
        rig.read::<f32>(whole.resource),
        [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, -1.0]
    );
}
