#define_import_path world::character

#import world::bindings::{Material, Surface, sample_map, squared}

// Spherical harmonics, with a column for each colour channel.
struct Probe {
    linear: mat3x4<f32>,
    quadratic: mat3x4<f32>,
    last: vec3<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(4) var<storage> probe: Probe;

fn irradiance(n: vec3<f32>) -> vec3<f32> {
    let second_band = vec4(n.x * n.y, n.y * n.z, n.z * n.z, n.z * n.x) * probe.quadratic
        + (n.x - n.y) * (n.x + n.y) * probe.last;
    return max(vec4(n, 1.0) * probe.linear + second_band, vec3(0.0));
}

fn hair_coverage(material: Material, surface: Surface) -> f32 {
#ifdef WRONG_FIRST_UV_SET
    let mask = sample_map(material.second_layer, surface.uv);
#else
    let mask = sample_map(material.second_layer, surface.uv_b);
#endif
#ifdef WRONG_ALPHA_COVERAGE
    return material.strength * mask.a;
#else
    return material.strength * mask.r;
#endif
}

fn hair(material: Material, surface: Surface) -> vec4<f32> {
    let albedo = squared(sample_map(material.first_layer, surface.uv).rgb);
    return vec4(irradiance(normalize(surface.normal)) * albedo, saturate(hair_coverage(material, surface)));
}
