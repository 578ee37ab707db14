// Forward shading with a normal map, a sun, three point lights and fog.
struct Light { float3 position; float range; float3 color; float unused; };
cbuffer Frame : register(b0) { float3 eye; float fogDensity; float3 sunDirection; float gloss; float4 sunColor; float4 ambient; float4 fogColor; };
cbuffer Lights : register(b1) { Light lights[3]; };
Texture2D diffuseMap : register(t0);
Texture2D normalMap : register(t1);
SamplerState surfaceSampler : register(s0);

struct Input { float4 position : SV_Position; float3 world : POSITION0; float3 normal : NORMAL0; float4 tangent : TANGENT0; float2 uv : TEXCOORD0; };

float3 SafeNormalize(float3 v) { return v * rsqrt(max(dot(v, v), 1e-6)); }

float3 Shade(float3 n, float3 v, float3 l, float4 surface) {
    float specular = pow(max(dot(n, SafeNormalize(l + v)), 1e-3), clamp(gloss, 1, 12));
    return saturate(dot(n, l)) * (surface.rgb + specular * surface.a);
}

float4 main(Input input) : SV_Target {
    float4 surface = diffuseMap.Sample(surfaceSampler, input.uv);
    float3 bump = normalMap.Sample(surfaceSampler, input.uv).xyz * 2 - 1;
    float3x3 frame = float3x3(input.tangent.xyz, cross(input.normal, input.tangent.xyz) * input.tangent.w, input.normal);
    float3 n = SafeNormalize(mul(bump, frame)), v = SafeNormalize(eye - input.world);
    float3 color = ambient.rgb * surface.rgb + sunColor.rgb * Shade(n, v, SafeNormalize(-sunDirection), surface);
    [unroll] for (int i = 0; i < 3; i++) {
        float3 toLight = lights[i].position - input.world;
        float falloff = saturate(1 - length(toLight) / max(lights[i].range, 0.01));
        color += lights[i].color * falloff * falloff * Shade(n, v, SafeNormalize(toLight), surface);
    }
    return float4(lerp(fogColor.rgb, color, exp(-distance(eye, input.world) * saturate(fogDensity))), 1);
}
