// Another algorithm: each key goes straight to its rank.
RWStructuredBuffer<uint> keys : register(u0);

groupshared uint tile[32];

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    uint key = keys[id.x], rank = 0;
    tile[index] = key;
    AllMemoryBarrierWithGroupSync();
    for (uint i = 0; i < 32; i++) rank += tile[i] < key || (tile[i] == key && i < index);
    keys[id.x - index + rank] = key;
}
