#version 450
layout(binding = 0) uniform Parallax { float depthScale; };
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2D heightMap;
layout(location = 0) in vec2 texCoords;
layout(location = 1) in vec3 view;
layout(location = 0) out vec4 fragColor;

const float LAYER = 1.0 / 16.0;

void main() {
    vec2 dx = dFdxCoarse(texCoords), dy = dFdyCoarse(texCoords), uv = texCoords;
    vec2 delta = clamp(view.xy / (abs(view.z) + 0.42), -4.0, 4.0) * clamp(depthScale, 0.0, 1.0) * (LAYER / 4.0);
    float ray = 0.0, surface = clamp(textureGrad(heightMap, uv, dx, dy).r, 0.0, 1.0), previous = surface;
    // The surface is never below 1, so this ends within sixteen layers.
    while (ray < surface) {
        uv -= delta;
        previous = surface;
        surface = clamp(textureGrad(heightMap, uv, dx, dy).r, 0.0, 1.0);
        ray += LAYER;
    }
    float after = surface - ray, before = previous - ray + LAYER;
    fragColor = (1.0 - ray / 2.0) * textureGrad(albedo, uv + delta * (after / (after - before)), dx, dy);
}
