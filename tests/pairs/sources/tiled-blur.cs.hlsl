// A horizontal binomial blur through a row of shared memory.
Texture2D source : register(t0);
RWTexture2D<float4> blurred : register(u0);

static const float Weights[9] = { 1, 8, 28, 56, 70, 56, 28, 8, 1 };
groupshared float4 row[40];

float4 Fetch(int x, uint y) { return source[uint2(max(x, 0), y)]; }

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    row[index] = Fetch(int(id.x) - 4, id.y);
    if (index < 8) row[index + 32] = Fetch(id.x + 28, id.y);
    GroupMemoryBarrierWithGroupSync();
    float4 sum = 0;
    [unroll] for (uint i = 0; i < 9; i++) sum += row[index + i] * (Weights[i] / 256);
    blurred[id.xy] = sum;
}
