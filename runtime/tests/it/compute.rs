//! Dispatches, buffer views and unordered access.

use crate::rig::{DescriptorKind::*, *};

/// A shader whose binding 0 is `u0`, the words `o`.
pub fn kernel(others: &[(&str, DescriptorKind)], declarations: &str, body: &str) -> Shader {
    let source = format!(
        "layout(local_size_x = 2) in; layout(binding = 0) buffer O {{ uint o[]; }}; {declarations}
         void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"
    );
    shader(Stage::Compute, &[&[("u0", StorageBuffer)], others].concat(), &source)
}

/// Runs four threads over four words.
fn output(mut rig: Rig, shader: Shader) -> Vec<u32> {
    let words = rig.buffer(&[99u32; 4]);
    rig.dispatch(bind(shader, "u0", Binding::Buffer(words.clone())), [2, 1, 1]);
    rig.read(words.resource)
}

#[test]
fn a_view_may_start_anywhere_and_nothing_outside_it_is_touched() {
    let mut rig = Rig::default();
    let whole = rig.buffer(&[10u32, 20, 30, 40, 50, 60]);
    let view = BufferView { bytes: 4..20, ..whole.clone() };
    rig.dispatch(
        bind(kernel(&[], "", "o[i] += o.length();"), "u0", Binding::Buffer(view)),
        [4, 1, 1],
    );
    assert_eq!(rig.read::<u32>(whole.resource), [10, 24, 34, 44, 54, 60]);
}

#[test]
fn reads_past_a_view_and_from_an_empty_slot_give_zero() {
    let mut rig = Rig::default();
    let view = BufferView { bytes: 4..12, ..rig.buffer(&[1u32, 2, 3, 4, 5]) };
    let declarations = "layout(binding = 1) readonly buffer I { uint given[]; };";
    let copy = |register| kernel(&[(register, StorageBuffer)], declarations, "o[i] = given[i];");
    assert_eq!(
        output(rig.clone(), bind(copy("t0"), "t0", Binding::Buffer(view.clone()))),
        [2, 3, 0, 0]
    );
    assert_eq!(output(rig.clone(), bind(copy("cb1"), "cb1", Binding::Buffer(view))), [2, 3, 0, 0]);
    assert_eq!(output(rig, copy("t0")), [0; 4]);
}

#[test]
fn constants_past_the_bound_size_and_in_an_empty_slot_are_zero() {
    let mut rig = Rig::default();
    let view = BufferView { bytes: 0..32, ..rig.buffer(&[7u32; 16]) };
    let declarations = "layout(binding = 1) uniform C { uvec4 c[4]; };";
    let shader = kernel(&[("cb0", UniformBuffer(64))], declarations, "o[i] = c[i].w;");
    assert_eq!(
        output(rig.clone(), bind(shader.clone(), "cb0", Binding::Buffer(view))),
        [7, 7, 0, 0]
    );
    assert_eq!(output(rig, shader), [0; 4]);
}

#[test]
fn a_block_may_be_packed_as_tightly_as_a_structured_buffer() {
    let source = "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer O { uvec3 o[]; }; void main() { o[1] = uvec3(1, 2, 3); }";
    let mut rig = Rig::default();
    let words = rig.buffer(&[0u32; 7]);
    let shader = shader(Stage::Compute, &[("u0", StorageBuffer)], source);
    rig.dispatch(bind(shader, "u0", Binding::Buffer(words.clone())), [1; 3]);
    assert_eq!(rig.read::<u32>(words.resource), [0, 0, 0, 1, 2, 3, 0]);
}

