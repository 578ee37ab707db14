#define_import_path world::bindings

struct Fog {
    colour: vec3<f32>,
    most: f32,
    near: f32,
    far: f32,
    power: f32,
}

struct View {
    eye: vec3<f32>,
    time: f32,
    to_sun: vec3<f32>,
    exposure: f32,
    sun_colour: vec3<f32>,
    fog: Fog,
}

struct Mesh {
    material_slot: u32,
}

// One record serves every family, and each reads what it needs.
struct Material {
    family: u32,
    first_layer: u32,
    second_layer: u32,
    lightmap_layer: u32,
    colour: vec3<f32>,
    strength: f32,
    scale: vec4<f32>,
    scroll: vec4<f32>,
    extra: vec4<f32>,
}

struct Surface {
    @location(0) world_position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) uv_b: vec2<f32>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var environment: texture_cube<f32>;

@group(1) @binding(0) var<uniform> mesh: Mesh;

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<storage> materials: array<Material>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var maps: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var map_sampler: sampler;

fn sample_map(layer: u32, uv: vec2<f32>) -> vec4<f32> {
    return textureSample(maps, map_sampler, uv, layer);
}

fn sample_environment(direction: vec3<f32>) -> vec3<f32> {
    return textureSample(environment, map_sampler, direction).rgb;
}

// The game's stand-in for an sRGB decode.
fn squared(colour: vec3<f32>) -> vec3<f32> {
    return colour * colour;
}
