// Text from a multi-channel distance field, with an outline.
cbuffer Text : register(b0) { float4 outlineColor; float outlineWidth; };
Texture2D atlas : register(t0);
SamplerState atlasSampler : register(s0);

float4 main(float4 position : SV_Position, float4 color : COLOR0, float2 uv : TEXCOORD0) : SV_Target {
    float3 s = atlas.Sample(atlasSampler, uv).rgb;
    float distance = max(min(s.r, s.g), min(max(s.r, s.g), s.b)) - 0.5;
    float width = max(abs(ddx_fine(distance)) + abs(ddy_fine(distance)), 0.01);
    float fill = saturate(distance / width + 0.5), border = saturate((distance + outlineWidth) / width + 0.5);
    float4 result = lerp(outlineColor, color, fill);
    result.a *= border;
    return float4(result.rgb * result.a, result.a);
}
