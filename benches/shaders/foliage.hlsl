// Skinned, morphed, wind-blown foliage, posed for this frame and the last.
// fxc -T vs_5_0 -Fo foliage.dxbc foliage.hlsl

#include "noise.hlsli"

cbuffer Frame : register(b0) {
    float4x4 clipFromWorld[2];
    float4 windAndTime[2];
    float4 morphWeights[2];
    float4 clipPlane;
    uint vertexCount;
};

cbuffer Skeleton : register(b1) {
    row_major float3x4 bones[2][64];
};

// Three halves of position for each vertex of each morph target.
StructuredBuffer<uint2> morphs : register(t0);

struct Input {
    float3 position : POSITION;
    uint frame : NORMAL;
    uint4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
    float4 stiffness : COLOR;
    float2 uv : TEXCOORD;
    uint id : SV_VertexID;
};

struct Output {
    float4 screen : SV_Position;
    float4 previous : PREVIOUS;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
    float side : SV_ClipDistance;
};

float3 octahedral(uint packed) {
    float2 xy = max(float2(int2(packed << 16, packed) >> 16) / 32767, -1);
    float3 direction = float3(xy, 1 - abs(xy.x) - abs(xy.y));
    direction.xy -= (direction.xy >= 0 ? 1 : -1) * saturate(-direction.z);
    return normalize(direction);
}

float3 pose(Input input, int frame, out float3 normal) {
    float3 position = input.position;
    [unroll] for (uint target = 0; target < 4; target++) {
        uint2 packed = morphs[target * vertexCount + input.id];
        position += morphWeights[frame][target] * f16tof32(uint3(packed.x, packed.x >> 16, packed.y));
    }
    float3x4 skin = 0;
    [unroll] for (int i = 0; i < 4; i++) {
        skin += input.weights[i] * bones[frame][input.bones[i] & 63];
    }
    position = mul(skin, float4(position, 1));
    normal = normalize(mul((float3x3)skin, octahedral(input.frame)));

    float4 wind = windAndTime[frame];
    float gust = fractalNoise(0.05 * position.xz - wind.xz * wind.w, 5);
    float4 waves = sin(wind.w * float4(1.975, 0.793, 0.375, 0.193) + dot(position, 1) + input.stiffness.w);
    position += wind.xyz * gust * input.stiffness.x * input.stiffness.x;
    return position + normal * gust * dot(waves, input.stiffness.yyzz);
}

Output main(Input input) {
    Output output;
    float3 unused;
    output.position = pose(input, 0, output.normal);
    output.screen = mul(clipFromWorld[0], float4(output.position, 1));
    output.previous = mul(clipFromWorld[1], float4(pose(input, 1, unused), 1));
    output.uv = input.uv;
    output.side = dot(clipPlane, float4(output.position, 1));
    return output;
}
