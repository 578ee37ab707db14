#version 450
layout(binding = 0) uniform Clouds { vec3 skyColor; float cover; vec3 cloudColor; float scale; vec2 wind; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fragColor;

float hash(ivec2 p) {
    uint h = uint(p.x) * 374761393u + uint(p.y) * 668265263u;
    h = (h ^ (h >> 13)) * 1274126177u;
    return float(h >> 8) * (1.0 / 16777216.0);
}

float valueNoise(vec2 p) {
    ivec2 i = ivec2(floor(p));
    float a = hash(i), b = hash(i + ivec2(1, 0)), c = hash(i + ivec2(0, 1)), d = hash(i + ivec2(1, 1));
    vec2 u = smoothstep(0.0, 1.0, fract(p));
    return mix(a, b, u.x) + (c - a) * u.y * (1.0 - u.x) + (d - b) * u.x * u.y;
}

void main() {
    vec2 p = clamp(uv * scale + wind, -1000.0, 1000.0);
    float sum = 0.0;
    for (float amplitude = 0.5; amplitude > 0.05; amplitude /= 2.0) {
        sum += amplitude * valueNoise(p);
        p = 2.0 * p + 17.0;
    }
    fragColor = vec4(mix(skyColor, cloudColor, clamp(2.0 * (sum + cover - 1.0), 0.0, 1.0)), sum);
}
