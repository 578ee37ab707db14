// AgX: a log encoding, a polynomial sigmoid and a look.
cbuffer Look : register(b0) { float3 slope; float saturation; float3 offset; float stops; };
Texture2D scene : register(t0);
SamplerState sceneSampler : register(s0);

static const float3x3 Inset = { 0.842479062, 0.0784336, 0.0792237451, 0.0423282423, 0.878468636, 0.0791661275, 0.0423756549, 0.0784336, 0.879142974 };
static const float3x3 Outset = { 1.19687901, -0.0980208811, -0.0990297441, -0.0528968518, 1.15190313, -0.0989611768, -0.0529716355, -0.0980434501, 1.15107367 };

float3 Sigmoid(float3 x) {
    float3 x2 = x * x, x4 = x2 * x2;
    return 15.5 * x4 * x2 - 40.14 * x4 * x + 31.96 * x4 - 6.868 * x2 * x + 0.4298 * x2 + 0.1191 * x - 0.00232;
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = mul(Inset, max(scene.Sample(sceneSampler, uv).rgb, 0) * exp2(clamp(stops, -10, 10)));
    color = (clamp(log2(max(color, 1e-10)), -12.47393, 4.026069) + 12.47393) / (4.026069 + 12.47393);
    color = Sigmoid(color) * slope + offset;
    float luma = dot(color, float3(0.2126, 0.7152, 0.0722));
    return float4(mul(Outset, luma + saturation * (color - luma)), 1);
}
