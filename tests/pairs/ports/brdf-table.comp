#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rg32f) uniform writeonly image2D table;

const uint SAMPLES = 32u;
const float PI = 3.14159265;

float schlickGgx(float cosine, float k) { return cosine / (cosine * (1.0 - k) + k); }

vec3 importanceSample(uint i, float a) {
    float phi = 2.0 * PI * float(i) / float(SAMPLES), u = float(bitfieldReverse(i) >> 8) / 16777216.0;
    float cosTheta = sqrt((1.0 - u) / (1.0 + (a * a - 1.0) * u));
    return vec3(vec2(cos(phi), sin(phi)) * sqrt(max(1.0 - cosTheta * cosTheta, 0.0)), cosTheta);
}

void main() {
    vec2 uv = (vec2(gl_GlobalInvocationID.xy % 32u) + 0.5) / 32.0;
    float NdotV = uv.x, roughness = mix(0.2, 1.0, uv.y), a = roughness * roughness;
    vec3 V = vec3(sqrt(1.0 - NdotV * NdotV), 0.0, NdotV);
    float scale = 0.0, bias = 0.0;
    for (uint i = 0u; i < SAMPLES; ++i) {
        vec3 H = importanceSample(i, a);
        float VdotH = clamp(dot(V, H), 0.0, 1.0), NdotL = max(2.0 * VdotH * H.z - NdotV, 0.0);
        float visibility = schlickGgx(NdotL, a / 2.0) * schlickGgx(NdotV, a / 2.0) * VdotH / (H.z * NdotV);
        float Fc = pow(1.0 - VdotH, 5.0);
        scale += (1.0 - Fc) * visibility;
        bias += Fc * visibility;
    }
    imageStore(table, ivec2(gl_GlobalInvocationID.xy), vec4(scale, bias, 0.0, 0.0) / float(SAMPLES));
}
