struct Spot { position: vec3f, radius: f32, color: vec3f, cone_scale: f32, direction: vec3f, cone_offset: f32 }
struct Camera { unproject: vec4f, depth_to_view: vec2f, light_count: u32 }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> spots: array<Spot>;
@group(1) @binding(0) var albedo_buffer: texture_2d<f32>;
@group(1) @binding(1) var normal_buffer: texture_2d<f32>;
@group(1) @binding(2) var depth_buffer: texture_2d<f32>;

fn octahedral_decode(encoded: vec2f) -> vec3f {
    let f = saturate(encoded) * 2.0 - 1.0;
    let z = 1.0 - abs(f.x) - abs(f.y);
    let t = saturate(-z);
    return normalize(vec3(f + select(vec2(t), vec2(-t), f >= vec2(0.0)), z));
}

fn spot_light(spot: Spot, p: vec3f, n: vec3f) -> vec3f {
    let to_light = spot.position - p;
    let squared = max(dot(to_light, to_light), 1e-4);
    let ratio = squared / max(spot.radius * spot.radius, 1e-4);
    let l = to_light / sqrt(squared);
    let shape = saturate(1.0 - ratio * ratio) * saturate(spot.cone_offset - dot(l, spot.direction) * spot.cone_scale);
    return spot.color * (saturate(dot(n, l)) * shape * shape / squared);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let z = 1.0 / max(textureLoad(depth_buffer, pixel, 0).r * camera.depth_to_view.x + camera.depth_to_view.y, 0.01);
    let p = z * vec3(position.xy * camera.unproject.xy + camera.unproject.zw, 1.0);
    let n = octahedral_decode(textureLoad(normal_buffer, pixel, 0).xy);
    var sum = vec3(0.02);
    for (var i = 0u; i < min(camera.light_count, 8u); i++) {
        sum += spot_light(spots[i], p, n);
    }
    return vec4(sum * textureLoad(albedo_buffer, pixel, 0).rgb, z);
}
