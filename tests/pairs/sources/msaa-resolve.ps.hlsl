// Resolves four samples, each weighted by its inverse brightness.
cbuffer Resolve : register(b0) { float exposure; };
Texture2DMS<float4, 4> samples : register(t0);

float4 main(float4 position : SV_Position) : SV_Target {
    float4 sum = 0;
    [unroll] for (int i = 0; i < 4; i++) {
        float3 c = max(samples.Load(position.xy, i).rgb, 0);
        sum += float4(c, 1) * rcp(1 + max(c.r, max(c.g, c.b)) * abs(exposure));
    }
    return float4(sum.rgb / sum.a, 1);
}
