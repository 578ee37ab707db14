// A Sobel outline from gathered depths and the scene's luma.
cbuffer Outline : register(b0) { float4 lineColor; float2 texel; float depthGain; float lumaGain; };
Texture2D scene : register(t0);
Texture2D<float> depths : register(t1);
SamplerState pointClamp : register(s0);

float Luma(float2 uv, float x, float y) { return dot(scene.Sample(pointClamp, uv + texel * float2(x, y)).rgb, float3(0.3, 0.59, 0.11)); }

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float a = Luma(uv, -1, -1), b = Luma(uv, 0, -1), c = Luma(uv, 1, -1), d = Luma(uv, -1, 0);
    float f = Luma(uv, 1, 0), g = Luma(uv, -1, 1), h = Luma(uv, 0, 1), i = Luma(uv, 1, 1);
    float gx = c + 2 * f + i - a - 2 * d - g, gy = g + 2 * h + i - a - 2 * b - c;
    float4 z = depths.Gather(pointClamp, uv);
    float edge = saturate(sqrt(gx * gx + gy * gy) * lumaGain + (abs(z.x - z.z) + abs(z.y - z.w)) * depthGain);
    return float4(lerp(scene.Sample(pointClamp, uv).rgb, lineColor.rgb, edge * lineColor.a), edge);
}
