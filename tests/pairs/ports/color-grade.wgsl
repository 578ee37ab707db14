struct Grading {
    balance: vec3f, contrast: f32,
    shadows: vec3f, split: f32,
    highlights: vec3f, saturation: f32,
    mixer: mat3x3f,
    lift: vec3f, gammas: vec3f, gain: vec3f,
}
@group(0) @binding(0) var<uniform> grading: Grading;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var source_sampler: sampler;

const TO_LMS = mat3x3f(0.390405, 0.549941, 0.00892632, 0.0708416, 0.963172, 0.00135775, 0.0231082, 0.128021, 0.936245);
const FROM_LMS = mat3x3f(2.85847, -1.62879, -0.024891, -0.210182, 1.1582, 0.000324281, -0.041812, -0.118169, 1.06867);
const LUMA = vec3(0.2126729, 0.7151522, 0.072175);

fn soft_light(base: vec3f, blend: vec3f) -> vec3f {
    let dark = base * (2.0 * blend + base * (1.0 - 2.0 * blend));
    let light = sqrt(base) * (2.0 * blend - 1.0) + 2.0 * base * (1.0 - blend);
    return select(dark, light, blend >= vec3(0.5));
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureSample(source, source_sampler, uv);
    var c = ((texel.rgb * TO_LMS) * grading.balance) * FROM_LMS;
    c = saturate((c - 0.18) * grading.contrast + 0.18);
    let t = saturate(dot(c, LUMA) + grading.split);
    c = saturate(soft_light(c, mix(vec3(0.5), saturate(grading.shadows), 1.0 - t)));
    c = soft_light(c, mix(vec3(0.5), saturate(grading.highlights), t)) * grading.mixer;
    c = pow(max(c * grading.gain + grading.lift, vec3(1e-4)), clamp(grading.gammas, vec3(0.25), vec3(4.0)));
    return vec4(mix(vec3(dot(c, LUMA)), c, grading.saturation), texel.a);
}
