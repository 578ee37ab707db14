struct View {
    clip_from_world: mat4x4<f32>,
    light_from_world: mat4x4<f32>,
    bias: f32,
    texel: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

const SHADE = vec3(0.1, 0.12, 0.2);
const SUN = vec3(1.0, 0.9, 0.7);

fn tap(light: vec3<f32>, step: vec2<f32>) -> f32 {
    let uv = vec2(0.5 * light.x + 0.5, 0.5 - 0.5 * light.y);
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step * view.texel, light.z - view.bias);
}

@fragment
fn fragment(@location(0) light: vec4<f32>) -> @location(0) vec4<f32> {
    let upper = tap(light.xyz, vec2(-0.5, -0.5)) + tap(light.xyz, vec2(0.5, -0.5));
    let lower = tap(light.xyz, vec2(-0.5, 0.5)) + tap(light.xyz, vec2(0.5, 0.5));
    return vec4(mix(SHADE, SUN, 0.25 * (upper + lower)), 1.0);
}
