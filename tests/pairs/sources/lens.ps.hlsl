// Barrel distortion, colour fringes, a vignette and scan lines.
cbuffer Lens : register(b0) { float2 distortion; float fringe; float vignette; float lines; float time; };
Texture2D image : register(t0);
SamplerState linearClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = uv * 2 - 1;
    float r2 = dot(p, p);
    p *= 1 + distortion.x * r2 + distortion.y * r2 * r2;
    float3 color;
    color.r = image.SampleLevel(linearClamp, p * (1 + fringe) * 0.5 + 0.5, 0).r;
    color.g = image.SampleLevel(linearClamp, p * 0.5 + 0.5, 0).g;
    color.b = image.SampleLevel(linearClamp, p * (1 - fringe) * 0.5 + 0.5, 0).b;
    color *= lerp(1, 1 - smoothstep(0.4, 1.4, sqrt(r2)), vignette);
    color *= 1 - lines * (0.5 + 0.5 * sin(position.y * 1.5707963 + frac(time) * 6.2831853));
    return float4(color, 1);
}
