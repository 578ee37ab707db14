#version 450

layout(quads, equal_spacing, cw) in;

layout(binding = 0) uniform Terrain {
    mat4 clip_from_world;
    float factor;
    float height;
};

layout(location = 0) in vec3 corner[];
layout(location = 0) out vec3 colour;

void main() {
    vec2 uv = gl_TessCoord.xy;
    vec2 arch = 4.0 * uv * (1.0 - uv);
    colour = vec3(uv, arch.x * arch.y);
    vec3 world = mix(mix(corner[0], corner[2], uv.y), mix(corner[1], corner[3], uv.y), uv.x);
    gl_Position = clip_from_world * vec4(world + vec3(0.0, height * colour.z, 0.0), 1.0);
}
