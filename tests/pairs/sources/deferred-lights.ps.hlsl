// Rebuilds the position from depth, and sums a list of spot lights.
struct Spot { float3 position; float radius; float3 color; float coneScale; float3 direction; float coneOffset; };
cbuffer Camera : register(b0) { float4 unproject; float2 depthToView; uint lightCount; };
Texture2D albedoBuffer : register(t0);
Texture2D<float2> normalBuffer : register(t1);
Texture2D<float> depthBuffer : register(t2);
StructuredBuffer<Spot> spots : register(t3);

float3 DecodeNormal(float2 e) {
    e = saturate(e) * 2 - 1;
    float3 n = float3(e, 1 - abs(e.x) - abs(e.y));
    n.xy += n.xy >= 0 ? -saturate(-n.z) : saturate(-n.z);
    return normalize(n);
}

float4 main(float4 position : SV_Position) : SV_Target {
    int3 pixel = int3(position.xy, 0);
    float z = rcp(max(depthBuffer.Load(pixel) * depthToView.x + depthToView.y, 0.01));
    float3 p = float3(position.xy * unproject.xy + unproject.zw, 1) * z;
    float3 n = DecodeNormal(normalBuffer.Load(pixel)), sum = 0.02;
    for (uint i = 0; i < min(lightCount, 8); i++) {
        Spot spot = spots[i];
        float3 toLight = spot.position - p;
        float squared = max(dot(toLight, toLight), 1e-4);
        float ratio = squared / max(spot.radius * spot.radius, 1e-4);
        if (ratio >= 1) continue;
        float3 l = toLight * rsqrt(squared);
        float window = 1 - ratio * ratio, cone = saturate(dot(-l, spot.direction) * spot.coneScale + spot.coneOffset);
        sum += spot.color * saturate(dot(n, l)) * window * window * cone * cone / squared;
    }
    return float4(sum * albedoBuffer.Load(pixel).rgb, z);
}
