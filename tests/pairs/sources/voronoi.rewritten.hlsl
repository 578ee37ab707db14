// Squared distances, and no branches.
cbuffer Caustics : register(b0) { float3 waterColor; float jitter; uint seed; };

static const uint2 Primes = uint2(1597334673u, 3812015801u);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = 4 * clamp(uv, -100, 100), cell = floor(p), nearest = 64;
    [unroll] for (int i = 0; i < 9; i++) {
        int2 neighbour = int2(i % 3, i / 3) - 1;
        uint2 q = asuint(int2(cell) + neighbour) * Primes;
        float2 toPoint = neighbour + (((q.x ^ q.y ^ seed) * Primes) >> 16) * (saturate(jitter) / 65535) - (p - cell);
        float squared = dot(toPoint, toPoint);
        nearest = float2(min(nearest.x, squared), min(nearest.y, max(nearest.x, squared)));
    }
    nearest = sqrt(nearest);
    return float4(waterColor + waterColor * exp(8 * (nearest.x - nearest.y)), nearest.x);
}
