// Sorts each group's 32 keys with a bitonic network.
RWStructuredBuffer<uint> keys : register(u0);

groupshared uint tile[32];

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    uint key = keys[id.x];
    [unroll] for (uint size = 2; size <= 32; size *= 2) {
        [unroll] for (uint stride = size / 2; stride > 0; stride /= 2) {
            tile[index] = key;
            GroupMemoryBarrierWithGroupSync();
            uint other = tile[index ^ stride];
            key = ((index & size) == 0) == ((index & stride) == 0) ? min(key, other) : max(key, other);
            GroupMemoryBarrierWithGroupSync();
        }
    }
    keys[id.x] = key;
}
