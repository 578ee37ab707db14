#version 450

layout(set = 0, binding = 0, std140) uniform Frame {
    layout(offset = 92) float hdrRead;
    layout(offset = 108) float hdrWrite;
};
layout(set = 0, binding = 1, std140) uniform Material {
    vec4 tintAndOpacity;
};
layout(set = 0, binding = 2) uniform sampler2D Atlas;

layout(location = 0) in vec2 uv;
layout(location = 1) in float strength;
layout(location = 0) out vec4 passed;

void main() {
    vec4 texel = texture(Atlas, uv);
    passed = vec4(1.0) - strength * (tintAndOpacity * vec4(texel.rgb, texel.a * texel.g));
    passed.rgb *= hdrRead * hdrWrite;
}
