// A radial blur toward the sun, with decay.
cbuffer Shafts : register(b0) { float2 sun; float density; float decay; float3 sunColor; };
Texture2D mask : register(t0);
SamplerState linearClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 delta = (uv - sun) * density / 16;
    float3 sum = 0;
    float weight = 1;
    [unroll] for (int i = 0; i < 16; i++) {
        uv -= delta;
        sum += mask.SampleLevel(linearClamp, uv, 0).rgb * weight;
        weight *= saturate(decay);
    }
    return float4(sum * sunColor / 16, 1);
}
