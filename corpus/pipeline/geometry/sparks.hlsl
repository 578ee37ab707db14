// Points that a geometry shader turns into quads, dropping the dead ones.

cbuffer Sparks : register(b0)
{
    float2 Extent;
    float Cutoff;
};

struct Spark
{
    float4 place : POSITION; // Clip x and y, size, and the life that is left.
    float3 colour : COLOR;
};

struct Pixel
{
    float4 position : SV_Position;
    float3 colour : COLOR;
    float2 corner : TEXCOORD;
};

Spark vs(Spark spark)
{
    return spark;
}

[maxvertexcount(4)]
void gs(point Spark spark[1], inout TriangleStream<Pixel> quad)
{
    float4 place = spark[0].place;
    if (place.w <= Cutoff)
        return;
    [unroll] for (int i = 0; i < 4; i++)
    {
        Pixel p;
        p.corner = float2(i / 2, i % 2) * 2 - 1;
        p.position = float4(place.xy + p.corner * Extent * place.z, 0.5, 1);
        p.colour = spark[0].colour * place.w;
        quad.Append(p);
    }
}

float4 ps(Pixel p) : SV_Target
{
    return float4(p.colour, 1) * saturate(1 - dot(p.corner, p.corner));
}
