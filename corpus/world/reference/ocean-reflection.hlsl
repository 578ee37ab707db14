// Family 32: scenery as the ocean mirrors it, which fades into the horizon's colour with height.
#include "world.hlsli"

cbuffer Material : register(b1)
{
    float3 HorizonColour;
    float FadeBottom;
    float FadeTop;
};

Texture2D Diffuse : register(t0);

float4 ps(Pixel p) : SV_Target
{
    float3 texel = Diffuse.Sample(Trilinear, p.uv).rgb;
    float fade = saturate((p.world.y - FadeBottom) / (FadeTop - FadeBottom));
    float3 lit = lerp(texel * texel, HorizonColour * HorizonColour, fade);
    return float4(lit * Exposure, 1 - fade);
}
