// Shared by plane.vert and plane.frag.

layout(binding = 9, std140) uniform Plane {
    mat4 clipFromRelative;
    uvec4 packedOrientation;
    vec3 centre;
    float scale;
    vec3 eye;
    float hdrWrite;
    vec3 forward;
    float brightness;
    float facingPower;
    float fadeStart;
    float fadeRange;
} plane;
