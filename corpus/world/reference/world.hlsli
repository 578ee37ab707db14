// What the world materials share.
// They are reconstructions from documented facts about a game's shaders, not the game's own source.

cbuffer View : register(b0)
{
    row_major float4x4 ViewProjection;
    float3 EyePosition;
    float Time;
    float3 SunDirection;
    float Exposure;
    float3 SunColour;
    float3 FogRamp;   // 1 / (far - near), -near / (far - near), power.
    float4 FogColour; // rgb * max, -max. Unlike the textures, it is not squared.
};

SamplerState Trilinear : register(s0);

struct Pixel
{
    float4 position : SV_Position;
    float3 world : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float2 uv : TEXCOORD2;
    float2 uv2 : TEXCOORD3;
};

float3 fogAndExpose(float3 lit, float3 world)
{
    float f = pow(saturate(distance(world, EyePosition) * FogRamp.x + FogRamp.y), FogRamp.z);
    return (lit * (1 + FogColour.w * f) + FogColour.rgb * f) * Exposure;
}
