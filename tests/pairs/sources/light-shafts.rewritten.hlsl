// A real loop, which places each tap from the start instead of stepping.
cbuffer Shafts : register(b0) { float2 sun; float density; float decay; float3 sunColor; };
Texture2D mask : register(t0);
SamplerState linearClamp : register(s0);

#define TAPS 16

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 toSun = (sun - uv) * density;
    float3 sum = 0;
    float weight = 1.0 / TAPS;
    [loop] for (uint tap = 1; tap <= TAPS; tap++) {
        sum += weight * mask.SampleLevel(linearClamp, uv + toSun * tap / TAPS, 0).rgb;
        weight *= saturate(decay);
    }
    return float4(sunColor * sum, 1);
}
