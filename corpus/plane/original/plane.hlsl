// Plane: one large textured quad that fades edge-on and near the camera.
// A reconstruction from documented facts about a game's shader, not the game's own source.

cbuffer Frame : register(b1)
{
    row_major float4x4 ViewProjection; // Of positions relative to the camera.
    float3 CameraPosition;
    float HDRWrite;
    float3 CameraForward;
};

cbuffer Material : register(b2)
{
    float4 pShading;  // Brightness, and the power of the facing term.
    float4 pNearFade; // The depth at which the fade starts, and its range.
};

struct Instance // 336 bytes.
{
    uint paletteBase;
    float scale;
    uint2 orientation;
    float3 centre;
    uint unused[77];
};

StructuredBuffer<Instance> Instances : register(t33);
StructuredBuffer<float4> Palette : register(t38);
Texture2D Diffuse : register(t0);
SamplerState DiffuseSampler : register(s0);

// FXC's listing prints both of these as 0.000031.
static const float SignedStep = asfloat(0x38000100u); // 1/32767
static const float RadialStep = asfloat(0x38000080u); // 2/65535

struct Vertex
{
    uint4 a : A;
    uint4 b : B;
    uint2 c : C;
    uint instance : SV_InstanceID;
};

struct Pixel
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float3 ray : TEXCOORD2;
};

float2 halves(uint word)
{
    return float2(word & 0xFFFF, word >> 16);
}

float3 unpackPosition(uint3 a)
{
    float3 steps = float3(halves(a.x), a.y & 0xFFFF);
    [branch] if (a.z & 0x40000000)
        return (steps * RadialStep - 1) * f16tof32(a.y >> 16);
    else
        return steps / 32768 - 1;
}

float3 skin(float3 position, uint2 bones, uint paletteBase)
{
    float3 moved = 0;
    [loop] for (uint shift = 0; shift < 32; shift += 8)
    {
        uint row = 3 * (paletteBase + ((bones.x >> shift) & 0xFF));
        float3x4 bone = float3x4(Palette[row], Palette[row + 1], Palette[row + 2]);
        moved += mul(bone, float4(position, 1)) * (((bones.y >> shift) & 0xFF) / 255.0);
    }
    return moved;
}

float3 rotate(float4 q, float3 v)
{
    return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

Pixel vs(Vertex v)
{
    Instance instance = Instances[v.instance];
    float4 q = float4(halves(instance.orientation.x), halves(instance.orientation.y)) * SignedStep - 1;

    float3 position = unpackPosition(v.a.xyz);
    [branch] if (instance.paletteBase != 0)
        position = skin(position, v.c, instance.paletteBase);
    float3 normal = ((v.a.zzz >> uint3(0, 8, 16)) & 0xFF) / 127.0 - 1;

    Pixel p;
    p.ray = rotate(q, position) * instance.scale + (instance.centre - CameraPosition);
    p.position = mul(ViewProjection, float4(p.ray, 1));
    p.uv = halves(v.b.x) * SignedStep;
    p.normal = rotate(q, normal);
    return p;
}

float4 ps(Pixel p) : SV_Target
{
    float4 tex = Diffuse.Sample(DiffuseSampler, p.uv);
    float facing = pow(abs(dot(-normalize(p.ray), normalize(p.normal))), pShading.y);
    float forwardDepth = dot(p.ray, CameraForward);
    float near = saturate((forwardDepth - pNearFade.x) / pNearFade.y);
    return float4(tex.rgb * pShading.x * HDRWrite, tex.a * facing * near);
}
