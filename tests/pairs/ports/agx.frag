#version 330 core
layout(std140) uniform Look { vec3 slope; float saturation; vec3 offset; float stops; };
uniform sampler2D scene;
in vec2 uv;
out vec4 fragColor;

const mat3 INSET = mat3(0.842479062, 0.0423282423, 0.0423756549, 0.0784336, 0.878468636, 0.0784336, 0.0792237451, 0.0791661275, 0.879142974);
const mat3 OUTSET = mat3(1.19687901, -0.0528968518, -0.0529716355, -0.0980208811, 1.15190313, -0.0980434501, -0.0990297441, -0.0989611768, 1.15107367);
const float MIN_EV = -12.47393, MAX_EV = 4.026069;

void main() {
    vec3 x = INSET * (max(texture(scene, uv).rgb, 0.0) * exp2(clamp(stops, -10.0, 10.0)));
    x = (clamp(log2(max(x, 1e-10)), MIN_EV, MAX_EV) - MIN_EV) / (MAX_EV - MIN_EV);
    // Horner's form of the sigmoid.
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    x = x * slope + offset;
    fragColor = vec4(OUTSET * mix(vec3(dot(x, vec3(0.2126, 0.7152, 0.0722))), x, saturation), 1.0);
}
