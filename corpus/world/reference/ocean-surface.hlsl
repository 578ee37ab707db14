// Family 31: waves that are animated by principal components.
#include "world.hlsli"

cbuffer Material : register(b1)
{
    float3 WaterColour;
    float FresnelMinimum;
    float2 WaveScale;
    float Roughness;
};

Texture2D ComponentsA : register(t0);
Texture2D ComponentsB : register(t1);
Texture2D Lightmap : register(t2);
TextureCube Environment : register(t3);
// 30 frames of seven rows: the mean, then a pair of rows of weights for each of R, G and B.
StructuredBuffer<float4> Frames : register(t4);

static const float Pi = 3.14159265;

float4 ps(Pixel p) : SV_Target
{
    uint row = 7 * ((uint)(Time * 30) % 30);
    float4 a = ComponentsA.Sample(Trilinear, p.uv * WaveScale) * 2 - 1;
    float4 b = ComponentsB.Sample(Trilinear, p.uv * WaveScale) * 2 - 1;

    // The frames have z up, and the world has y up.
    float3 normal = Frames[row].xzy / 255;
    normal.x += dot(a, Frames[row + 1] / 255) + dot(b, Frames[row + 2] / 255);
    normal.y += dot(a, Frames[row + 5] / 255) + dot(b, Frames[row + 6] / 255);
    normal.z += dot(a, Frames[row + 3] / 255) + dot(b, Frames[row + 4] / 255);
    normal = normalize(normal);

    float3 view = normalize(EyePosition - p.world);
    float nv = max(dot(normal, view), 0.05);
    float nl = max(dot(normal, SunDirection), 0.05);
    float nh = max(dot(normal, normalize(view + SunDirection)), 0.05);

    float fresnel = lerp(pow(abs(1 - nv), 5), 1, FresnelMinimum);
    float3 mirrored = Environment.Sample(Trilinear, reflect(-view, normal)).rgb;
    float3 baked = Lightmap.Sample(Trilinear, p.uv2).rgb;

    float r2 = Roughness * Roughness;
    float ward = exp((nh * nh - 1) / (nh * nh * r2)) / (4 * Pi * r2 * sqrt(nl * nv));

    float3 lit = lerp(WaterColour * baked * baked, mirrored, fresnel) + SunColour * ward * nl * fresnel;
    return float4(fogAndExpose(lit, p.world), 1);
}
