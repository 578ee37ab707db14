// White balance, contrast, split toning, a channel mixer, and lift, gamma and gain.
cbuffer Grading : register(b0) {
    float3 balance; float contrast;
    float3 shadows; float split;
    float3 highlights; float saturation;
    float4 mixer[3];
    float4 lift, gammas, gain;
};
Texture2D source : register(t0);
SamplerState sourceSampler : register(s0);

static const float3x3 ToLms = { 0.390405, 0.549941, 0.00892632, 0.0708416, 0.963172, 0.00135775, 0.0231082, 0.128021, 0.936245 };
static const float3x3 FromLms = { 2.85847, -1.62879, -0.024891, -0.210182, 1.1582, 0.000324281, -0.041812, -0.118169, 1.06867 };

float Luma(float3 c) { return dot(c, float3(0.2126729, 0.7151522, 0.072175)); }

float3 SoftLight(float3 base, float3 blend) {
    float3 dark = 2 * base * blend + base * base * (1 - 2 * blend);
    float3 light = sqrt(base) * (2 * blend - 1) + 2 * base * (1 - blend);
    return lerp(dark, light, step(0.5, blend));
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 texel = source.Sample(sourceSampler, uv);
    float3 c = mul(FromLms, mul(ToLms, texel.rgb) * balance);
    c = saturate((c - 0.18) * contrast + 0.18);
    float t = saturate(Luma(c) + split);
    c = saturate(SoftLight(c, lerp(0.5, saturate(shadows), 1 - t)));
    c = SoftLight(c, lerp(0.5, saturate(highlights), t));
    c = float3(dot(c, mixer[0].rgb), dot(c, mixer[1].rgb), dot(c, mixer[2].rgb));
    c = pow(max(c * gain.rgb + lift.rgb, 1e-4), clamp(gammas.rgb, 0.25, 4));
    return float4(Luma(c) + saturation * (c - Luma(c)), texel.a);
}
