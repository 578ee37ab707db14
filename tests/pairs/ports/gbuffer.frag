#version 450
layout(binding = 0) uniform Material { vec4 tint; vec4 uvTransform; float cutoff; float bumpScale; uint materialId; };
layout(binding = 1) uniform sampler2D albedoMap;
layout(binding = 2) uniform sampler2D normalMap;
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 tangent;
layout(location = 2) in vec3 bitangent;
layout(location = 3) in vec2 texCoord;
layout(location = 0) out vec4 gAlbedo;
layout(location = 1) out vec2 gNormal;
layout(location = 2) out uint gId;

vec2 signNotZero(vec2 v) { return vec2(v.x >= 0.0 ? 1.0 : -1.0, v.y >= 0.0 ? 1.0 : -1.0); }

void main() {
    vec2 uv = fma(texCoord, uvTransform.xy, uvTransform.zw);
    gAlbedo = tint * texture(albedoMap, uv);
    vec3 bump;
    bump.xy = bumpScale * (texture(normalMap, uv).wy * 2.0 - 1.0);
    bump.z = sqrt(1.0 - min(dot(bump.xy, bump.xy), 1.0));
    if (gAlbedo.a < cutoff) discard;

    vec3 n = mat3(tangent, bitangent, normal) * bump;
    if (!gl_FrontFacing) n = -n;
    vec2 p = n.xy * (1.0 / (dot(abs(n), vec3(1.0)) + 1e-6));
    gNormal = 0.5 + 0.5 * (n.z < 0.0 ? (1.0 - abs(p.yx)) * signNotZero(p) : p);
    gId = bitfieldInsert(gl_FrontFacing ? 0u : 0x80u, materialId, 8, 16);
}
