// An sRGB interface over a linear scene, encoded as BT.2020 with the PQ curve.
cbuffer Display : register(b13) { float paperWhite; float peak; float interfaceWhite; };
Texture2D scene : register(t0);
Texture2D overlay : register(t1);
SamplerState pointClamp : register(s0);

static const float3x3 To2020 = { 0.627404, 0.329282, 0.0433136, 0.069097, 0.91954, 0.0113612, 0.0163916, 0.0880132, 0.895595 };

float3 FromSrgb(float3 c) { return c <= 0.04045 ? c / 12.92 : pow(abs(c + 0.055) / 1.055, 2.4); }

float3 Pq(float3 nits) {
    float3 y = pow(saturate(nits / 10000), 0.1593017578125);
    return pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = max(scene.Sample(pointClamp, uv).rgb, 0) * paperWhite;
    float4 ui = saturate(overlay.Sample(pointClamp, uv));
    float brightest = max(color.r, max(color.g, color.b));
    float limit = max(peak, 80);
    if (brightest > limit) color *= limit / brightest;
    color = color * (1 - ui.a) + FromSrgb(ui.rgb) * interfaceWhite;
    return float4(Pq(mul(To2020, color)), 1);
}
