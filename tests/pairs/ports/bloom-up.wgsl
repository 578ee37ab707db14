@group(0) @binding(0) var<uniform> cb0: vec4f;
@group(0) @binding(1) var t0: texture_2d<f32>;
@group(0) @binding(2) var t1: texture_2d<f32>;
@group(0) @binding(3) var s: sampler;

@fragment
fn upsample(@location(0) uv: vec2f) -> @location(0) vec4f {
    let corners = textureSample(t0, s, uv, vec2(-1, -1)) + textureSample(t0, s, uv, vec2(1, -1))
        + textureSample(t0, s, uv, vec2(-1, 1)) + textureSample(t0, s, uv, vec2(1, 1));
    let edges = textureSample(t0, s, uv, vec2(0, -1)) + textureSample(t0, s, uv, vec2(-1, 0))
        + textureSample(t0, s, uv, vec2(1, 0)) + textureSample(t0, s, uv, vec2(0, 1));
    let tent = textureSample(t0, s, uv) * 0.25 + edges * 0.125 + corners * 0.0625;
    return vec4(mix(textureSample(t1, s, uv).rgb, tent.rgb * cb0.rgb, cb0.w), 1.0);
}
