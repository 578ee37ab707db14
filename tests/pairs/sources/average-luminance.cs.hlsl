// Sums a tile's log luminance as a tree, and adapts toward its average.
cbuffer Adaptation : register(b0) { float deltaTime; float speedUp; float speedDown; };
Texture2D scene : register(t0);
RWTexture2D<float> adapted : register(u0);

groupshared float sums[64];

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex) {
    sums[index] = log(max(dot(scene[id.xy].rgb, float3(0.2126, 0.7152, 0.0722)), 1e-4));
    [unroll] for (uint stride = 32; stride > 0; stride >>= 1) {
        GroupMemoryBarrierWithGroupSync();
        if (index < stride) sums[index] += sums[index + stride];
    }
    if (index == 0) {
        float target = exp(sums[0] / 64), last = adapted[group.xy];
        adapted[group.xy] = last + (target - last) * (1 - exp(-abs(deltaTime * (target > last ? speedUp : speedDown))));
    }
}
