// The fitted ACES curve between its two colour matrices, then sRGB.
cbuffer Tonemap : register(b0) { float exposure; float bloomStrength; };
Texture2D scene : register(t0);
Texture2D bloom : register(t1);
SamplerState linearClamp : register(s0);

static const float3x3 ToAces = { 0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777 };
static const float3x3 FromAces = { 1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602 };

float3 Fit(float3 v) {
    float3 a = v * (v + 0.0245786) - 0.000090537;
    float3 b = v * (0.983729 * v + 0.4329510) + 0.238081;
    return a / b;
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = scene.Sample(linearClamp, uv).rgb + bloom.Sample(linearClamp, uv).rgb * bloomStrength;
    color = saturate(mul(FromAces, Fit(mul(ToAces, max(color * exposure, 0)))));
    color = color <= 0.0031308 ? color * 12.92 : 1.055 * pow(color, 1.0 / 2.4) - 0.055;
    return float4(color, dot(color, float3(0.299, 0.587, 0.114)));
}
