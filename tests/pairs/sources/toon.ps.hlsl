// Cel shading with a ramp, a rim, a hair highlight and per-region colours.
cbuffer Character : register(b0) { float4 shadowColors[4]; float3 light; float rimWidth; float3 rimColor; float shift; };
Texture2D diffuse : register(t0);
Texture2D lightMap : register(t1);
SamplerState surfaceSampler : register(s0);

float4 main(float4 position : SV_Position, float3 normal : NORMAL0, float3 tangent : TANGENT0, float3 view : TEXCOORD0, float2 uv : TEXCOORD1) : SV_Target {
    float4 base = diffuse.Sample(surfaceSampler, uv), masks = lightMap.Sample(surfaceSampler, uv);
    float3 shadow = masks.a > 0.75 ? shadowColors[3].rgb : masks.a > 0.5 ? shadowColors[2].rgb : masks.a > 0.25 ? shadowColors[1].rgb : shadowColors[0].rgb;
    float lit = smoothstep(0.45, 0.55, (dot(normal, light) * 0.5 + 0.5) * masks.g * 2);
    float3 color = base.rgb * lerp(shadow, 1, lit);
    float along = clamp(dot(tangent + normal * shift, light + view) * 0.5, -1, 1);
    color += masks.r * lit * pow(1 - along * along, 8);
    color += rimColor * step(1 - rimWidth, 1 - saturate(dot(normal, view))) * masks.b;
    return float4(color, base.a);
}
