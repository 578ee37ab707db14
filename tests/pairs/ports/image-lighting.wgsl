struct Probe { sh: array<vec4f, 9>, specular_color: vec3f, roughness: f32, albedo: vec3f, last_mip: f32 }
@group(0) @binding(0) var<uniform> probe: Probe;
@group(0) @binding(1) var environment: texture_cube<f32>;
@group(0) @binding(2) var trilinear: sampler;

fn irradiance(n: vec3f) -> vec3f {
    var basis = array(
        0.282095, 0.488603 * n.y, 0.488603 * n.z, 0.488603 * n.x, 1.092548 * n.x * n.y, 1.092548 * n.y * n.z,
        0.315392 * (3.0 * n.z * n.z - 1.0), 1.092548 * n.x * n.z, 0.546274 * (n.x * n.x - n.y * n.y),
    );
    var sum = vec3(0.0);
    for (var i = 0u; i < 9u; i++) {
        sum += probe.sh[i].rgb * basis[i];
    }
    return max(sum, vec3(0.0));
}

@fragment
fn main(@location(0) normal: vec3f, @location(1) view: vec3f) -> @location(0) vec4f {
    let n = normal * inverseSqrt(dot(normal, normal) + 1e-6);
    let v = view * inverseSqrt(dot(view, view) + 1e-6);
    let roughness = saturate(probe.roughness);
    let r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let a004 = min(r.x * r.x, exp2(-9.28 * saturate(dot(n, v)))) * r.x + r.y;
    let fit = vec2(-1.04, 1.04) * a004 + r.zw;
    let reflected = textureSampleLevel(environment, trilinear, reflect(-v, n) + vec3(0.0, 0.0, 1e-4), roughness * probe.last_mip).rgb;
    return vec4(irradiance(n) * probe.albedo + reflected * (probe.specular_color * fit.x + fit.y), 1.0);
}
