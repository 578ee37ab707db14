// Family 14.
#include "world.hlsli"

cbuffer Material : register(b1)
{
    float USpeed;
    float VSpeed;
    float Multiplier;
};

Texture2D Diffuse : register(t0);

float4 ps(Pixel p) : SV_Target
{
    float4 texel = Diffuse.Sample(Trilinear, float2(p.uv.x + Time * USpeed, p.uv.y + Time * VSpeed));
    return float4(fogAndExpose(texel.rgb * texel.rgb * Multiplier, p.world), texel.a);
}
