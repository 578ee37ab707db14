//! The input assembler.

use crate::rig::*;

/// Draws points, and returns what each vertex of each instance fetched for `A0`.
fn fetched(format: Format, data: &[u8], change: impl FnOnce(&mut Rig)) -> Vec<[f32; 4]> {
    let source = "layout(location = 0) in vec4 a; layout(binding = 0) buffer B { vec4 seen[]; };
        void main() {
            seen[(gl_InstanceIndex - gl_BaseInstance) * 4 + (gl_VertexIndex - gl_BaseVertex)] = a;
            gl_Position = vec4(0); gl_PointSize = 1;
        }";
    let mut rig = Rig::default();
    let (seen, resource) = (rig.buffer(&[[-9f32; 4]; 16]), rig.buffer(data).resource);
    let vertex = shader(Stage::Vertex, &[("u0", DescriptorKind::StorageBuffer)], source);
    let target = rig.target(FLOAT4, 1, 1);
    let draw = rig.draw([bind(vertex, "u0", Binding::Buffer(seen.clone()))], &target);
    let stride = format.block_bytes() as u32;
    draw.layout.push(element(0, format, 3, 0));
    draw.streams.insert(3, Stream { resource, offset: 0, stride, step_rate: None });
    (draw.topology, draw.call.count, draw.rasterizer.discard) = (Topology::PointList, 1, true);
    change(&mut rig);
    rig.read::<[f32; 4]>(seen.resource).into_iter().filter(|it| it[0] != -9.0).collect()
}

/// The same, from a buffer of 0, 10, 20 and so on.
fn tens(change: impl FnOnce(&mut Rig)) -> Vec<f32> {
    let data = bytes(&[0f32, 10.0, 20.0, 30.0, 40.0, 50.0]);
    fetched(Format::R32Float, &data, change).iter().map(|it| it[0]).collect()
}

fn stream(rig: &mut Rig) -> &mut Stream {
    rig.last().streams.get_mut(&3).unwrap()
}

#[test]
fn formats_decode_with_defaults_for_missing_channels() {
    for (format, data, expected) in [
        (Format::R8G8Snorm, &[0x80, 0x7F][..], [-1.0, 1.0, 0.0, 1.0]),
        (Format::B8G8R8A8Unorm, &[255, 0, 0, 255], [0.0, 0.0, 1.0, 1.0]),
        (Format::R16G16Float, &[0x01, 0x3C, 0x00, 0xC0], [1.0 + 1.0 / 1024.0, -2.0, 0.0, 1.0]),
        (Format::R10G10B10A2Unorm, &[0xFF, 0x03, 0, 0xC0], [1.0, 0.0, 0.0, 1.0]),
        (Format::R11G11B10Float, &[0xC0, 0x03, 0, 0], [1.0, 0.0, 0.0, 1.0]),
        (Format::B4G4R4A4Unorm, &[0x0F, 0x00], [0.0, 0.0, 1.0, 0.0]),
        (Format::R32G32B32Float, &bytes(&[1f32, 2.0, 3.0]), [1.0, 2.0, 3.0, 1.0]),
    ] {
        assert_eq!(fetched(format, data, |_| {}), [expected], "{format}");
    }
}

#[test]
fn a_float_input_gets_the_bits_of_an_integer_format() {
    let seen = fetched(Format::R32G32Uint, &bytes(&[0x4000_0000u32, 7]), |_| {});
    assert_eq!(seen[0].map(f32::to_bits), [0x4000_0000, 7, 0, 1]);
}

#[test]
fn offsets_strides_and_the_first_vertex_add_up() {
    let seen = tens(|rig| {
        (stream(rig).offset, stream(rig).stride) = (4, 4);
        rig.last().layout[0].offset = 4;
        (rig.last().call.first, rig.last().call.count) = (1, 3);
    });
    assert_eq!(seen, [30.0, 40.0, 50.0]);
}

#[test]
fn a_stride_need_not_be_aligned_and_may_be_zero() {
    let seen = |stride| {
        fetched(Format::R16Unorm, &[9, 0, 0, 9, 255, 255], |rig| {
            (stream(rig).stride, rig.last().layout[0].offset, rig.last().call.count) =
                (stride, 1, 2);
        })
    };
    assert_eq!(seen(3), [[0.0, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]]);
    assert_eq!(seen(0), [[0.0, 0.0, 0.0, 1.0]; 2]);
}

#[test]
fn an_empty_slot_reads_zero_without_defaults() {
    assert_eq!(fetched(Format::R32Float, &[1; 4], |rig| rig.last().streams.clear()), [[0.0; 4]]);
}

#[test]
fn the_step_rate_divides_the_instance_but_not_the_first_instance() {
    for (rate, expected) in [(1, [20, 30, 40, 50]), (2, [20, 20, 30, 30]), (0, [20; 4])] {
        let seen = tens(|rig| {
            stream(rig).step_rate = Some(rate);
            (rig.last().call.first_instance, rig.last().call.instances) = (2, 4);
        });
        assert_eq!(seen, expected.map(|it| it as f32), "rate {rate}");
    }
}

#[test]
fn the_base_vertex_is_added_to_each_index() {
    let seen = tens(|rig| {
        let resource = rig.buffer(&[9u16, 9, 3, 1]).resource;
        rig.last().indices = Some(Indices { resource, offset: 2, format: Format::R16Uint });
        rig.last().call =
            Call { count: 2, first: 1, base_vertex: 2, instances: 1, first_instance: 0 };
    });
    assert_eq!(seen, [30.0, 50.0]);
}

#[test]
fn the_all_ones_index_cuts_strips_and_lists() {
    let vertices =
        [at(0.0, 0.0), at(2.0, 0.0), at(0.0, 2.0), at(2.0, 2.0), at(4.0, 2.0), at(2.0, 4.0)];
    for (topology, indices) in [
        (Topology::TriangleStrip, &[0, 1, 2, u32::MAX, 3, 4, 5][..]),
        (Topology::TriangleList, &[0, 1, 2, 4, u32::MAX, 3, 4, 5]),
    ] {
        let mut rig = Rig::default();
        let (target, resource) = (rig.target(FLOAT4, 4, 4), rig.buffer(indices).resource);
        let draw = rig.shape(&[white()], &target, &vertices);
        draw.indices = Some(Indices { resource, offset: 0, format: Format::R32Uint });
        (draw.topology, draw.call.count) = (topology, indices.len() as u32);
        assert_eq!(rig.picture(&target), "#... .... ..#. ....", "{topology:?}");
    }
}
