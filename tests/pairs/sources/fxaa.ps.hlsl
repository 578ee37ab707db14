// Edge-directed anti-aliasing from five luma taps.
cbuffer Screen : register(b0) { float2 texel; };
Texture2D image : register(t0);
SamplerState linearClamp : register(s0);

float3 Tap(float2 uv) { return image.SampleLevel(linearClamp, uv, 0).rgb; }
float Luma(float3 c) { return dot(c, float3(0.299, 0.587, 0.114)); }

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float nw = Luma(Tap(uv + float2(-1, -1) * texel)), ne = Luma(Tap(uv + float2(1, -1) * texel));
    float sw = Luma(Tap(uv + float2(-1, 1) * texel)), se = Luma(Tap(uv + float2(1, 1) * texel));
    float m = Luma(Tap(uv));
    float lowest = min(m, min(min(nw, ne), min(sw, se))), highest = max(m, max(max(nw, ne), max(sw, se)));
    float2 dir = float2(-((nw + ne) - (sw + se)), (nw + sw) - (ne + se));
    float reduce = max((nw + ne + sw + se) * (0.25 / 8), 1.0 / 128);
    dir = clamp(dir / (min(abs(dir.x), abs(dir.y)) + reduce), -8, 8) * texel;
    float3 a = 0.5 * (Tap(uv + dir * (1.0 / 3 - 0.5)) + Tap(uv + dir * (2.0 / 3 - 0.5)));
    float3 b = a * 0.5 + 0.25 * (Tap(uv - dir * 0.5) + Tap(uv + dir * 0.5));
    return float4(Luma(b) < lowest || Luma(b) > highest ? a : b, 1);
}
