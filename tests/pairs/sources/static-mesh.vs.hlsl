// Transforms a mesh, and passes on its tangent frame, shadow position and fog.
cbuffer Camera : register(b0) { float4x4 viewProjection; float4x4 lightProjection; float3 eye; float fogScale; };
cbuffer Object : register(b1) { float4x4 model; float4 uvTransform; };

struct Output { float4 position : SV_Position; float4 shadow : TEXCOORD0; float4 tangent : TANGENT0; float4 normalAndFog : NORMAL0; float2 uv : TEXCOORD1; };

Output main(float3 position : POSITION, float3 normal : NORMAL, float4 tangent : TANGENT, float2 uv : TEXCOORD) {
    float4 world = mul(model, float4(position, 1));
    Output output;
    output.position = mul(viewProjection, world);
    output.shadow = mul(lightProjection, world);
    output.tangent = float4(normalize(mul((float3x3)model, tangent.xyz)), tangent.w);
    output.normalAndFog = float4(normalize(mul((float3x3)model, normal)), saturate(distance(eye, world.xyz) * fogScale));
    output.uv = uv * uvTransform.xy + uvTransform.zw;
    return output;
}
