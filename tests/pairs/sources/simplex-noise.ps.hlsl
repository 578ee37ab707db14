// A dissolve whose edge follows 2D simplex noise.
cbuffer Dissolve : register(b0) { float3 edgeColor; float progress; };
Texture2D albedo : register(t0);
SamplerState albedoSampler : register(s0);

float3 Wrap(float3 x) { return x - floor(x / 289) * 289; }
float3 Permute(float3 x) { return Wrap((x * 34 + 1) * x); }

float Simplex(float2 v) {
    const float4 C = float4(0.211324865, 0.366025404, -0.577350269, 0.024390244);
    float2 i = floor(v + dot(v, C.yy)), x0 = v - i + dot(i, C.xx);
    float2 i1 = x0.x > x0.y ? float2(1, 0) : float2(0, 1);
    float4 x12 = x0.xyxy + C.xxzz - float4(i1, 0, 0);
    float3 p = Permute(Permute(i.y + float3(0, i1.y, 1)) + i.x + float3(0, i1.x, 1));
    float3 m = max(0.5 - float3(dot(x0, x0), dot(x12.xy, x12.xy), dot(x12.zw, x12.zw)), 0);
    float3 x = 2 * frac(p * C.w) - 1, h = abs(x) - 0.5, a = x - floor(x + 0.5);
    m = m * m * m * m * (1.79284291 - 0.85373472 * (a * a + h * h));
    return 130 * dot(m, float3(a.x * x0.x + h.x * x0.y, a.yz * x12.xz + h.yz * x12.yw));
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 color = albedo.Sample(albedoSampler, uv);
    float margin = Simplex(frac(uv) * 8) * 0.5 + 0.5 - saturate(progress) * 0.8;
    clip(margin);
    return float4(color.rgb + edgeColor * saturate(1 - margin * 10), color.a);
}
