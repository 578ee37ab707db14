// Picks a cascade by depth, and filters it with nine comparisons.
cbuffer Shadows : register(b0) { float4x4 cascades[3]; float2 splits; float bias; float texel; };
Texture2DArray<float> shadowMap : register(t0);
SamplerComparisonState shadowSampler : register(s0);

float4 main(float4 position : SV_Position, float4 worldAndDepth : TEXCOORD0) : SV_Target {
    uint cascade = worldAndDepth.w > splits.y ? 2 : worldAndDepth.w > splits.x ? 1 : 0;
    float3 p = mul(cascades[cascade], float4(worldAndDepth.xyz, 1)).xyz;
    float2 uv = p.xy * float2(0.5, -0.5) + 0.5;
    float lit = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++)
            lit += shadowMap.SampleCmpLevelZero(shadowSampler, float3(uv + float2(x, y) * texel, cascade), saturate(p.z - bias));
    return float4(lit / 9, cascade * 0.5, saturate(uv));
}
