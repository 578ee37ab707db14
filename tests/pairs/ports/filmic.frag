#version 450
layout(binding = 0) uniform cb0 { float key, whitePoint, vignette, gamma; };
layout(binding = 1) uniform sampler2D t0;
layout(binding = 2) uniform sampler2D t1;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fragColor;

const float A = 0.15, B = 0.50, C = 0.10, D = 0.20, E = 0.02, F = 0.30;

vec3 curve(vec3 x) {
    return ((x * (A * x + C * B) + D * E) / (x * (A * x + B) + D * F)) - E / F;
}

void main() {
    vec4 hdr = texture(t0, uv);
    float exposure = key / max(texelFetch(t1, ivec2(0), 0).r, 0.001);
    vec3 whiteScale = 1.0 / curve(vec3(max(whitePoint, 1.0)));
    vec3 color = curve(2.0 * max(hdr.rgb * exposure, 0.0)) * whiteScale;
    color *= clamp(1.0 - vignette * dot(uv - 0.5, uv - 0.5), 0.0, 1.0);
    fragColor = vec4(pow(max(color, 1e-3), vec3(1.0 / clamp(gamma, 1.0, 3.0))), hdr.a);
}
