// The source of the tutorial's "dumped" shader:
// fxc -T ps_5_0 -Qstrip_reflect -Fo grade.ps_5_0.cso grade.hlsl
cbuffer Grade : register(b0) { float exposure; float steps; float cutoff; };
Texture2D scene : register(t0);
SamplerState linearWrap : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target
{
    float4 color = scene.Sample(linearWrap, uv);
    if (color.a < cutoff) discard;
    float luma = dot(color.rgb, float3(0.2126, 0.7152, 0.0722)) * exposure;
    return float4(color.rgb * exposure / (1 + max(luma, 0)), round(color.a * steps) / 255);
}
