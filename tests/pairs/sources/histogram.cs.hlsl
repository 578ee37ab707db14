// Counts log luminances in shared memory, then adds them to a global histogram.
cbuffer Range : register(b0) { uint2 size; float lowest; float inverseRange; };
Texture2D scene : register(t0);
RWByteAddressBuffer histogram : register(u0);

groupshared uint bins[64];

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    bins[index] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (all(id.xy < size)) {
        float luma = dot(scene[id.xy].rgb, float3(0.25, 0.5, 0.25));
        uint bin = luma < 0.005 ? 0 : uint(saturate((log2(luma) - lowest) * inverseRange) * 62 + 1);
        InterlockedAdd(bins[bin], 1);
    }
    GroupMemoryBarrierWithGroupSync();
    histogram.InterlockedAdd(index * 4, bins[index]);
}