#[test]
fn a_typed_buffer_is_decoded() {
    let declarations = "layout(binding = 1) uniform textureBuffer t;";
    let body = "o[i] = uint(texelFetch(t, int(i)).z * 10);";
    let shader = kernel(&[("t0", UniformTexelBuffer(Scalar::Float))], declarations, body);
    for (format, data) in [
        (Format::R8G8B8A8Unorm, bytes(&[0u8, 0, 255, 0, 9, 9, 128, 9])),
        (Format::R32G32B32Float, bytes(&[0f32, 0.0, 1.0, 9.0, 9.0, 0.5])),
    ] {
        let mut rig = Rig::default();
        let view = BufferView { format: Some(format), ..rig.buffer(&data) };
        assert_eq!(output(rig, bind(shader.clone(), "t0", Binding::Buffer(view))), [10, 5, 0, 0]);
    }
}

#[test]
fn typed_stores_round_halves_toward_zero() {
    let mut rig = Rig::default();
    let buffer = BufferView { format: Some(Format::R16Float), ..rig.buffer(&[0x1234u16; 3]) };
    let texture = rig.texture(TextureDesc::flat(Format::R16Float, 3, 1), &[0x1234u16; 3]);
    let shader = kernel(
        &[
            ("u1", StorageTexelBuffer(Scalar::Float)),
            ("u2", StorageImage(Shape::D2, Scalar::Float)),
        ],
        "layout(binding = 1, r16f) uniform imageBuffer b; layout(binding = 2) writeonly uniform image2D t;",
        "vec4 v = vec4(i == 0 ? 1 + 1.9 / 1024 : 1e6); imageStore(b, int(i), v); imageStore(t, ivec2(i, 0), v);",
    );
    let shader = bind(shader, "u1", Binding::Buffer(buffer.clone()));
    rig.dispatch(bind(shader, "u2", Binding::Texture(texture.clone())), [1; 3]);
    for resource in [buffer.resource, texture.resource] {
        assert_eq!(rig.read::<u16>(resource), [0x3C01, 0x7BFF, 0x1234]);
    }
}

#[test]
fn atomics_reach_a_texture_from_every_group() {
    let mut rig = Rig::default();
    let texture = rig.cleared(TextureDesc::flat(Format::R32Uint, 2, 1), Clear::Color([100; 4]));
    let shader = kernel(
        &[("u1", StorageImage(Shape::D2, Scalar::Uint))],
        "layout(binding = 1, r32ui) uniform uimage2D t;",
        "imageAtomicAdd(t, ivec2(i & 1, 0), i);",
    );
    rig.dispatch(bind(shader, "u1", Binding::Texture(texture.clone())), [2, 3, 5]);
    assert_eq!(rig.read::<u32>(texture.resource), [100 + 15 * 2, 100 + 15 * 4]);
}

#[test]
fn the_counter_belongs_to_the_view_and_carries_over_to_the_next_pass() {
    let mut rig = Rig::default();
    let counter = rig.buffer(&[1u32]).resource;
    let view = BufferView { counter: Some(counter), ..rig.buffer(&[0u32; 6]) };
    let declarations = "layout(binding = 1) buffer N { uint next; };";
    let append = kernel(&[("u0", Counter)], declarations, "o[atomicAdd(next, 1)] = 7;");
    for _ in 0..2 {
        rig.dispatch(bind(append.clone(), "u0", Binding::Buffer(view.clone())), [1; 3]);
    }
    assert_eq!(rig.read::<u32>(view.resource), [0, 7, 7, 7, 7, 0]);
    assert_eq!(rig.read::<u32>(counter), [5]);
}

#[test]
fn a_pixel_shader_without_targets_runs_over_the_viewport() {
    let source =
        "layout(binding = 0) buffer O { uint count; }; void main() { atomicAdd(count, 1); }";
    let mut rig = Rig::default();
    let (count, target) = (rig.buffer(&[0u32]), rig.target(FLOAT4, 5, 3));
    let shader = shader(Stage::Pixel, &[("u1", StorageBuffer)], source);
    rig.draw([cover(), bind(shader, "u1", Binding::Buffer(count.clone()))], &target)
        .targets
        .clear();
    assert_eq!(rig.read::<u32>(count.resource), [15]);
}
