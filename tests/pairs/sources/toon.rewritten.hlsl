// The region as an index, and the rim as a branch.
cbuffer Character : register(b0) { float4 shadowColors[4]; float3 light; float rimWidth; float3 rimColor; float shift; };
Texture2D diffuse : register(t0);
Texture2D lightMap : register(t1);
SamplerState surfaceSampler : register(s0);

struct Input { float4 position : SV_Position; float3 normal : NORMAL0; float3 tangent : TANGENT0; float3 view : TEXCOORD0; float2 uv : TEXCOORD1; };

float4 main(Input i) : SV_Target {
    float4 color = diffuse.Sample(surfaceSampler, i.uv);
    float4 masks = lightMap.Sample(surfaceSampler, i.uv);
    uint region = (masks.a > 0.25) + (masks.a > 0.5) + (masks.a > 0.75);
    float lit = smoothstep(0.45, 0.55, masks.g * (dot(i.normal, light) + 1));
    color.rgb *= shadowColors[region].rgb * (1 - lit) + lit;
    float along = min(abs(dot(i.tangent + shift * i.normal, 0.5 * (light + i.view))), 1);
    float highlight = (1 - along) * (1 + along);
    [unroll] for (int n = 0; n < 3; n++) highlight *= highlight;
    color.rgb += highlight * lit * masks.r;
    [branch] if (1 - saturate(dot(i.normal, i.view)) >= 1 - rimWidth) color.rgb += masks.b * rimColor;
    return color;
}
