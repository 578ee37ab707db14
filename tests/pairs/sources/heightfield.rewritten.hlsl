// The odd vertices by their low bit, and the height scaled after the differences.
cbuffer Patch : register(b0) { float4x4 viewProjection; float2 offset; float size; float height; float2 eye; float2 morphRange; float texel; };
Texture2D<float> heightMap : register(t0);
SamplerState linearClamp : register(s0);

#define TAP(at) heightMap.SampleLevel(linearClamp, at, 0)

void main(uint2 cell : POSITION, out float4 clip : SV_Position, out float3 normal : NORMAL0) {
    float2 uv = (cell % 64) * (1.0 / 64);
    uv -= (cell & 1) * (saturate(length(uv * size + offset - eye) * morphRange.x + morphRange.y) / 64);
    float3 world = float3(uv * size + offset, height * TAP(uv));
    clip = mul(viewProjection, float4(world.xzy, 1));
    float2 e = float2(texel, 0);
    float2 slope = float2(TAP(uv - e.xy) - TAP(uv + e.xy), TAP(uv - e.yx) - TAP(uv + e.yx)) * height;
    normal = float3(slope.x, 2, slope.y) * rsqrt(dot(slope, slope) + 4);
}
