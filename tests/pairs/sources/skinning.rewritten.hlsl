// Row vectors throughout, with the matrices blended first.
cbuffer Camera : register(b0) { row_major float4x4 viewProjection; };
cbuffer Skeleton : register(b1) { row_major float4x4 bones[32]; };

void main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD, uint4 joints : BLENDINDICES, float4 weights : BLENDWEIGHT,
          out float4 clip : SV_Position, out float3 world : POSITION0, out float3 worldNormal : NORMAL0, out float2 outUv : TEXCOORD0) {
    joints &= 31;
    float4x4 skin = bones[joints.x] * weights.x + bones[joints.y] * weights.y + bones[joints.z] * weights.z + bones[joints.w] * weights.w;
    world = mul(position, (float3x3)skin) + skin[3].xyz;
    worldNormal = mul(normal, (float3x3)skin);
    clip = mul(float4(world, 1), viewProjection);
    outUv = uv;
}
