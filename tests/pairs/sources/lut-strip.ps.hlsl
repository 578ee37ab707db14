// A 16-cube grade unwrapped into a strip.
cbuffer Grade : register(b0) { float4 overlayColor; float3 colorScale; };
Texture2D scene : register(t0);
Texture2D strip : register(t1);
SamplerState linearClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = saturate(scene.Sample(linearClamp, uv).rgb * colorScale);
    float slice = floor(color.b * 14.9999);
    float between = color.b * 15 - slice;
    float2 at = float2(slice / 16 + color.r * 15 / 256 + 0.5 / 256, color.g * 15 / 16 + 0.5 / 16);
    float3 low = strip.SampleLevel(linearClamp, at, 0).rgb;
    float3 high = strip.SampleLevel(linearClamp, at + float2(1.0 / 16, 0), 0).rgb;
    return float4(lerp(lerp(low, high, between), overlayColor.rgb, overlayColor.a), 0);
}
