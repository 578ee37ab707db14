struct Shadows { cascades: array<mat4x4f, 3>, splits: vec2f, bias: f32, texel: f32 }
@group(0) @binding(0) var<uniform> shadows: Shadows;
@group(0) @binding(1) var shadow_map: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

fn cascade_at(depth: f32) -> u32 {
    if depth > shadows.splits.y { return 2u; }
    return u32(depth > shadows.splits.x);
}

@fragment
fn main(@location(0) world_and_depth: vec4f) -> @location(0) vec4f {
    let cascade = cascade_at(world_and_depth.w);
    let p = shadows.cascades[cascade] * vec4(world_and_depth.xyz, 1.0);
    let uv = p.xy * vec2(0.5, -0.5) + 0.5;
    var lit = 0.0;
    for (var i = 0; i < 9; i++) {
        let offset = vec2f(vec2(i % 3, i / 3) - 1) * shadows.texel;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset, cascade, saturate(p.z - shadows.bias));
    }
    return vec4(lit / 9.0, f32(cascade) / 2.0, saturate(uv));
}
