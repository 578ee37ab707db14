// The luminance cancelled out of the ratio, and the blend written as weights.
cbuffer Settings : register(b2) { float4 tintAndWhite; float saturation; };
Texture2D scene : register(t0);
SamplerState sceneSampler : register(s0);

float Luminance(float3 c) { return 0.2126 * c.r + 0.7152 * c.g + 0.0722 * c.b; }

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = max(0, tintAndWhite.rgb * scene.Sample(sceneSampler, uv).rgb);
    float luma = max(1e-4, Luminance(color));
    float inverseWhite = rcp(max(tintAndWhite.w, 0.1));
    float scale = (1 + luma * inverseWhite * inverseWhite) / (luma + 1);
    return float4(scale * (color * saturation + luma * (1 - saturation)), 1);
}
