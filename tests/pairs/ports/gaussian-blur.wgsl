@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var linear_clamp: sampler;
@group(0) @binding(2) var<uniform> direction: vec2f;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var weights = array(0.199676, 0.176213, 0.121109, 0.064825, 0.027023, 0.008773, 0.002218);
    var sum = textureSample(source, linear_clamp, uv) * weights[0];
    for (var i = 1; i < 7; i++) {
        let offset = direction * f32(i);
        sum += (textureSample(source, linear_clamp, uv + offset) + textureSample(source, linear_clamp, uv - offset)) * weights[i];
    }
    return sum;
}
