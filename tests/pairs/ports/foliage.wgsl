struct Wind { view_projection: mat4x4f, origin: vec3f, time: f32, wind: vec2f, bend_scale: f32, flutter: f32 }
@group(0) @binding(0) var<uniform> u: Wind;

struct Out { @builtin(position) clip: vec4f, @location(0) shade: vec4f }

fn wave(x: f32) -> f32 {
    return smoothstep(0.0, 1.0, abs(fract(x + 0.5) * 2.0 - 1.0));
}

@vertex
fn vs_main(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) stiffness: vec4f) -> Out {
    let phase = u.origin.x + u.origin.y + u.origin.z + stiffness.g;
    let leaf_time = u.time + dot(position, vec3(phase));
    let branch_time = u.time + phase;
    let leaf = (wave(leaf_time * 1.975) + wave(leaf_time * 0.793)) * stiffness.r * u.flutter;
    let branch = wave(branch_time * 0.375) + wave(branch_time * 0.193);
    let p = position + vec3(leaf * normal.x, branch * stiffness.b * 0.3, leaf * normal.z);
    let height = p.y * u.bend_scale + 1.0;
    let sway = u.wind * (height * height * (height * height - 1.0));
    let bent = p + vec3(sway.x, 0.0, sway.y);
    let world = u.origin + bent * (length(p) * inverseSqrt(dot(bent, bent) + 1e-4));
    return Out(u.view_projection * vec4(world, 1.0), vec4(vec3(stiffness.a * (0.8 + 0.1 * branch)), 1.0));
}
