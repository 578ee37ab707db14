// One direction of a 13-tap Gaussian.
cbuffer Blur : register(b0) { float2 direction; };
Texture2D source : register(t0);
SamplerState linearClamp : register(s0);

static const float Weights[7] = { 0.199676, 0.176213, 0.121109, 0.064825, 0.027023, 0.008773, 0.002218 };

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 sum = 0;
    [unroll] for (int i = -6; i <= 6; i++) sum += source.Sample(linearClamp, uv + direction * i) * Weights[abs(i)];
    return sum;
}
