// Fills three targets from an alpha-tested, two-sided material.
cbuffer Material : register(b0) { float4 tint; float4 uvTransform; float cutoff; float bumpScale; uint materialId; };
Texture2D albedoMap : register(t0);
Texture2D normalMap : register(t1);
SamplerState materialSampler : register(s0);

struct Input {
    float4 position : SV_Position;
    float3 normal : NORMAL0;
    float3 tangent : TANGENT0;
    float3 bitangent : BINORMAL0;
    float2 uv : TEXCOORD0;
    bool front : SV_IsFrontFace;
};
struct Output { float4 albedo : SV_Target0; float2 normal : SV_Target1; uint id : SV_Target2; };

float2 Octahedral(float3 n) {
    n /= abs(n.x) + abs(n.y) + abs(n.z) + 1e-6;
    return (n.z >= 0 ? n.xy : (1 - abs(n.yx)) * (n.xy >= 0 ? 1 : -1)) * 0.5 + 0.5;
}

Output main(Input input) {
    float2 uv = input.uv * uvTransform.xy + uvTransform.zw;
    Output output;
    output.albedo = albedoMap.Sample(materialSampler, uv) * tint;
    float2 xy = (normalMap.Sample(materialSampler, uv).ag * 2 - 1) * bumpScale;
    clip(output.albedo.a - cutoff);
    float3 n = xy.x * input.tangent + xy.y * input.bitangent + sqrt(1 - saturate(dot(xy, xy))) * input.normal;
    output.normal = Octahedral(input.front ? n : -n);
    output.id = (materialId & 0xFFFF) << 8 | (input.front ? 0 : 0x80);
    return output;
}
