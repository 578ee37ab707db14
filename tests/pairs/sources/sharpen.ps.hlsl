// Contrast-adaptive sharpening over a cross of five texels.
// fxc: -Qstrip_reflect
cbuffer Sharpen : register(b0) { float sharpness; };
Texture2D image : register(t0);

float3 At(int2 p) { return saturate(image.Load(int3(p, 0)).rgb); }

float4 main(float4 position : SV_Position) : SV_Target {
    int2 p = position.xy;
    float3 n = At(p + int2(0, -1)), w = At(p + int2(-1, 0)), c = At(p), e = At(p + int2(1, 0)), s = At(p + int2(0, 1));
    float3 low = min(min(min(n, w), min(e, s)), c), high = max(max(max(n, w), max(e, s)), c);
    float3 amount = sqrt(saturate(min(low, 1 - high) / max(high, 1e-4)));
    float3 weight = amount * -rcp(lerp(8, 5, saturate(sharpness)));
    return float4(saturate((n * weight + w * weight + e * weight + s * weight + c) / (1 + 4 * weight)), 1);
}
