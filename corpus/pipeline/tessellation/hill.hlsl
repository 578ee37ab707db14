// A quad patch, tessellated and raised into a hill.

cbuffer Terrain : register(b0)
{
    row_major float4x4 ViewProjection;
    float Factor;
    float Height;
};

struct Corner
{
    float3 position : POSITION;
};

struct Factors
{
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
};

struct Pixel
{
    float4 position : SV_Position;
    float3 colour : COLOR;
};

Corner vs(Corner corner)
{
    return corner;
}

Factors factors()
{
    Factors f = { Factor, Factor, Factor, Factor, Factor, Factor };
    return f;
}

[domain("quad")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(4)]
[patchconstantfunc("factors")]
Corner hs(InputPatch<Corner, 4> patch, uint id : SV_OutputControlPointID)
{
    return patch[id];
}

[domain("quad")]
Pixel ds(Factors f, float2 uv : SV_DomainLocation, const OutputPatch<Corner, 4> patch)
{
    float3 near = lerp(patch[0].position, patch[1].position, uv.x);
    float3 far = lerp(patch[2].position, patch[3].position, uv.x);
    float3 world = lerp(near, far, uv.y);
    float bump = 16 * uv.x * (1 - uv.x) * uv.y * (1 - uv.y);
    world.y += Height * bump;

    Pixel p;
    p.position = mul(float4(world, 1), ViewProjection);
    p.colour = float3(uv, bump);
    return p;
}

float4 ps(Pixel p) : SV_Target
{
    return float4(p.colour, 1);
}
