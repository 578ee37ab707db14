#version 450
layout(binding = 0) uniform Blur { vec2 stepSize; float sharpness; };
layout(binding = 1) uniform sampler2D occlusion;
layout(binding = 2) uniform sampler2D depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out float blurred;

void main() {
    float centre = textureLod(depths, uv, 0.0).r;
    vec2 sums = vec2(0.0);
    for (float r = -4.0; r <= 4.0; r += 1.0) {
        vec2 at = uv + r * stepSize;
        float gap = sharpness * (textureLod(depths, at, 0.0).r - centre);
        sums += exp2(-(r * r / 8.0 + gap * gap)) * vec2(textureLod(occlusion, at, 0.0).r, 1.0);
    }
    blurred = sums.x / sums.y;
}
