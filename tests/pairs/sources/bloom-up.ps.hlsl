// A tent-filtered upsample added to the next level.
// fxc: -Qstrip_reflect
cbuffer Bloom : register(b0) { float3 tint; float scatter; };
Texture2D low : register(t0);
Texture2D high : register(t1);
SamplerState linearClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 sum = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++)
            sum += low.Sample(linearClamp, uv, int2(x, y)).rgb * (2 - abs(x)) * (2 - abs(y));
    return float4(lerp(high.Sample(linearClamp, uv).rgb, sum / 16 * tint, scatter), 1);
}
