// Keeps the nearest and furthest of each 2 by 2 block of depths.
// fxc: -Qstrip_reflect
cbuffer Level : register(b0) { int2 last; };
Texture2D<float> source : register(t0);
RWTexture2D<float2> bounds : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    int2 p = id.xy * 2, edge = max(last, 0);
    float4 d = float4(source[min(p, edge)], source[min(p + int2(1, 0), edge)], source[min(p + int2(0, 1), edge)], source[min(p + 1, edge)]);
    bounds[id.xy] = float2(min(min(d.x, d.y), min(d.z, d.w)), max(max(d.x, d.y), max(d.z, d.w)));
}
