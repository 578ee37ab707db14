// Dust in WGSL.

struct Camera {
    clip_from_world: mat4x4<f32>,
    right: vec3<f32>,
    up: vec3<f32>,
    position: vec3<f32>,
}

struct Dust {
    layer_size: vec3<f32>,
    frame_fade: f32,
    layer_alpha: vec3<f32>,
    opacity: f32,
    tint: vec3<f32>,
    hdr_read: f32,
    hdr_write: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(1) @binding(0) var<uniform> dust: Dust;
@group(1) @binding(1) var atlas: texture_2d<f32>;
@group(1) @binding(2) var atlas_sampler: sampler;

struct Particle {
    @location(1) centre_size: vec4<f32>,
    @location(2) angle_layer: vec4<f32>,
    @location(3) atlas_cell: vec4<f32>,
    @location(4) fade: vec4<f32>,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) fade: f32,
}

// The original takes the angle for its sine. Its quads above 1 vanish, and so must these.
fn rotation(angle: f32) -> mat2x2<f32> {
    let sine = angle;
    let cosine = sqrt(1.0 - sine * sine);
    return mat2x2(cosine, sine, -sine, cosine);
}

@vertex
fn vertex(@location(0) uv_corner: vec4<f32>, particle: Particle) -> Fragment {
    let layer = u32(clamp(particle.angle_layer.w + 0.5, 0.0, 2.0));
    let centre = particle.centre_size.xyz;
    let radius = dust.layer_size[layer] * particle.centre_size.w;
    let turned = rotation(particle.angle_layer.x) * (radius * uv_corner.zw);
    let world = centre + mat2x3(camera.right, camera.up) * turned;

    let beyond_start = length(camera.position - centre) - particle.fade.y;
    let density = saturate(dust.layer_alpha[layer] * particle.fade.x);
    return Fragment(
        camera.clip_from_world * vec4(world, 1.0),
        particle.atlas_cell.xy + particle.atlas_cell.zw * uv_corner.xy,
        dust.frame_fade * saturate(beyond_start * particle.fade.z) * density,
    );
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    let texel = textureSample(atlas, atlas_sampler, in.uv);
    let absorbed = in.fade * vec4(dust.tint, dust.opacity) * vec4(texel.rgb, texel.g * texel.a);
    return (1.0 - absorbed) * vec4(vec3(dust.hdr_read * dust.hdr_write), 1.0);
}
