// Gathers a disc whose radius is the circle of confusion.
cbuffer Lens : register(b0) { float2 texel; float focus; float aperture; float2 depthToView; };
Texture2D scene : register(t0);
Texture2D<float> depths : register(t1);
SamplerState linearClamp : register(s0);

static const float2 Disc[8] = {
    { 0.5, 0 }, { 0, 0.5 }, { -0.5, 0 }, { 0, -0.5 }, { 0.7071, 0.7071 }, { -0.7071, 0.7071 }, { -0.7071, -0.7071 }, { 0.7071, -0.7071 },
};

float Confusion(float2 uv) {
    float z = 1 / max(depths.SampleLevel(linearClamp, uv, 0) * depthToView.x + depthToView.y, 1e-3);
    return min(abs(aperture * (z - focus) / z), 8);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float radius = Confusion(uv);
    float4 sum = float4(scene.SampleLevel(linearClamp, uv, 0).rgb, 1);
    [unroll] for (int i = 0; i < 8; i++) {
        float2 at = uv + Disc[i] * radius * texel;
        sum += float4(scene.SampleLevel(linearClamp, at, 0).rgb, 1) * saturate(Confusion(at) - length(Disc[i]) * radius + 1);
    }
    return float4(sum.rgb / sum.a, radius / 8);
}
