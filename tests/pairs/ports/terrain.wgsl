struct Terrain { tiling: vec4f, rock_tiling: f32, blend_depth: f32 }
@group(2) @binding(0) var<uniform> terrain: Terrain;
@group(2) @binding(1) var splat: texture_2d<f32>;
@group(2) @binding(2) var layers: texture_2d_array<f32>;
@group(2) @binding(3) var rock: texture_2d<f32>;
@group(2) @binding(4) var wrap: sampler;

fn layer(at: vec2f, index: i32) -> vec4f {
    return textureSample(layers, wrap, at * terrain.tiling[index], index);
}

fn triplanar(p: vec3f, weights: vec3f) -> vec3f {
    return mat3x3(textureSample(rock, wrap, p.zy).rgb, textureSample(rock, wrap, p.xz).rgb, textureSample(rock, wrap, p.xy).rgb) * weights;
}

@fragment
fn fragment(@location(0) world: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> @location(0) vec4f {
    let texels = mat4x4(layer(world.xz, 0), layer(world.xz, 1), layer(world.xz, 2), layer(world.xz, 3));
    let heights = saturate(transpose(texels)[3]) + saturate(textureSample(splat, wrap, uv));
    let lowest = max(max(heights.x, heights.y), max(heights.z, heights.w)) - clamp(terrain.blend_depth, 0.05, 1.0);
    let w = max(heights - lowest, vec4(0.0));
    let ground = texels * (w / (w.x + w.y + w.z + w.w));
    let lean = abs(normal) + 1e-3;
    let sides = lean / dot(lean, vec3(1.0));
    return vec4(mix(triplanar(world * terrain.rock_tiling, sides), ground.rgb, smoothstep(0.3, 0.6, sides.y)), 1.0);
}
