// Plane in WGSL, over a mesh that is already decoded to floats.

struct Plane {
    clip_from_relative: mat4x4<f32>,
    packed_orientation: vec4<u32>,
    centre: vec3<f32>,
    scale: f32,
    eye: vec3<f32>,
    hdr_write: f32,
    forward: vec3<f32>,
    brightness: f32,
    facing_power: f32,
    fade_start: f32,
    fade_range: f32,
}

@group(0) @binding(9) var<uniform> plane: Plane;
@group(0) @binding(18) var galaxy: texture_2d<f32>;
@group(0) @binding(3) var galaxy_sampler: sampler;

const QUATERNION_STEP: f32 = 1.0 / 32767.0;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) from_eye: vec3<f32>,
}

fn basis(q: vec4<f32>) -> mat3x3<f32> {
    let twice = 2.0 * q.xyz;
    let square = twice * q.xyz;
    let mixed = twice * q.yzx;
    let turn = twice * q.w;
    return mat3x3(
        vec3(1.0 - square.y - square.z, mixed.x + turn.z, mixed.z - turn.y),
        vec3(mixed.x - turn.z, 1.0 - square.x - square.z, mixed.y + turn.x),
        vec3(mixed.z + turn.y, mixed.y - turn.x, 1.0 - square.x - square.y),
    );
}

@vertex
fn vertex(
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
) -> Fragment {
    let axes = basis(vec4<f32>(plane.packed_orientation) * QUATERNION_STEP - 1.0);
    let from_eye = plane.centre - plane.eye + axes * (plane.scale * position);
    return Fragment(plane.clip_from_relative * vec4(from_eye, 1.0), uv, axes * normal, from_eye);
}

fn edge_on_fade(from_eye: vec3<f32>, normal: vec3<f32>) -> f32 {
    let cosine = -dot(from_eye, normal) / (length(from_eye) * length(normal));
    return pow(abs(cosine), plane.facing_power);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    let near_fade = saturate((dot(plane.forward, in.from_eye) - plane.fade_start) / plane.fade_range);
    let gain = vec4(vec3(plane.hdr_write * plane.brightness), near_fade * edge_on_fade(in.from_eye, in.normal));
    return gain * textureSample(galaxy, galaxy_sampler, in.uv);
}
