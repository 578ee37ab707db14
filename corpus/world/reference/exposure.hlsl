// Automatic exposure, and the tone pass that uses it.
// A reconstruction from documented facts about a game's shaders, not the game's own source.

cbuffer Adaptation : register(b0)
{
    float Target;
    float Minimum;
    float Maximum;
    float Damping;
    float DeltaTime;
};

struct State
{
    float exposure;
    float measured;
};

Texture2D Hdr : register(t0);
StructuredBuffer<State> Adapted : register(t1);
RWStructuredBuffer<State> Adapting : register(u0);
SamplerState Bilinear : register(s0);

groupshared float2 Sums[256]; // Weighted luminance, and weight.

[numthreads(16, 16, 1)]
void cs(uint2 cell : SV_GroupThreadID, uint index : SV_GroupIndex)
{
    float2 uv = (cell + 0.5) / 16;
    float2 p = uv * 2 - 1;
    float weight = 1 - abs(p.x * p.y);
    weight *= weight;
    float luminance = dot(Hdr.SampleLevel(Bilinear, uv, 0).rgb, float3(0.2126, 0.7152, 0.0722));
    Sums[index] = float2(luminance * weight, weight);
    GroupMemoryBarrierWithGroupSync();

    for (uint span = 128; span > 0; span >>= 1)
    {
        if (index < span)
            Sums[index] += Sums[index + span];
        GroupMemoryBarrierWithGroupSync();
    }

    if (index == 0)
    {
        // The damping is stated for a frame at 30 Hz, and a hitch counts for 50 ms at most.
        float frames = min(DeltaTime, 0.05) * 30;
        State next;
        next.measured = Sums[0].x / Sums[0].y * 2.515;
        float step = 1 + frames * Damping * (Target - next.measured);
        next.exposure = clamp(Adapting[0].exposure * step, Minimum, Maximum);
        Adapting[0] = next;
    }
}

float4 vs(uint id : SV_VertexID) : SV_Position
{
    return float4(id == 2 ? 3 : -1, id == 1 ? 3 : -1, 0, 1);
}

float4 ps(float4 position : SV_Position) : SV_Target
{
    float3 exposed = Hdr.Load(int3(position.xy, 0)).rgb * Adapted[0].exposure;
    return float4(exposed / (1 + exposed), 1);
}
