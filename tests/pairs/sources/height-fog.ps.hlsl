// Exponential height fog along the view ray, with a glow around the sun.
// fxc: -Qstrip_reflect
cbuffer Fog : register(b3) { row_major float4x4 screenToWorld; float3 fogColor; float density; float3 sunColor; float falloff; float3 sunDirection; float anisotropy; };
Texture2D scene : register(t0);
Texture2D<float> depths : register(t1);
SamplerState pointClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 h = mul(float4(uv * float2(2, -2) + float2(-1, 1), depths.Sample(pointClamp, uv), 1), screenToWorld);
    float3 ray = h.xyz / max(abs(h.w), 1e-3);
    float span = max(length(ray), 1e-3);
    float climb = clamp(falloff * ray.y, -20, 20);
    float thinning = abs(climb) > 0.01 ? (1 - exp(-climb)) / climb : 1 - 0.5 * climb;
    float transmittance = exp(-abs(density) * span * thinning);
    float g = clamp(anisotropy, -0.9, 0.9), cosine = clamp(dot(ray / span, sunDirection), -1, 1);
    float phase = (1 - g * g) / (12.566371 * pow(abs(1 + g * g - 2 * g * cosine), 1.5));
    return float4(lerp(fogColor + sunColor * phase, scene.Sample(pointClamp, uv).rgb, transmittance), transmittance);
}
