// A filmic curve with a white point, adapted exposure and a vignette.
// fxc: -Qstrip_reflect
cbuffer Film : register(b0) { float key; float whitePoint; float vignette; float gamma; };
Texture2D scene : register(t0);
Texture2D<float> adapted : register(t1);
SamplerState pointClamp : register(s0);

float3 Curve(float3 x) {
    const float A = 0.15, B = 0.50, C = 0.10, D = 0.20, E = 0.02, F = 0.30;
    return (x * (A * x + C * B) + D * E) / (x * (A * x + B) + D * F) - E / F;
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 hdr = scene.Sample(pointClamp, uv);
    float exposure = key / max(adapted.Load(int3(0, 0, 0)), 0.001);
    float3 color = Curve(max(hdr.rgb * exposure, 0) * 2) / Curve(max(whitePoint, 1));
    float2 centred = uv - 0.5;
    color *= saturate(1 - dot(centred, centred) * vignette);
    return float4(pow(max(color, 1e-3), 1 / clamp(gamma, 1, 3)), hdr.a);
}
