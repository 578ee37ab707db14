// Hue, saturation and value adjusted through HSV.
cbuffer Adjust : register(b0) { float3 hsvShift; };
Texture2D image : register(t0);
SamplerState imageSampler : register(s0);

float3 ToHsv(float3 c) {
    float4 k = float4(0, -1.0 / 3, 2.0 / 3, -1);
    float4 p = c.g < c.b ? float4(c.bg, k.wz) : float4(c.gb, k.xy);
    float4 q = c.r < p.x ? float4(p.xyw, c.r) : float4(c.r, p.yzx);
    float d = q.x - min(q.w, q.y);
    return float3(abs(q.z + (q.w - q.y) / (6 * d + 1e-4)), d / (q.x + 1e-4), q.x);
}

float3 FromHsv(float3 c) {
    float3 p = abs(frac(c.xxx + float3(1, 2.0 / 3, 1.0 / 3)) * 6 - 3);
    return c.z * lerp(1, saturate(p - 1), c.y);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0, float4 tint : COLOR0) : SV_Target {
    float4 texel = saturate(image.Sample(imageSampler, uv) * tint);
    float3 hsv = ToHsv(texel.rgb);
    return float4(FromHsv(float3(hsv.x + frac(hsvShift.x), saturate(hsv.y * hsvShift.y), hsv.z * hsvShift.z)), texel.a);
}
