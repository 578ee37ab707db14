// The constants as the standard states them, and one channel at a time.
cbuffer Display : register(b13) { float paperWhite : packoffset(c0.x); float peak : packoffset(c0.y); float interfaceWhite : packoffset(c0.z); };
Texture2D scene : register(t0);
Texture2D overlay : register(t1);
SamplerState pointClamp : register(s0);

static const float M1 = 2610.f / 16384.f, M2 = 128.f * (2523.f / 4096.f);
static const float C1 = 3424.f / 4096.f, C2 = 32.f * (2413.f / 4096.f), C3 = 32.f * (2392.f / 4096.f);

float Decode(float c) {
    [branch] if (c <= 0.04045f) return c * (1.f / 12.92f);
    return pow(abs(c / 1.055f + 0.055f / 1.055f), 2.4f);
}

float Encode(float nits) {
    float y = pow(saturate(nits * 0.0001f), M1);
    return pow(mad(C2, y, C1) / mad(C3, y, 1.f), M2);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 color = paperWhite * max(0, scene.Sample(pointClamp, uv).rgb);
    float4 ui = saturate(overlay.Sample(pointClamp, uv));
    float limit = max(80, peak);
    color *= limit / max(limit, max(max(color.r, color.g), color.b));
    color = interfaceWhite * float3(Decode(ui.r), Decode(ui.g), Decode(ui.b)) + (1 - ui.a) * color;
    return float4(Encode(dot(color, float3(0.627404, 0.329282, 0.0433136))),
                  Encode(dot(color, float3(0.069097, 0.91954, 0.0113612))),
                  Encode(dot(color, float3(0.0163916, 0.0880132, 0.895595))), 1);
}
