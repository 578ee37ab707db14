struct Range { size: vec2u, lowest: f32, inverse_range: f32 }
@group(0) @binding(0) var<uniform> range: Range;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> histogram: array<atomic<u32>>;

// WGSL zeroes workgroup memory itself.
var<workgroup> bins: array<atomic<u32>, 64>;

fn bin_of(color: vec3f) -> u32 {
    let luma = dot(color, vec3(0.25, 0.5, 0.25));
    if luma < 0.005 {
        return 0u;
    }
    return u32(saturate((log2(luma) - range.lowest) * range.inverse_range) * 62.0 + 1.0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    if id.x < range.size.x && id.y < range.size.y {
        atomicAdd(&bins[bin_of(textureLoad(scene, id.xy, 0).rgb)], 1u);
    }
    workgroupBarrier();
    atomicAdd(&histogram[index], atomicLoad(&bins[index]));
}
