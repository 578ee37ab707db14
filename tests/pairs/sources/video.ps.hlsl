// Limited-range YCbCr in three planes, to RGB.
cbuffer Movie : register(b0) { float4 fade; float2 chromaScale; };
Texture2D<float> planeY : register(t0);
Texture2D<float> planeCb : register(t1);
Texture2D<float> planeCr : register(t2);
SamplerState planeSampler : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float y = 1.164383 * (planeY.Sample(planeSampler, uv) - 16.0 / 255);
    float cb = planeCb.Sample(planeSampler, uv * chromaScale) - 128.0 / 255;
    float cr = planeCr.Sample(planeSampler, uv * chromaScale) - 128.0 / 255;
    return fade * float4(y + 1.792741 * cr, y - 0.213249 * cb - 0.532909 * cr, y + 2.112402 * cb, 1);
}
