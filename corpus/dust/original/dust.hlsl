// Dust: instanced billboards that darken what lies behind them.
// A reconstruction from documented facts about a game's shader, not the game's own source.

cbuffer Frame : register(b0)
{
    row_major float4x4 ViewProjection;
    float3 CameraPosition;
    float FrameFade;
    float3 CameraRight;
    float HDRRead;
    float3 CameraUp;
    float HDRWrite;
};

cbuffer Material : register(b1)
{
    float3 pDustColour;
    float pDustOpacity;
    float4 pLayerAlpha; // One lane for each of the three layers.
    float4 pLayerSize;
};

Texture2D Atlas : register(t0);
SamplerState AtlasSampler : register(s0);

struct Vertex
{
    float4 uvCorner : TEXCOORD0;
    float4 centreSize : POSITION0;
    float4 angleLayer : POSITION1;
    float4 atlasCell : POSITION2; // Offset and scale.
    float4 fade : TEXCOORD3;      // Alpha, the distance at which it starts, and 1 / its range.
};

struct Pixel
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float vertexFade : TEXCOORD1;
};

Pixel vs(Vertex v)
{
    // The producer stores an angle in 0..2pi, which is used here as if it were a sine.
    // Above 1 the root is NaN, so is the position, and the quad is not drawn.
    float s = v.angleLayer.x;
    float c = sqrt(1 - s * s);

    float layer = v.angleLayer.w;
    float alpha = layer < 0.5 ? pLayerAlpha.x : layer < 1.5 ? pLayerAlpha.y : pLayerAlpha.z;
    float size = layer < 0.5 ? pLayerSize.x : layer < 1.5 ? pLayerSize.y : pLayerSize.z;

    float2 corner = v.uvCorner.zw * (v.centreSize.w * size);
    float3 world = v.centreSize.xyz
        + CameraRight * (corner.x * c - corner.y * s)
        + CameraUp * (corner.x * s + corner.y * c);
    float near = saturate((distance(v.centreSize.xyz, CameraPosition) - v.fade.y) * v.fade.z);

    Pixel p;
    p.position = mul(ViewProjection, float4(world, 1));
    p.uv = v.uvCorner.xy * v.atlasCell.zw + v.atlasCell.xy;
    p.vertexFade = saturate(v.fade.x * alpha) * near * FrameFade;
    return p;
}

float4 ps(Pixel p) : SV_Target
{
    float4 atlas = Atlas.Sample(AtlasSampler, p.uv);
    float3 rgb = (1 - atlas.rgb * pDustColour * p.vertexFade) * HDRRead * HDRWrite;
    return float4(rgb, 1 - atlas.g * atlas.a * pDustOpacity * p.vertexFade);
}
