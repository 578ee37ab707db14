#version 450
layout(set = 0, binding = 0) uniform Camera { mat4 viewProjection; mat4 lightProjection; vec3 eye; float fogScale; } camera;
layout(push_constant) uniform Object { mat4 model; vec4 uvTransform; } object;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 vShadow;
layout(location = 1) out vec4 vTangent;
layout(location = 2) out vec4 vNormalAndFog;
layout(location = 3) out vec2 vUv;

void main() {
    // The matrices are multiplied first.
    gl_Position = camera.viewProjection * object.model * vec4(position, 1.0);
    vec4 world = object.model * vec4(position, 1.0);
    vShadow = camera.lightProjection * world;
    vTangent = vec4(normalize(mat3(object.model) * tangent.xyz), tangent.w);
    vNormalAndFog = vec4(normalize(mat3(object.model) * normal), clamp(length(world.xyz - camera.eye) * camera.fogScale, 0.0, 1.0));
    vUv = uv * object.uvTransform.xy + object.uvTransform.zw;
}
