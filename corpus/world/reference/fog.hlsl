// A plain textured surface, so that the fog is all there is to get wrong.
#include "world.hlsli"

Texture2D Diffuse : register(t0);

float4 ps(Pixel p) : SV_Target
{
    float4 texel = Diffuse.Sample(Trilinear, p.uv);
    return float4(fogAndExpose(texel.rgb, p.world), texel.a);
}
