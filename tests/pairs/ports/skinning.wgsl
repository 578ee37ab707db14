struct Skeleton { bones: array<mat4x4f, 32> }
@group(0) @binding(0) var<uniform> camera: mat4x4f;
@group(1) @binding(0) var<uniform> skeleton: Skeleton;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) joints: vec4u,
    @location(4) weights: vec4f,
}

struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

// Blends the matrices, and transforms once.
@vertex
fn vertex(in: Vertex) -> VertexOutput {
    let j = in.joints % 32u;
    let skin = in.weights.x * skeleton.bones[j.x] + in.weights.y * skeleton.bones[j.y]
        + in.weights.z * skeleton.bones[j.z] + in.weights.w * skeleton.bones[j.w];
    let world = (skin * vec4(in.position, 1.0)).xyz;
    let normal = mat3x3(skin[0].xyz, skin[1].xyz, skin[2].xyz) * in.normal;
    return VertexOutput(camera * vec4(world, 1.0), world, normal, in.uv);
}
