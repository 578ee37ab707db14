// Spherical-harmonic diffuse and a prefiltered cube for specular.
cbuffer Probe : register(b0) { float4 sh[9]; float3 specularColor; float roughness; float3 albedo; float lastMip; };
TextureCube environment : register(t0);
SamplerState trilinear : register(s0);

float4 main(float4 position : SV_Position, float3 normal : NORMAL0, float3 view : TEXCOORD0) : SV_Target {
    float3 n = normal * rsqrt(dot(normal, normal) + 1e-6), v = view * rsqrt(dot(view, view) + 1e-6);
    float3 irradiance = sh[0].rgb * 0.282095
        + (sh[1].rgb * n.y + sh[2].rgb * n.z + sh[3].rgb * n.x) * 0.488603
        + (sh[4].rgb * n.x * n.y + sh[5].rgb * n.y * n.z + sh[7].rgb * n.x * n.z) * 1.092548
        + sh[6].rgb * 0.315392 * (3 * n.z * n.z - 1) + sh[8].rgb * 0.546274 * (n.x * n.x - n.y * n.y);
    float4 r = saturate(roughness) * float4(-1, -0.0275, -0.572, 0.022) + float4(1, 0.0425, 1.04, -0.04);
    float2 fit = float2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * saturate(dot(n, v)))) * r.x + r.y) + r.zw;
    float3 reflected = environment.SampleLevel(trilinear, reflect(-v, n) + float3(0, 0, 1e-4), saturate(roughness) * lastMip).rgb;
    return float4(max(irradiance, 0) * albedo + reflected * (specularColor * fit.x + fit.y), 1);
}
