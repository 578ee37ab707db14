// An exclusive scan of each group's counts, in doubling steps.
StructuredBuffer<uint> counts : register(t0);
RWStructuredBuffer<uint> offsets : register(u0);
RWStructuredBuffer<uint> totals : register(u1);

groupshared uint scan[32];

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex) {
    uint own = counts[id.x], sum = own;
    [unroll] for (uint stride = 1; stride < 32; stride *= 2) {
        scan[index] = sum;
        GroupMemoryBarrierWithGroupSync();
        if (index >= stride) sum += scan[index - stride];
        GroupMemoryBarrierWithGroupSync();
    }
    offsets[id.x] = sum - own;
    if (index == 31) totals[group.x] = sum;
}
