struct Motion { shutter: f32, longest: f32, taps: i32 }
@group(0) @binding(0) var<uniform> motion: Motion;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var velocities: texture_2d<f32>;
@group(0) @binding(3) var linear_clamp: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let raw = (textureSampleLevel(velocities, linear_clamp, uv, 0.0).xy * 2.0 - 1.0) * motion.shutter;
    let speed = length(raw);
    if speed < 0.001 {
        return textureSampleLevel(scene, linear_clamp, uv, 0.0);
    }
    let velocity = raw * min(1.0, abs(motion.longest) / speed);
    let count = clamp(motion.taps, 2, 16);
    var sum = vec4(0.0);
    for (var i = 0; i < count; i++) {
        let t = f32(i) / f32(count - 1) - 0.5;
        sum += textureSampleLevel(scene, linear_clamp, uv + velocity * t, 0.0);
    }
    return sum * (1.0 / f32(count));
}
