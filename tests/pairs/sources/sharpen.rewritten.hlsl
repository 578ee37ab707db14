// Texel offsets in the loads, and the ring summed before it is weighted.
cbuffer cb0 : register(b0) { float4 cb0[1]; };
Texture2D<float4> t0 : register(t0);

float4 main(float4 v0 : SV_Position) : SV_Target {
    int3 p = int3(v0.xy, 0);
    float3 centre = saturate(t0.Load(p).rgb), low = centre, high = centre, ring = 0;
    const int2 offsets[4] = { int2(0, -1), int2(-1, 0), int2(1, 0), int2(0, 1) };
    [unroll] for (int i = 0; i < 4; i++) {
        float3 tap = saturate(t0.Load(p, offsets[i]).rgb);
        low = min(low, tap);
        high = max(high, tap);
        ring += tap;
    }
    float3 weight = sqrt(saturate(min(low, 1 - high) * rcp(max(high, 1e-4)))) / (3 * saturate(cb0[0].x) - 8);
    return float4(saturate((ring * weight + centre) * rcp(4 * weight + 1)), 1);
}
