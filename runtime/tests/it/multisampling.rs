//! Multisampled targets and textures.

use crate::rig::*;

fn four_samples(format: Format, width: u32) -> TextureDesc {
    TextureDesc { shape: Shape::D2Multisampled, samples: 4, ..TextureDesc::flat(format, width, 1) }
}

#[test]
fn samples_lie_in_the_standard_pattern() {
    // The offsets are (−2, −6), (6, −2), (−6, 2) and (2, 6) sixteenths, with y down.
    let left = [at(2.0, -20.0), at(2.0, 20.0), at(-20.0, 0.0)];
    let top = [at(20.0, 2.0), at(-20.0, 2.0), at(0.0, -20.0)];
    for (triangle, expected) in [(left, [1.0, 0.0, 1.0, 0.0]), (top, [1.0, 1.0, 0.0, 0.0])] {
        let mut rig = Rig::default();
        let target = rig.cleared(four_samples(Format::R32Float, 1), color([0.0; 4]));
        rig.shape(&[white()], &target, &triangle);
        assert_eq!(rig.read::<f32>(target.resource), expected);
    }
}

#[test]
fn masked_samples_keep_what_they_held() {
    let mut rig = Rig::default();
    let desc = TextureDesc {
        shape: Shape::D2MultisampledArray,
        layers: 2,
        ..four_samples(Format::R16Float, 1)
    };
    let whole = rig.texture(desc, &[1u16, 2, 3, 4, 5, 6, 7, 8]);
    rig.fill(&TextureView { layers: 1..2, ..whole.clone() }, [1.0; 4]).sample_mask = Some(0b0110);
    assert_eq!(rig.read::<u16>(whole.resource), [1, 2, 3, 4, 5, 0x3C00, 0x3C00, 8]);
}

#[test]
fn alpha_of_zero_covers_no_sample_and_one_covers_all() {
    for alpha in [0.0, 1.0] {
        let mut rig = Rig::default();
        let target = rig.cleared(four_samples(FLOAT4, 1), color([0.0; 4]));
        rig.fill(&target, [1.0, 1.0, 1.0, alpha]).alpha_to_coverage = true;
        assert_eq!(rig.texels(&target), [[alpha; 4]; 4]);
    }
}

#[test]
fn a_shader_loads_single_samples() {
    let mut rig = Rig::default();
    let view = rig.texture(four_samples(Format::R8Uint, 2), &[1u8, 2, 3, 4, 5, 6, 7, 8]);
    let kind = DescriptorKind::SampledImage(Shape::D2Multisampled, Scalar::Uint);
    let declarations = "layout(binding = 0) uniform utexture2DMS t;";
    let shader = pixel(&[("t0", kind)], declarations, "texelFetch(t, ivec2(gl_FragCoord.xy), 2)");
    let target = rig.target(Format::R32Float, 2, 1);
    rig.draw([cover(), bind(shader, "t0", Binding::Texture(view))], &target);
    assert_eq!(rig.read::<f32>(target.resource), [3.0, 7.0]);
}

#[test]
fn each_sample_has_its_own_depth_and_stencil() {
    let texels =
        |depths: [f32; 4]| [0, 1, 2, 3].map(|at| [depths[at].to_bits(), [0, 0x81, 0x7E, 255][at]]);
    let mut rig = Rig::default();
    let target =
        rig.texture(four_samples(Format::D32FloatS8X24Uint, 1), &texels([0.25, 0.75, 1.0, 0.0]));
    let vertex = rig.with(cover(), [0.5; 4]);
    rig.draw([vertex], &target);
    assert_eq!(rig.read::<[u32; 2]>(target.resource), texels([0.25, 0.5, 0.5, 0.0]));
}
