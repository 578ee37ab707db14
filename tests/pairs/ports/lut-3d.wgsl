@group(0) @binding(0) var<uniform> cb0: vec4f;
@group(0) @binding(1) var t0: texture_2d<f32>;
@group(0) @binding(2) var t3: texture_3d<f32>;
@group(0) @binding(3) var s0: sampler;
@group(0) @binding(4) var s1: sampler;

const LOG10_2 = 0.30102999566;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(t0, s0, uv);
    let log_c = saturate(0.244161 * LOG10_2 * log2(5.555556 * max(color.rgb * cb0.w, vec3(0.0)) + 0.047996) + 0.386036);
    let graded = textureSampleLevel(t3, s1, log_c * cb0.x + cb0.y, 0.0).rgb;
    return vec4(mix(color.rgb, graded, cb0.z), color.a);
}
