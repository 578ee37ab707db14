struct Frustum { planes: array<vec4f, 6>, eye: vec3f, lod_distances: vec4f }
@group(0) @binding(0) var<uniform> frustum: Frustum;
@group(0) @binding(1) var<storage, read> spheres: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> results: array<u32>;
@group(0) @binding(3) var<storage, read_write> visible_count: array<atomic<u32>>;

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let sphere = spheres[id.x];
    var outside = 0u;
    for (var i = 0u; i < 6u; i++) {
        outside |= u32(dot(frustum.planes[i], vec4(sphere.xyz, 1.0)) < -sphere.w) << i;
    }
    let beyond = vec4u(vec4(distance(frustum.eye, sphere.xyz)) > frustum.lod_distances);
    let lod = beyond.x + beyond.y + beyond.z + beyond.w;
    results[id.x] = outside + lod * 256u + countOneBits(outside) * 65536u;
    if outside == 0u {
        atomicAdd(&visible_count[lod], 1u);
    }
}
