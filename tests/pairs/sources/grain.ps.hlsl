// Film grain from an integer hash, and an ordered dither.
cbuffer Grain : register(b0) { uint frame; float amount; };
Texture2D image : register(t0);

static const uint Bayer[16] = { 0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5 };

uint3 Hash(uint3 v) {
    v = v * 1664525u + 1013904223u;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    v ^= v >> 16;
    v.x += v.y * v.z; v.y += v.z * v.x; v.z += v.x * v.y;
    return v;
}

float4 main(float4 position : SV_Position) : SV_Target {
    uint2 pixel = position.xy;
    float4 color = image[pixel];
    float3 noise = asfloat(Hash(uint3(pixel, frame)) >> 9 | 0x3F800000) - 1.5;
    float luma = saturate(dot(color.rgb, float3(0.2126, 0.7152, 0.0722)));
    color.rgb += color.rgb * noise * amount * (1 - sqrt(luma));
    color.rgb += (Bayer[(pixel.y & 3) * 4 + (pixel.x & 3)] / 16.0 - 0.5) / 255;
    return color;
}
