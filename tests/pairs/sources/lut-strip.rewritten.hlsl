// The lookup as a shared function of the table's size.
cbuffer Grade : register(b0) { float4 overlayColor; float3 colorScale; };
Texture2D scene : register(t0);
Texture2D strip : register(t1);
SamplerState linearClamp : register(s0);

float3 SampleStrip(Texture2D table, float3 color, float size) {
    float slice = floor(color.b * 14.9999);
    float2 texel = color.rg * (size - 1) + 0.5;
    float2 scale = 1 / float2(size * size, size);
    float3 low = table.SampleLevel(linearClamp, (texel + float2(slice * size, 0)) * scale, 0).rgb;
    float3 high = table.SampleLevel(linearClamp, (texel + float2((slice + 1) * size, 0)) * scale, 0).rgb;
    return lerp(low, high, color.b * (size - 1) - slice);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 graded = SampleStrip(strip, saturate(colorScale * scene.Sample(linearClamp, uv).rgb), 16);
    return float4(graded * (1 - overlayColor.a) + overlayColor.rgb * overlayColor.a, 0);
}
