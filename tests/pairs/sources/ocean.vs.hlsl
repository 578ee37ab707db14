// Four Gerstner waves, and the normal that they give.
cbuffer Ocean : register(b0) { float4x4 viewProjection; float4 waves[4]; float time; };

void main(float2 grid : POSITION, out float4 clip : SV_Position, out float3 normal : NORMAL0) {
    float3 p = float3(grid.x, 0, grid.y), tangent = float3(1, 0, 0), binormal = float3(0, 0, 1);
    [unroll] for (int i = 0; i < 4; i++) {
        float2 d = waves[i].xy * rsqrt(dot(waves[i].xy, waves[i].xy) + 1e-4);
        float steepness = saturate(waves[i].z) * 0.25, k = 6.2831853 / max(waves[i].w, 1);
        float s, c;
        sincos(6.2831853 * frac((k * dot(d, grid) - sqrt(9.8 * k) * time) / 6.2831853), s, c);
        p += steepness / k * float3(d.x * c, s, d.y * c);
        tangent += steepness * d.x * float3(-d.x * s, c, -d.y * s);
        binormal += steepness * d.y * float3(-d.x * s, c, -d.y * s);
    }
    clip = mul(viewProjection, float4(p, 1));
    normal = cross(binormal, tangent);
}
