// Tests bounding spheres against six planes, and picks a level of detail.
cbuffer Frustum : register(b0) { float4 planes[6]; float3 eye; float4 lodDistances; };
StructuredBuffer<float4> spheres : register(t0);
RWStructuredBuffer<uint> results : register(u0);
RWByteAddressBuffer visibleCount : register(u1);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float4 sphere = spheres[id.x];
    uint outside = 0;
    [unroll] for (uint i = 0; i < 6; i++)
        if (dot(planes[i], float4(sphere.xyz, 1)) < -sphere.w) outside |= 1u << i;
    uint lod = dot(uint4(distance(eye, sphere.xyz) > lodDistances), 1);
    results[id.x] = outside | lod << 8 | countbits(outside) << 16;
    if (outside == 0) visibleCount.InterlockedAdd(lod * 4, 1);
}
