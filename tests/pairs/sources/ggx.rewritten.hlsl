// The specular term over one denominator, and the fifth power multiplied out.
cbuffer View : register(b0) { float4 view[3]; };
cbuffer Material : register(b1) { float4 material[2]; };
Texture2D baseColorMap : register(t0);
Texture2D surfaceMap : register(t1);
SamplerState materialSampler : register(s0);

float3 Unit(float3 v) { return v / sqrt(max(dot(v, v), 1e-8)); }
float Square(float x) { return x * x; }

float4 main(float4 position : SV_Position, float3 world : POSITION0, float3 normal : NORMAL0, float2 uv : TEXCOORD0) : SV_Target {
    float4 base = material[0] * baseColorMap.Sample(materialSampler, uv);
    float3 orm = saturate(surfaceMap.Sample(materialSampler, uv).rgb);
    float3 N = Unit(normal), V = Unit(view[0].xyz - world), L = Unit(view[1].xyz), H = Unit(L + V);
    float NoL = saturate(dot(N, L)), NoH = saturate(dot(N, H));
    float r = clamp(orm.g * material[1].w, 0.089, 1), a2 = Square(Square(r)), k = Square(r + 1) * 0.125;
    float specular = a2 / (4 * Square((NoH * a2 - NoH) * NoH + 1) * lerp(k, 1, NoL) * lerp(k, 1, max(dot(N, V), 1e-3)));
    float grazing = 1 - saturate(dot(V, H)), fc = Square(Square(grazing)) * grazing;
    float3 F = fc + (1 - fc) * (0.04 * (1 - orm.b) + base.rgb * orm.b);
    float3 direct = (base.rgb * (1 - orm.b) * (1 - F) + specular * F) * (NoL * 0.318309886) * view[2].rgb;
    return float4((material[1].rgb + base.rgb * (0.03 * orm.r) + direct) * view[0].w, base.a);
}
