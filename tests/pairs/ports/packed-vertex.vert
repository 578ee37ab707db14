#version 450
layout(binding = 2) uniform Mesh { mat4 transform; vec3 boundsMin; vec3 boundsSize; };
layout(location = 0) in uvec4 words;
layout(location = 0) out vec4 normal;
layout(location = 1) out vec2 uv;

void main() {
    vec3 unit = vec3(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y).x);
    gl_Position = transform * vec4(unit * boundsSize + boundsMin, 1.0);
    int bits = int(words.z);
    ivec3 n = ivec3(bitfieldExtract(bits, 0, 10), bitfieldExtract(bits, 10, 10), bitfieldExtract(bits, 20, 10));
    normal = vec4(max(vec3(n) / 511.0, -1.0), bits < 0 ? -1.0 : 1.0);
    uv = unpackHalf2x16(words.w & 0xBFFFBFFFu);
}
