#version 450
layout(binding = 0) uniform Upscale { vec2 ratio; };
layout(binding = 1) uniform sampler2D source;
layout(location = 0) out vec4 fragColor;

vec4 spline(vec4 a, vec4 b, vec4 c, vec4 d, float t) {
    return b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
}

vec4 fetch(ivec2 p) { return texelFetch(source, clamp(p, ivec2(0), textureSize(source, 0) - 1), 0); }

vec4 row(ivec2 p, float t) {
    return spline(fetch(p - ivec2(1, 0)), fetch(p), fetch(p + ivec2(1, 0)), fetch(p + ivec2(2, 0)), t);
}

void main() {
    vec2 at = gl_FragCoord.xy * clamp(ratio, 0.25, 1.0) - 0.5, t = fract(at);
    ivec2 p = ivec2(floor(at));
    fragColor = spline(row(p - ivec2(0, 1), t.x), row(p, t.x), row(p + ivec2(0, 1), t.x), row(p + ivec2(0, 2), t.x), t.y);
}
