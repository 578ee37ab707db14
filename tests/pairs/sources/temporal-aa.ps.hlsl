// Blends reprojected history, clipped to the neighbourhood in YCoCg.
cbuffer Temporal : register(b0) { float feedback; float spread; };
Texture2D current : register(t0);
Texture2D history : register(t1);
Texture2D<float2> motion : register(t2);
SamplerState linearClamp : register(s0);

float3 ToYCoCg(float3 c) { return float3(dot(c, float3(0.25, 0.5, 0.25)), dot(c, float3(0.5, 0, -0.5)), dot(c, float3(-0.25, 0.5, -0.25))); }
float3 FromYCoCg(float3 c) { return float3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    int2 pixel = position.xy;
    float3 centre = ToYCoCg(current[pixel].rgb), low = centre, high = centre;
    [unroll] for (int i = 0; i < 9; i++) {
        float3 c = ToYCoCg(current.Load(int3(pixel + int2(i % 3 - 1, i / 3 - 1), 0)).rgb);
        low = min(low, c);
        high = max(high, c);
    }
    float2 before = uv - motion[pixel];
    float3 middle = (low + high) / 2, extent = (high - low) / 2 * clamp(spread, 0.5, 2) + 1e-3;
    float3 away = ToYCoCg(history.SampleLevel(linearClamp, before, 0).rgb) - middle;
    float3 units = abs(away / extent);
    float3 clipped = middle + away / max(1, max(units.x, max(units.y, units.z)));
    float weight = any(before != saturate(before)) ? 0 : saturate(feedback);
    return float4(FromYCoCg(lerp(centre, clipped, weight)), weight);
}
