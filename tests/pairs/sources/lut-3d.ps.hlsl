// A grade through a 3D table, in a log space.
// fxc: -Qstrip_reflect
cbuffer Grade : register(b0) { float2 scaleOffset; float contribution; float exposure; };
Texture2D scene : register(t0);
Texture3D lut : register(t3);
SamplerState pointClamp : register(s0);
SamplerState linearClamp : register(s1);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 color = scene.Sample(pointClamp, uv);
    float3 logC = saturate(0.244161 * log10(5.555556 * max(color.rgb * exposure, 0) + 0.047996) + 0.386036);
    float3 graded = lut.SampleLevel(linearClamp, logC * scaleOffset.x + scaleOffset.y, 0).rgb;
    return float4(lerp(color.rgb, graded, contribution), color.a);
}
