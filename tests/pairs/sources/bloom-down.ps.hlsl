// A 13-tap downsample with a soft threshold.
cbuffer Bloom : register(b0) { float2 texel; float threshold; float knee; };
Texture2D source : register(t0);
SamplerState linearClamp : register(s0);

float3 Tap(float2 uv, float x, float y) { return source.SampleLevel(linearClamp, uv + texel * float2(x, y), 0).rgb; }

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 a = Tap(uv, -2, -2), b = Tap(uv, 0, -2), c = Tap(uv, 2, -2);
    float3 d = Tap(uv, -2, 0), e = Tap(uv, 0, 0), f = Tap(uv, 2, 0);
    float3 g = Tap(uv, -2, 2), h = Tap(uv, 0, 2), i = Tap(uv, 2, 2);
    float3 color = (Tap(uv, -1, -1) + Tap(uv, 1, -1) + Tap(uv, -1, 1) + Tap(uv, 1, 1)) * 0.125;
    color += (a + b + d + e) * 0.03125;
    color += (b + c + e + f) * 0.03125;
    color += (d + e + g + h) * 0.03125;
    color += (e + f + h + i) * 0.03125;
    float brightness = max(color.r, max(color.g, color.b)), k = max(knee, 1e-3);
    float soft = clamp(brightness - threshold + k, 0, 2 * k);
    return float4(color * max(soft * soft / (4 * k), brightness - threshold) / max(brightness, 1e-4), 1);
}
