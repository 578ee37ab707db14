// Caustics from the two nearest cell points.
cbuffer Caustics : register(b0) { float3 waterColor; float jitter; uint seed; };

float2 Point(int2 cell) {
    uint2 q = asuint(cell) * uint2(1597334673u, 3812015801u);
    q = (q.x ^ q.y ^ seed) * uint2(1597334673u, 3812015801u);
    return (q >> 16) / 65535.0;
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = clamp(uv, -100, 100) * 4;
    int2 cell = floor(p);
    float first = 8, second = 8;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float d = length(float2(x, y) + Point(cell + int2(x, y)) * saturate(jitter) - frac(p));
            if (d < first) { second = first; first = d; }
            else if (d < second) second = d;
        }
    }
    return float4(waterColor * (1 + exp(-8 * (second - first))), first);
}
