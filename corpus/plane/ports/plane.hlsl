// Plane in HLSL, over a mesh that is already decoded to floats, with slots of its own.

cbuffer Plane : register(b9)
{
    float4x4 clipFromRelative;
    uint4 packedOrientation;
    float3 centre;
    float scale;
    float3 eye;
    float hdrWrite;
    float3 forward;
    float brightness;
    float facingPower;
    float fadeStart;
    float fadeRange;
};
Texture2D galaxy : register(t18);
SamplerState galaxySampler : register(s3);

struct Fragment
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float3 fromEye : TEXCOORD2;
};

float3 turn(float3 v)
{
    float4 q = packedOrientation * (1.0 / 32767.0) - 1;
    return (1 - 2 * dot(q.xyz, q.xyz)) * v + 2 * (dot(q.xyz, v) * q.xyz + q.w * cross(q.xyz, v));
}

Fragment vs(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    float3 fromEye = centre - eye + turn(scale * position);
    Fragment f = { mul(clipFromRelative, float4(fromEye, 1)), uv, turn(normal), fromEye };
    return f;
}

float4 ps(Fragment f) : SV_Target
{
    float cosine = dot(f.fromEye, f.normal) * rsqrt(dot(f.fromEye, f.fromEye) * dot(f.normal, f.normal));
    float4 colour = galaxy.Sample(galaxySampler, f.uv);
    colour.rgb *= brightness * hdrWrite;
    colour.a *= saturate((dot(forward, f.fromEye) - fadeStart) / fadeRange) * pow(abs(cosine), facingPower);
    return colour;
}
