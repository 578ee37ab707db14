struct Lens { distortion: vec2f, fringe: f32, vignette: f32, lines: f32, time: f32 }
@group(0) @binding(0) var<uniform> lens: Lens;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var linear_clamp: sampler;

const PI = 3.14159265;

struct Fullscreen { @builtin(position) position: vec4f, @location(0) uv: vec2f }

fn tap(p: vec2f) -> vec4f {
    return textureSampleLevel(image, linear_clamp, 0.5 * p + 0.5, 0.0);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let centred = 2.0 * in.uv - 1.0;
    let r2 = dot(centred, centred);
    let p = centred * (1.0 + r2 * (lens.distortion.x + r2 * lens.distortion.y));
    let color = vec3(tap(p + p * lens.fringe).r, tap(p).g, tap(p - p * lens.fringe).b);
    let shade = 1.0 - lens.vignette * smoothstep(0.4, 1.4, length(centred));
    let scan = 0.5 + 0.5 * sin(in.position.y * PI / 2.0 + fract(lens.time) * 2.0 * PI);
    return vec4(color * shade * (1.0 - lens.lines * scan), 1.0);
}
