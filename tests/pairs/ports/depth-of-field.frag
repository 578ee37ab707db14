#version 450
layout(binding = 0) uniform Lens { vec2 texel; float focus; float aperture; vec2 depthToView; };
layout(binding = 1) uniform sampler2D scene;
layout(binding = 2) uniform sampler2D depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fragColor;

const vec2 DISC[8] = vec2[](vec2(0.5, 0), vec2(0, 0.5), vec2(-0.5, 0), vec2(0, -0.5),
    vec2(0.7071, 0.7071), vec2(-0.7071, 0.7071), vec2(-0.7071, -0.7071), vec2(0.7071, -0.7071));

float confusion(vec2 at) {
    float inverseZ = max(textureLod(depths, at, 0.0).r * depthToView.x + depthToView.y, 1e-3);
    return min(abs(aperture * (1.0 - focus * inverseZ)), 8.0);
}

void main() {
    float radius = confusion(uv);
    vec3 sum = textureLod(scene, uv, 0.0).rgb;
    float total = 1.0;
    for (int i = 0; i < DISC.length(); ++i) {
        vec2 offset = DISC[i] * radius;
        vec2 at = uv + offset * texel;
        float weight = clamp(confusion(at) - length(offset) + 1.0, 0.0, 1.0);
        sum += textureLod(scene, at, 0.0).rgb * weight;
        total += weight;
    }
    fragColor = vec4(sum / total, radius * 0.125);
}
