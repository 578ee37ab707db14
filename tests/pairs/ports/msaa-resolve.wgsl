@group(0) @binding(0) var<uniform> exposure: f32;
@group(0) @binding(1) var samples: texture_multisampled_2d<f32>;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var sum = vec3(0.0);
    var total = 0.0;
    for (var i = 0; i < 4; i++) {
        let c = max(textureLoad(samples, vec2i(position.xy), i).rgb, vec3(0.0));
        let weight = 1.0 / (1.0 + abs(exposure) * max(max(c.r, c.g), c.b));
        sum += c * weight;
        total += weight;
    }
    return vec4(sum / total, 1.0);
}
