#define_import_path world::ocean

#import world::bindings::{Material, Surface, view, sample_map, sample_environment, squared}

const FRAMES = 30u;
const FRAMES_A_SECOND = 30.0;
const PI = 3.141592653589793;

// Numbers in -255..255, with z up.
struct WaveFrame {
    mean: vec3<f32>,
    weights: array<mat2x4<f32>, 3>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(3) var<storage> wave_frames: array<WaveFrame>;

fn wave_normal(material: Material, uv: vec2<f32>) -> vec3<f32> {
    let frame = u32(FRAMES_A_SECOND * view.time) % FRAMES;
    let first = 2.0 * sample_map(material.first_layer, material.scale.xy * uv) - 1.0;
    let second = 2.0 * sample_map(material.second_layer, material.scale.xy * uv) - 1.0;
    var sway: vec3<f32>;
    for (var axis = 0; axis < 3; axis++) {
        let pair = wave_frames[frame].weights[axis];
        sway[axis] = dot(pair[0], first) + dot(pair[1], second);
    }
    // Normalising takes care of the factor of 1/255.
#ifdef WRONG_WEIGHT_ORDER
    return normalize(wave_frames[frame].mean.xzy + sway);
#else ifdef WRONG_MEAN_ORDER
    return normalize(wave_frames[frame].mean + sway.xzy);
#else
    return normalize((wave_frames[frame].mean + sway).xzy);
#endif
}

// Ward's isotropic lobe, times the cosine of the light. The cosines are of eye, light and half vector.
fn ward(cosines: vec3<f32>, roughness: f32) -> f32 {
    let spread = roughness * roughness;
    let tangent_squared = 1.0 / (cosines.z * cosines.z) - 1.0;
    return exp(-tangent_squared / spread) * sqrt(cosines.y / cosines.x) / (4.0 * PI * spread);
}

fn ocean_surface(material: Material, surface: Surface) -> vec4<f32> {
    let least_fresnel = material.strength;
    let roughness = material.extra.x;

    let normal = wave_normal(material, surface.uv);
    let to_eye = normalize(view.eye - surface.world_position);
    let cosines = max(normal * mat3x3(to_eye, view.to_sun, normalize(to_eye + view.to_sun)), vec3(0.05));
    let fresnel = least_fresnel + (1.0 - least_fresnel) * pow(abs(1.0 - cosines.x), 5.0);

    let body = material.colour * squared(sample_map(material.lightmap_layer, surface.uv_b).rgb);
    let sky = sample_environment(reflect(-to_eye, normal)) + ward(cosines, roughness) * view.sun_colour;
    return vec4(mix(body, sky, fresnel), 1.0);
}

fn ocean_reflection(material: Material, surface: Surface) -> vec4<f32> {
    let bottom = material.extra.x;
    let top = material.extra.y;
    let clear = saturate((top - surface.world_position.y) / (top - bottom));
#ifdef WRONG_LINEAR_HORIZON
    let horizon = material.colour;
#else
    let horizon = squared(material.colour);
#endif
    return vec4(mix(horizon, squared(sample_map(material.first_layer, surface.uv).rgb), clear), clear);
}
