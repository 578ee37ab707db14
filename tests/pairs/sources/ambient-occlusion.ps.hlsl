// Screen-space obscurance from six taps on a rotated spiral.
cbuffer Occlusion : register(b0) { float radius; float bias; float intensity; float rotation; };
Texture2D positions : register(t0);
Texture2D normals : register(t1);
SamplerState linearClamp : register(s0);

float main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 p = positions.SampleLevel(linearClamp, uv, 0).xyz;
    float3 n = normals.SampleLevel(linearClamp, uv, 0).xyz * 2 - 1;
    float sum = 0;
    [unroll] for (int i = 0; i < 6; i++) {
        float2 direction;
        sincos(i * 2.39996 + frac(rotation) * 6.2831853, direction.y, direction.x);
        float3 v = positions.SampleLevel(linearClamp, uv + direction * saturate(radius) * (i + 0.5) / 6, 0).xyz - p;
        sum += max(dot(v, n) - bias, 0) / (dot(v, v) + 0.01);
    }
    return 1 / (1 + sum * abs(intensity) / 6);
}
