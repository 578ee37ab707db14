//! Passes that feed one another.

use crate::{compute::kernel, rig::*};

/// Writes the texel of `source` times `factor`.
pub fn scale(rig: &mut Rig, source: &TextureView, target: &TextureView, factor: f32) {
    let descriptors = [CONSTANTS, ("t0", DescriptorKind::SampledImage(Shape::D2, Scalar::Float))];
    let declarations =
        "layout(binding = 0) uniform C { vec4 c; }; layout(binding = 1) uniform texture2D t;";
    let shader = pixel(&descriptors, declarations, "texelFetch(t, ivec2(gl_FragCoord.xy), 0) * c");
    let shader = bind(rig.with(shader, [factor; 4]), "t0", Binding::Texture(source.clone()));
    rig.draw([cover(), shader], target);
}

#[test]
fn two_targets_take_turns_over_many_frames() {
    let mut rig = Rig::default();
    let both =
        [0, 1].map(|_| rig.cleared(TextureDesc::flat(Format::R32Float, 1, 1), color([1.0; 4])));
    for frame in 0..100 {
        scale(&mut rig, &both[frame % 2], &both[1 - frame % 2], 2.0);
    }
    assert_eq!(rig.read::<f32>(both[0].resource), [2f32.powi(100)]);
}

#[test]
fn the_next_pass_reads_a_half_target_as_halves() {
    let mut rig = Rig::default();
    let (half, target) = (rig.target(Format::R16Float, 1, 1), rig.target(Format::R32Float, 1, 1));
    rig.fill(&half, [1.0 + 1.9 / 1024.0; 4]);
    scale(&mut rig, &half, &target, 1024.0);
    assert_eq!(rig.read::<f32>(target.resource), [1025.0]);
}

#[test]
fn a_typeless_texture_is_written_as_depth_and_read_as_colour() {
    let mut rig = Rig::default();
    let texture = rig.texture(TextureDesc::flat(Format::R32Typeless, 1, 1), &[1f32]);
    let (vertex, target) = (rig.with(cover(), [0.25; 4]), rig.target(Format::R32Float, 1, 1));
    rig.draw([vertex], &TextureView { format: Format::D32Float, ..texture.clone() });
    scale(&mut rig, &TextureView { format: Format::R32Float, ..texture }, &target, 8.0);
    assert_eq!(rig.read::<f32>(target.resource), [2.0]);
}

#[test]
fn one_mip_is_drawn_from_another() {
    let mut rig = Rig::default();
    let desc = TextureDesc { mips: 2, ..TextureDesc::flat(Format::R32Float, 2, 1) };
    let whole = rig.texture(desc, &[3f32, 4.0, 5.0]);
    let mip = |mip| TextureView { mips: mip..mip + 1, ..whole.clone() };
    scale(&mut rig, &mip(0), &mip(1), 10.0);
    assert_eq!(rig.read::<f32>(whole.resource), [3.0, 4.0, 30.0]);
}

#[test]
fn a_copy_keeps_what_the_source_held_at_that_point() {
    let mut rig = Rig::default();
    let [from, to] = [0, 1].map(|_| rig.target(Format::R32Float, 1, 1));
    rig.fill(&from, [1.0; 4]);
    rig.scene.passes.push(Pass::Copy { from: from.resource, to: to.resource });
    rig.fill(&from, [2.0; 4]);
    assert_eq!([from, to].map(|it| rig.read::<f32>(it.resource)[0]), [2.0, 1.0]);
}

#[test]
fn a_dispatch_makes_the_indices_of_a_draw() {
    let mut rig = Rig::default();
    let (indices, target) = (rig.buffer(&[0u32; 2]), rig.target(FLOAT4, 4, 4));
    rig.dispatch(
        bind(kernel(&[], "", "o[i] = i * 2;"), "u0", Binding::Buffer(indices.clone())),
        [1; 3],
    );
    let draw = rig.shape(&[white()], &target, &[at(0.5, 0.5), at(1.5, 0.5), at(2.5, 0.5)]);
    draw.indices = Some(Indices { resource: indices.resource, offset: 0, format: Format::R32Uint });
    (draw.topology, draw.call.count) = (Topology::PointList, 2);
    assert_eq!(rig.picture(&target), "#.#. .... .... ....");
}
