// Displaces a terrain patch, and slides its odd vertices into the coarser level.
cbuffer Patch : register(b0) { float4x4 viewProjection; float2 offset; float size; float height; float2 eye; float2 morphRange; float texel; };
Texture2D<float> heightMap : register(t0);
SamplerState linearClamp : register(s0);

float Height(float2 uv) { return heightMap.SampleLevel(linearClamp, uv, 0) * height; }

void main(uint2 cell : POSITION, out float4 clip : SV_Position, out float3 normal : NORMAL0) {
    float2 grid = cell & 63;
    float morph = saturate(distance(offset + grid / 64 * size, eye) * morphRange.x + morphRange.y);
    float2 uv = (grid - frac(grid * 0.5) * 2 * morph) / 64, world = offset + uv * size;
    clip = mul(viewProjection, float4(world.x, Height(uv), world.y, 1));
    normal = normalize(float3(Height(uv - float2(texel, 0)) - Height(uv + float2(texel, 0)), 2, Height(uv - float2(0, texel)) - Height(uv + float2(0, texel))));
}
