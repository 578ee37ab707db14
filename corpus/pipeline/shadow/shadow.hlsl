// A shadow map, and a surface that compares against it with four filtered taps.

cbuffer View : register(b0)
{
    row_major float4x4 ViewProjection;
    row_major float4x4 LightProjection;
    float Bias;
    float TexelSize;
};

Texture2D<float> ShadowMap : register(t0);
SamplerComparisonState LessEqual : register(s0);

struct Pixel
{
    float4 position : SV_Position;
    float4 light : TEXCOORD;
};

Pixel vs(float3 world : POSITION)
{
    Pixel p;
    p.position = mul(float4(world, 1), ViewProjection);
    p.light = mul(float4(world, 1), LightProjection);
    return p;
}

float4 ps(Pixel p) : SV_Target
{
    float2 uv = p.light.xy * float2(0.5, -0.5) + 0.5;
    float lit = 0;
    [unroll] for (int i = 0; i < 4; i++)
    {
        float2 offset = float2(i % 2, i / 2) - 0.5;
        lit += ShadowMap.SampleCmpLevelZero(LessEqual, uv + offset * TexelSize, p.light.z - Bias) / 4;
    }
    return float4(lerp(float3(0.1, 0.12, 0.2), float3(1, 0.9, 0.7), lit), 1);
}
