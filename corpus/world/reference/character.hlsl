// Hair on a character: a depth pass, then a blended pass lit by spherical harmonics.
#include "world.hlsli"

cbuffer Material : register(b1)
{
    float CoverageScale;
};

cbuffer Lighting : register(b2)
{
    float4 SHAr, SHAg, SHAb; // Linear and constant terms.
    float4 SHBr, SHBg, SHBb; // xy, yz, zz and zx.
    float3 SHC;              // xx - yy.
};

Texture2D Diffuse : register(t0);
Texture2D HairMask : register(t1);

float coverage(Pixel p)
{
    return HairMask.Sample(Trilinear, p.uv2).r * CoverageScale;
}

void depth(Pixel p)
{
    clip(coverage(p) - 30.0 / 255.0);
}

float4 ps(Pixel p) : SV_Target
{
    float4 n = float4(normalize(p.normal), 1);
    float4 products = n.xyzz * n.yzzx;
    float3 light = float3(dot(SHAr, n), dot(SHAg, n), dot(SHAb, n));
    light += float3(dot(SHBr, products), dot(SHBg, products), dot(SHBb, products));
    light += SHC * (n.x * n.x - n.y * n.y);

    float3 texel = Diffuse.Sample(Trilinear, p.uv).rgb;
    return float4(fogAndExpose(texel * texel * max(light, 0), p.world), saturate(coverage(p)));
}
