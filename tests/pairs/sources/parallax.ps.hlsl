// Marches a height map until the ray goes under it.
cbuffer Parallax : register(b0) { float depthScale; };
Texture2D albedo : register(t0);
Texture2D<float> heightMap : register(t1);
SamplerState wrap : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0, float3 view : TEXCOORD1) : SV_Target {
    float2 dx = ddx_coarse(uv), dy = ddy_coarse(uv);
    float2 delta = clamp(view.xy / (abs(view.z) + 0.42), -4, 4) * saturate(depthScale) / 64;
    float ray = 0, surface = saturate(heightMap.SampleGrad(wrap, uv, dx, dy)), previous = surface;
    [loop] for (int i = 0; i < 16 && ray < surface; i++) {
        previous = surface;
        uv -= delta;
        ray += 1.0 / 16;
        surface = saturate(heightMap.SampleGrad(wrap, uv, dx, dy));
    }
    float after = ray - surface, before = previous - ray + 1.0 / 16;
    uv += delta * after / (after + before);
    return albedo.SampleGrad(wrap, uv, dx, dy) * (1 - 0.5 * ray);
}
