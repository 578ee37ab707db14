#version 450
layout(binding = 0) uniform Camera { mat4 viewProjection; };
layout(std430, binding = 1) readonly buffer Bones { mat2x4 bones[]; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec2 joints;
layout(location = 3) in float weight;
layout(location = 0) out vec3 worldNormal;

vec3 rotate(vec4 q, vec3 v) {
    vec3 t = 2.0 * cross(q.xyz, v);
    return v + q.w * t + cross(q.xyz, t);
}

void main() {
    mat2x4 a = bones[joints.x & 15u], b = bones[joints.y & 15u];
    if (dot(a[0], b[0]) < 0.0) b = -b;
    mat2x4 q = a * weight + b * (1.0 - weight);
    q /= sqrt(max(dot(q[0], q[0]), 1e-6));
    vec3 translation = 2.0 * (q[0].w * q[1].xyz - q[1].w * q[0].xyz + cross(q[0].xyz, q[1].xyz));
    gl_Position = viewProjection * vec4(rotate(q[0], position) + translation, 1.0);
    worldNormal = rotate(q[0], normal);
}
