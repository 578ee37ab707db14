@group(0) @binding(0) var<uniform> pivot: u32;
@group(0) @binding(1) var<storage, read> points: array<u32>;
@group(0) @binding(2) var<storage, read_write> codes: array<vec2u>;

fn expand_bits(bits: u32) -> u32 {
    var v = (bits * 0x00010001u) & 0xff0000ffu;
    v = (v * 0x00000101u) & 0x0f00f00fu;
    v = (v * 0x00000011u) & 0xc30c30c3u;
    return (v * 0x00000005u) & 0x49249249u;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var code = 0u;
    for (var axis = 0u; axis < 3u; axis++) {
        code += expand_bits(extractBits(points[id.x], 10u * axis, 10u)) << axis;
    }
    codes[id.x] = vec2(code, countLeadingZeros(code ^ pivot));
}
