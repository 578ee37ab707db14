// Catmull-Rom upscaling from sixteen loads.
cbuffer Upscale : register(b0) { float2 ratio; };
Texture2D source : register(t0);

float4 Weights(float t) {
    return float4(t * (-0.5 + t * (1 - 0.5 * t)), 1 + t * t * (-2.5 + 1.5 * t), t * (0.5 + t * (2 - 1.5 * t)), t * t * (-0.5 + 0.5 * t));
}

float4 main(float4 position : SV_Position) : SV_Target {
    int2 size;
    source.GetDimensions(size.x, size.y);
    float2 at = position.xy * clamp(ratio, 0.25, 1) - 0.5;
    int2 corner = floor(at);
    float4 wx = Weights(frac(at.x)), wy = Weights(frac(at.y)), sum = 0;
    [unroll] for (int y = 0; y < 4; y++)
        [unroll] for (int x = 0; x < 4; x++)
            sum += source[clamp(corner + int2(x, y) - 1, 0, size - 1)] * wx[x] * wy[y];
    return sum;
}
