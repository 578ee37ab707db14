#version 450
layout(binding = 0) uniform Occlusion { float radius, bias, intensity, rotation; };
layout(binding = 1) uniform sampler2D positions;
layout(binding = 2) uniform sampler2D normals;
layout(location = 0) in vec2 uv;
layout(location = 0) out float visibility;

const int TAPS = 6;
const float GOLDEN_ANGLE = 2.39996, TAU = 6.2831853;

void main() {
    vec3 origin = textureLod(positions, uv, 0.0).xyz;
    vec3 normal = 2.0 * textureLod(normals, uv, 0.0).xyz - 1.0;
    float stride = clamp(radius, 0.0, 1.0) / float(TAPS), occlusion = 0.0;
    for (int i = 0; i < TAPS; ++i) {
        float angle = float(i) * GOLDEN_ANGLE + TAU * fract(rotation);
        vec3 v = textureLod(positions, uv + vec2(cos(angle), sin(angle)) * (stride * (float(i) + 0.5)), 0.0).xyz - origin;
        occlusion += max(0.0, dot(v, normal) - bias) / (0.01 + dot(v, v));
    }
    visibility = float(TAPS) / (float(TAPS) + occlusion * abs(intensity));
}
