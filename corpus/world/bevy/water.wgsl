#define_import_path world::water

#import world::bindings::{Material, Surface, view, sample_map, sample_environment}

// This engine counts V upwards, and loads the water's maps upside down to match. So whatever the
// reference adds to V is subtracted here, and a scale turns about V = 1.
const FLIP = vec2(1.0, -1.0);

fn flip_v(uv: vec2<f32>) -> vec2<f32> {
    return vec2(uv.x, 1.0 - uv.y);
}

fn ripple(layer: u32, uv: vec2<f32>, scale: vec2<f32>, scroll: vec2<f32>) -> vec2<f32> {
#ifdef WRONG_UNFLIPPED_SCALE
    let scaled = uv * scale;
#else
    let scaled = uv * scale + vec2(0.0, 1.0 - scale.y);
#endif
#ifdef WRONG_UNFLIPPED_SCROLL
    let drift = view.time * scroll;
#else
    let drift = view.time * scroll * FLIP;
#endif
    return sample_map(layer, scaled + drift).xy - 0.5;
}

fn flowing_water(material: Material, surface: Surface) -> vec4<f32> {
    let refraction = material.extra.x;
    let least_sun = material.extra.y;
    let shininess = material.extra.z;
    let least_alpha = material.extra.w;

    let uv = flip_v(surface.uv);
    let slope = ripple(material.first_layer, uv, material.scale.xy, material.scroll.xy)
        + ripple(material.first_layer, uv, material.scale.zw, material.scroll.zw);
    let up = normalize(surface.normal);
    let bitangent = normalize(vec3(0.0, -up.z, up.y));
    let normal = normalize(mat3x3(cross(up, bitangent), bitangent, up) * vec3(slope, 1.0));

#ifdef WRONG_UNFLIPPED_REFRACTION
    let bend = refraction * slope;
#else
    let bend = refraction * slope * FLIP;
#endif
    let baked = sample_map(material.lightmap_layer, flip_v(surface.uv_b) + bend);

    let to_eye = normalize(view.eye - surface.world_position);
    let facing = dot(normal, to_eye);
    let mirrored = 2.0 * facing * normal - to_eye;
    let grazing = saturate(1.0 - facing);
    let fresnel = grazing * grazing;

    let glint = pow(saturate(dot(view.to_sun, mirrored)), shininess);
    let sunlit = max(least_sun, baked.a) * (material.colour * baked.rgb + glint * view.sun_colour);
    return vec4(sunlit + fresnel * material.strength * sample_environment(mirrored), max(least_alpha, fresnel));
}
