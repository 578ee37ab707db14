struct Tonemap { exposure: f32, bloom_strength: f32 }
@group(0) @binding(0) var<uniform> tonemap: Tonemap;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var linear_clamp: sampler;

fn to_srgb(c: vec3f) -> vec3f {
    return select(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3(0.0031308));
}

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let to_aces = mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let from_aces = mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    let hdr = textureSample(scene, linear_clamp, uv).rgb + tonemap.bloom_strength * textureSample(bloom, linear_clamp, uv).rgb;
    let v = max(hdr * tonemap.exposure, vec3(0.0)) * to_aces;
    let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    let color = to_srgb(saturate(fitted * from_aces));
    return vec4(color, dot(color, vec3(0.299, 0.587, 0.114)));
}
