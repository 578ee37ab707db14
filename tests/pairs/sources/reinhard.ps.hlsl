// Extended Reinhard on luminance, with a saturation control.
cbuffer Settings : register(b2) { float3 tint; float white; float saturation; };
Texture2D scene : register(t0);
SamplerState sceneSampler : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = max(scene.Sample(sceneSampler, uv).rgb * tint, 0);
    float luma = max(dot(color, float3(0.2126, 0.7152, 0.0722)), 1e-4);
    float w = max(white, 0.1);
    float mapped = luma * (1 + luma / (w * w)) / (1 + luma);
    color *= mapped / luma;
    return float4(lerp(mapped.xxx, color, saturation), 1);
}
