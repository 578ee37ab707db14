// A sphere traced on a quad, which writes its own depth.
cbuffer Sphere : register(b0) { float3 albedo; float radius; float3 light; float depthScale; };

struct Output { float4 color : SV_Target; float depth : SV_Depth; };

Output main(float4 position : SV_Position, float3 cornerAndDepth : TEXCOORD0) {
    float2 p = frac(cornerAndDepth.xy) * 2 - 1;
    float squared = dot(p, p);
    if (squared > 1) discard;
    float3 n = float3(p, sqrt(max(1 - squared, 0)));
    Output output;
    output.color = float4(albedo * (0.2 + 0.8 * saturate(dot(n, light))), 1);
    output.depth = saturate(1 / (1 + abs((cornerAndDepth.z - n.z * radius) * depthScale)));
    return output;
}
