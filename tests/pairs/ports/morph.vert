#version 450
layout(binding = 0) uniform Morph { mat4 current; mat4 previous; vec4 plane; vec3 weights; vec3 previousWeights; };
layout(location = 0) in vec3 base;
layout(location = 1) in vec3 targets[3];
layout(location = 0) out vec4 before;
out float gl_ClipDistance[1];

vec4 blend(vec3 w) {
    return vec4(base * (1.0 - w.x - w.y - w.z) + mat3(targets[0], targets[1], targets[2]) * w, 1.0);
}

void main() {
    vec4 now = blend(weights);
    gl_Position = current * now;
    before = previous * blend(previousWeights);
    gl_ClipDistance[0] = dot(now, plane);
}
