struct Grain { frame: u32, amount: f32 }
@group(0) @binding(0) var<uniform> grain: Grain;
@group(0) @binding(1) var image: texture_2d<f32>;

fn stir(seed: vec3u) -> vec3u {
    var v = seed;
    v.x += v.y * v.z;
    v.y += v.z * v.x;
    v.z += v.x * v.y;
    return v;
}

// The 4 by 4 matrix, from the bits of the position rather than a table.
fn bayer(p: vec2u) -> f32 {
    let x = p.x ^ p.y;
    return f32(((x & 1u) << 3u) | ((p.y & 1u) << 2u) | (x & 2u) | ((p.y & 2u) >> 1u)) / 16.0;
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let color = textureLoad(image, pixel, 0);
    let first = stir(vec3(pixel, grain.frame) * 1664525u + 1013904223u);
    let noise = vec3f(stir(first ^ (first >> vec3(16u))) >> vec3(9u)) / 8388608.0 - 0.5;
    let response = 1.0 - sqrt(saturate(dot(color.rgb, vec3(0.2126, 0.7152, 0.0722))));
    return vec4(color.rgb * (1.0 + noise * grain.amount * response) + (bayer(pixel) - 0.5) / 255.0, color.a);
}
