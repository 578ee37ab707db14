// Written against the stripped bytecode: the matrix by rows, and the power 1.5 as a root.
cbuffer cb3 : register(b3) { float4 cb3[7]; };
Texture2D<float4> t0 : register(t0);
Texture2D<float4> t1 : register(t1);
SamplerState s0_s : register(s0);

#define cmp -

void main(float4 v0 : SV_Position0, float2 v1 : TEXCOORD0, out float4 o0 : SV_Target0) {
    float4 r0, r1, r2;
    r0.xy = v1.xy * float2(2, -2) + float2(-1, 1);
    r0.z = t1.Sample(s0_s, v1.xy).x;
    r0 = cb3[0] * r0.x + cb3[1] * r0.y + cb3[2] * r0.z + cb3[3];
    r0.xyz = r0.xyz / max(0.001, abs(r0.w));
    r0.w = max(0.001, sqrt(dot(r0.xyz, r0.xyz)));
    r1.x = min(20, max(-20, cb3[5].w * r0.y));
    r1.y = cmp(0.01 < abs(r1.x));
    r1.z = (1 - exp2(-1.44269502 * r1.x)) / r1.x;
    r1.x = r1.y ? r1.z : -r1.x * 0.5 + 1;
    o0.w = exp2(-1.44269502 * abs(cb3[4].w) * r0.w * r1.x);
    r1.x = min(0.9, max(-0.9, cb3[6].w));
    r1.y = min(1, max(-1, dot(r0.xyz, cb3[6].xyz) / r0.w));
    r1.y = r1.x * (r1.x - 2 * r1.y) + 1;
    r1.x = (1 - r1.x * r1.x) / (12.566371 * r1.y * sqrt(r1.y));
    r1.xyz = cb3[5].xyz * r1.xxx + cb3[4].xyz;
    r2.xyz = t0.Sample(s0_s, v1.xy).xyz - r1.xyz;
    o0.xyz = o0.www * r2.xyz + r1.xyz;
}
