// Family 30.
#include "world.hlsli"

cbuffer Material : register(b1)
{
    float4 TapScale; // xy for the first normal tap, zw for the second.
    float4 TapScroll;
    float3 WaterColour;
    float Reflectivity;
    float Refraction;
    float ShadowMinimum;
    float SpecularPower;
    float AlphaFloor;
};

Texture2D NormalMap : register(t0);
Texture2D Lightmap : register(t1); // Alpha is the sun's visibility.
TextureCube Environment : register(t2);

float4 ps(Pixel p) : SV_Target
{
    float4 taps = p.uv.xyxy * TapScale + Time * TapScroll;
    float2 slope = NormalMap.Sample(Trilinear, taps.xy).xy + NormalMap.Sample(Trilinear, taps.zw).xy - 1;

    float3 up = normalize(p.normal);
    float3 binormal = normalize(cross(float3(1, 0, 0), up));
    float3 normal = normalize(slope.x * cross(up, binormal) + slope.y * binormal + up);

    float4 baked = Lightmap.Sample(Trilinear, p.uv2 + slope * Refraction);
    float shadow = max(baked.a, ShadowMinimum);

    float3 view = normalize(EyePosition - p.world);
    float3 mirrored = reflect(-view, normal);
    float grazing = 1 - saturate(dot(view, normal));
    float fresnel = grazing * grazing;

    float3 lit = WaterColour * baked.rgb * shadow;
    lit += SunColour * pow(saturate(dot(mirrored, SunDirection)), SpecularPower) * shadow;
    lit += Environment.Sample(Trilinear, mirrored).rgb * Reflectivity * fresnel;
    return float4(fogAndExpose(lit, p.world), max(fresnel, AlphaFloor));
}
