// The vertex shader of every world material. The ports replace the pixel stage alone.
#include "world.hlsli"

Pixel vs(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0, float2 uv2 : TEXCOORD1)
{
    Pixel p = { mul(ViewProjection, float4(position, 1)), position, normal, uv, uv2 };
    return p;
}
