// Clouds from four octaves of value noise.
cbuffer Clouds : register(b0) { float3 skyColor; float cover; float3 cloudColor; float scale; float2 wind; };

float Hash(int2 p) {
    uint h = p.x * 374761393u + p.y * 668265263u;
    h = (h ^ h >> 13) * 1274126177u;
    return (h >> 8) / 16777216.0;
}

float Noise(float2 p) {
    int2 i = floor(p);
    float2 f = frac(p);
    f = f * f * (3 - 2 * f);
    return lerp(lerp(Hash(i), Hash(i + int2(1, 0)), f.x), lerp(Hash(i + int2(0, 1)), Hash(i + 1), f.x), f.y);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = clamp(uv * scale + wind, -1000, 1000);
    float sum = 0, amplitude = 0.5;
    [unroll] for (int octave = 0; octave < 4; octave++) {
        sum += amplitude * Noise(p);
        p = p * 2 + 17;
        amplitude *= 0.5;
    }
    return float4(lerp(skyColor, cloudColor, saturate((sum - 1 + cover) * 2)), sum);
}
