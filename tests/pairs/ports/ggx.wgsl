struct View { eye: vec3f, exposure: f32, light_direction: vec3f, light_color: vec3f }
struct Material { base_factor: vec4f, emissive: vec3f, roughness_factor: f32 }
@group(0) @binding(0) var<uniform> view: View;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var base_color_map: texture_2d<f32>;
@group(2) @binding(2) var surface_map: texture_2d<f32>;
@group(2) @binding(3) var material_sampler: sampler;

const PI = 3.14159265;

struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) world_position: vec3f,
    @location(1) world_normal: vec3f,
    @location(2) uv: vec2f,
}

fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-8));
}

fn d_ggx(a: f32, n_dot_h: f32) -> f32 {
    let k = a / (1.0 - n_dot_h * n_dot_h + (n_dot_h * a) * (n_dot_h * a));
    return k * k * (1.0 / PI);
}

fn v_schlick(roughness: f32, cosine: f32) -> f32 {
    return 0.5 / mix(cosine, 1.0, (roughness + 1.0) * (roughness + 1.0) * 0.125);
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    let base = material.base_factor * textureSample(base_color_map, material_sampler, in.uv);
    let surface = saturate(textureSample(surface_map, material_sampler, in.uv).rgb);
    let roughness = clamp(surface.g * material.roughness_factor, 0.089, 1.0);
    let n = unit(in.world_normal);
    let v = unit(view.eye - in.world_position);
    let l = unit(view.light_direction);
    let h = unit(v + l);
    let n_dot_l = saturate(dot(n, l));
    let fresnel = mix(mix(vec3(0.04), base.rgb, surface.b), vec3(1.0), pow(1.0 - saturate(dot(v, h)), 5.0));
    let specular = d_ggx(roughness * roughness, saturate(dot(n, h))) * v_schlick(roughness, n_dot_l) * v_schlick(roughness, max(dot(n, v), 1e-3));
    let brdf = mix(base.rgb * (1.0 - surface.b) / PI, vec3(specular), fresnel);
    return vec4(view.exposure * (brdf * view.light_color * n_dot_l + base.rgb * surface.r * 0.03 + material.emissive), base.a);
}
