// Two scrolling normal maps, refraction with absorption, and a Fresnel reflection.
cbuffer Water : register(b0) { float4 scroll; float3 absorption; float distortion; float3 sunDirection; float time; };
Texture2D waves : register(t0);
Texture2D refraction : register(t1);
TextureCube sky : register(t2);
SamplerState wrap : register(s0);
SamplerState clamped : register(s1);

float4 main(float4 position : SV_Position, float4 uvs : TEXCOORD0, float4 viewAndDepth : TEXCOORD1) : SV_Target {
    float2 slope = waves.Sample(wrap, uvs.xy + scroll.xy * time).xy + waves.Sample(wrap, uvs.xy * 2 + scroll.zw * time).xy - 1;
    float3 n = normalize(float3(slope.x, 2, slope.y));
    float3 v = normalize(float3(viewAndDepth.x, abs(viewAndDepth.y) + 0.1, viewAndDepth.z));
    float3 r = reflect(-v, n);
    float3 below = refraction.SampleLevel(clamped, uvs.zw + n.xz * distortion, 0).rgb * exp(-abs(absorption * viewAndDepth.w));
    float fresnel = 0.02 + 0.98 * pow(1 - saturate(dot(n, v)), 5);
    float glint = pow(saturate(dot(r, sunDirection)), 64);
    return float4(lerp(below, sky.SampleLevel(clamped, r, 0).rgb, fresnel) + glint, saturate(viewAndDepth.w));
}
