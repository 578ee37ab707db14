#version 450
layout(binding = 0) uniform Bloom { vec2 texel; float threshold; float knee; } bloom;
layout(binding = 1) uniform texture2D source;
layout(binding = 2) uniform sampler linearClamp;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

#define TAP(x, y) textureLod(sampler2D(source, linearClamp), uv + bloom.texel * vec2(x, y), 0.0).rgb

void main() {
    // Each tap once, with the weights of the overlapping boxes summed.
    vec3 color = TAP(0, 0) * 0.125;
    color += (TAP(-2, -2) + TAP(2, -2) + TAP(-2, 2) + TAP(2, 2)) * 0.03125;
    color += (TAP(0, -2) + TAP(-2, 0) + TAP(2, 0) + TAP(0, 2)) * 0.0625;
    color += (TAP(-1, -1) + TAP(1, -1) + TAP(-1, 1) + TAP(1, 1)) * 0.125;
    float brightness = max(max(color.r, color.g), color.b);
    float knee = max(bloom.knee, 1e-3);
    float soft = clamp(brightness - bloom.threshold + knee, 0.0, 2.0 * knee);
    float contribution = max(0.25 / knee * soft * soft, brightness - bloom.threshold) / max(brightness, 1e-4);
    result = vec4(color * contribution, 1.0);
}
