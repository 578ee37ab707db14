// Reads and writes the single samples of one layer of an image. SCALAR stands for its type.

struct Layer {
    size: vec2<u32>,
    samples: u32,
    // The stencil bit that a draw sets.
    bit: u32,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(0) @binding(1) var<storage> given: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> taken: array<vec4<u32>>;
@group(0) @binding(3) var image: texture_multisampled_2d<SCALAR>;

fn place(pixel: vec2<u32>, sample: u32) -> u32 {
    return (pixel.y * layer.size.x + pixel.x) * layer.samples + sample;
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

struct Sample {
    @builtin(position) position: vec4<f32>,
    @builtin(sample_index) index: u32,
}

fn texel(sample: Sample) -> vec4<u32> {
    return given[place(vec2<u32>(sample.position.xy), sample.index)];
}

@fragment
fn put_color(sample: Sample) -> @location(0) vec4<SCALAR> {
    return bitcast<vec4<SCALAR>>(texel(sample));
}

@fragment
fn put_depth(sample: Sample) -> @builtin(frag_depth) f32 {
    if (texel(sample).y & layer.bit) != layer.bit {
        discard;
    }
    return bitcast<f32>(texel(sample).x);
}

@compute @workgroup_size(8, 8)
fn take(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < layer.size) {
        taken[place(id.xy, id.z)] = bitcast<vec4<u32>>(textureLoad(image, id.xy, i32(id.z)));
    }
}

@compute @workgroup_size(8, 8)
fn take_stencil(@builtin(global_invocation_id) id: vec3<u32>) {
    if all(id.xy < layer.size) {
        taken[place(id.xy, id.z)].y = bitcast<u32>(textureLoad(image, id.xy, i32(id.z)).x);
    }
}
