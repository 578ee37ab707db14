#version 450
#extension GL_GOOGLE_include_directive : require
#include "plane.glsl"

layout(binding = 18) uniform texture2D galaxy;
layout(binding = 3) uniform sampler galaxy_sampler;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 fromEye;
layout(location = 0) out vec4 colour;

void main() {
    float edgeOn = pow(abs(dot(normalize(normal), fromEye)) / length(fromEye), plane.facingPower);
    float near = clamp((dot(fromEye, plane.forward) - plane.fadeStart) / plane.fadeRange, 0.0, 1.0);
    colour = texture(sampler2D(galaxy, galaxy_sampler), uv);
    colour *= vec4(vec3(plane.brightness * plane.hdrWrite), edgeOn * near);
}
