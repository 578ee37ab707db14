struct Text { outline_color: vec4f, outline_width: f32 }
@group(0) @binding(0) var<uniform> text: Text;
@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

fn median(v: vec3f) -> f32 {
    return clamp(v.b, min(v.r, v.g), max(v.r, v.g));
}

@fragment
fn fs_main(@location(0) color: vec4f, @location(1) uv: vec2f) -> @location(0) vec4f {
    let d = median(textureSample(atlas, atlas_sampler, uv).rgb) - 0.5;
    let coverage = saturate(vec2(d, d + text.outline_width) / max(fwidthFine(d), 0.01) + 0.5);
    let mixed = mix(text.outline_color, color, coverage.x);
    return vec4(mixed.rgb, 1.0) * (mixed.a * coverage.y);
}
