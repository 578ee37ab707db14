// As a decompiler leaves it, with the polynomials multiplied out.
cbuffer cb0 : register(b0) { float4 cb0[1]; };
Texture2D<float4> t0 : register(t0);
Texture2D<float4> t1 : register(t1);
SamplerState s0_s : register(s0);

void main(float4 v0 : SV_Position0, float2 v1 : TEXCOORD0, out float4 o0 : SV_Target0) {
    float4 r0, r1, r2;
    r0.xyz = t0.Sample(s0_s, v1.xy).xyz;
    r1.xyz = t1.Sample(s0_s, v1.xy).xyz;
    r0.xyz = r1.xyz * cb0[0].yyy + r0.xyz;
    r0.xyz = max(float3(0, 0, 0), cb0[0].xxx * r0.xyz);
    r1.xyz = r0.xxx * float3(0.59719, 0.076, 0.0284) + r0.yyy * float3(0.35458, 0.90834, 0.13383) + r0.zzz * float3(0.04823, 0.01566, 0.83777);
    r2.xyz = r1.xyz * r1.xyz;
    r0.xyz = (r2.xyz + 0.0245786 * r1.xyz - 0.000090537) / (0.983729 * r2.xyz + 0.432951 * r1.xyz + 0.238081);
    r1.x = saturate(dot(float3(1.60475, -0.53108, -0.07367), r0.xyz));
    r1.y = saturate(dot(float3(-0.10208, 1.10813, -0.00605), r0.xyz));
    r1.z = saturate(dot(float3(-0.00327, -0.07276, 1.07602), r0.xyz));
    r2.xyz = exp2(0.416666657 * log2(r1.xyz)) * 1.055 - 0.055;
    o0.xyz = (float3(0.0031308, 0.0031308, 0.0031308) >= r1.xyz) ? 12.92 * r1.xyz : r2.xyz;
    o0.w = dot(o0.xyz, float3(0.299, 0.587, 0.114));
}
