// One light on a metallic-roughness surface.
cbuffer View : register(b0) { float3 eye; float exposure; float3 lightDirection; float3 lightColor; };
cbuffer Material : register(b1) { float4 baseFactor; float3 emissive; float roughnessFactor; };
Texture2D baseColorMap : register(t0);
Texture2D surfaceMap : register(t1);
SamplerState materialSampler : register(s0);

static const float PI = 3.14159265;

float3 SafeNormalize(float3 v) { return v * rsqrt(max(dot(v, v), 1e-8)); }

float4 main(float4 position : SV_Position, float3 world : POSITION0, float3 normal : NORMAL0, float2 uv : TEXCOORD0) : SV_Target {
    float4 base = baseColorMap.Sample(materialSampler, uv) * baseFactor;
    float3 surface = saturate(surfaceMap.Sample(materialSampler, uv).rgb);
    float roughness = clamp(surface.g * roughnessFactor, 0.089, 1), metallic = surface.b;
    float3 n = SafeNormalize(normal), v = SafeNormalize(eye - world), l = SafeNormalize(lightDirection), h = SafeNormalize(v + l);
    float nl = saturate(dot(n, l)), nv = max(dot(n, v), 1e-3), nh = saturate(dot(n, h)), vh = saturate(dot(v, h));

    float a = roughness * roughness, a2 = a * a;
    float d = nh * nh * (a2 - 1) + 1;
    float distribution = a2 / (PI * d * d);
    float k = (roughness + 1) * (roughness + 1) / 8;
    float visibility = 0.25 / ((nl * (1 - k) + k) * (nv * (1 - k) + k));
    float3 f0 = lerp(0.04, base.rgb, metallic);
    float3 fresnel = f0 + (1 - f0) * pow(1 - vh, 5);
    float3 diffuse = (1 - fresnel) * (1 - metallic) * base.rgb / PI;
    float3 color = (diffuse + distribution * visibility * fresnel) * lightColor * nl + 0.03 * base.rgb * surface.r + emissive;
    return float4(color * exposure, base.a);
}
