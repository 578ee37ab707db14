struct Particles { depth_to_view: vec2f, softness: f32, additive: f32 }
@group(0) @binding(0) var<uniform> particles: Particles;
@group(0) @binding(1) var flipbook: texture_2d<f32>;
@group(0) @binding(2) var scene_depth: texture_2d<f32>;
@group(0) @binding(3) var sprite_sampler: sampler;

struct Sprite {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) age: f32,
}

fn cell(uv: vec2f, frame: u32) -> vec4f {
    return textureSample(flipbook, sprite_sampler, (uv + vec2f(vec2(frame % 6u, (frame / 6u) % 4u))) / vec2(6.0, 4.0));
}

@fragment
fn main(in: Sprite) -> @location(0) vec4f {
    let frame = saturate(in.age) * 23.0;
    let sprite = in.color * mix(cell(in.uv, u32(frame)), cell(in.uv, u32(frame) + 1u), fract(frame));
    let depth = textureLoad(scene_depth, vec2u(in.position.xy), 0).r;
    let behind = 1.0 / max(depth * particles.depth_to_view.x + particles.depth_to_view.y, 0.01);
    // WGSL's position holds the reciprocal of w.
    let alpha = sprite.a * saturate((behind - 1.0 / in.position.w) * particles.softness + 0.5);
    return vec4(sprite.rgb, 1.0 - particles.additive) * alpha;
}
