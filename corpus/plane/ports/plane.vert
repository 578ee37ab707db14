#version 450
// Plane in GLSL, over a mesh that is already decoded to floats.
#extension GL_GOOGLE_include_directive : require
#include "plane.glsl"

layout(location = 0) in vec3 meshPosition;
layout(location = 1) in vec3 meshNormal;
layout(location = 2) in vec2 meshUv;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec3 fromEye;

void main() {
    vec4 q = vec4(plane.packedOrientation) * uintBitsToFloat(0x38000100u) - 1.0;
    mat3 crossWithQ = mat3(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
    mat3 axes = mat3(1.0) + 2.0 * (q.w * crossWithQ + crossWithQ * crossWithQ);
    uv = meshUv;
    normal = axes * meshNormal;
    fromEye = plane.scale * (axes * meshPosition) - (plane.eye - plane.centre);
    gl_Position = plane.clipFromRelative * vec4(fromEye, 1.0);
}
