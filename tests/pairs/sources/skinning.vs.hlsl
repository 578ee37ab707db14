// Four-bone linear skinning, one bone at a time.
cbuffer Camera : register(b0) { float4x4 viewProjection; };
cbuffer Skeleton : register(b1) { float4x4 bones[32]; };

struct Input { float3 position : POSITION; float3 normal : NORMAL; float2 uv : TEXCOORD; uint4 joints : BLENDINDICES; float4 weights : BLENDWEIGHT; };
struct Output { float4 position : SV_Position; float3 world : POSITION0; float3 normal : NORMAL0; float2 uv : TEXCOORD0; };

Output main(Input input) {
    Output output = (Output)0;
    [unroll] for (int i = 0; i < 4; i++) {
        float4x4 bone = bones[input.joints[i] & 31];
        output.world += input.weights[i] * mul(bone, float4(input.position, 1)).xyz;
        output.normal += input.weights[i] * mul((float3x3)bone, input.normal);
    }
    output.position = mul(viewProjection, float4(output.world, 1));
    output.uv = input.uv;
    return output;
}
