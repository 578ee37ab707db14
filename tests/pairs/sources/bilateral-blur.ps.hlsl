// Blurs ambient occlusion without crossing depth edges.
cbuffer Blur : register(b0) { float2 stepSize; float sharpness; };
Texture2D<float> occlusion : register(t0);
Texture2D<float> depths : register(t1);
SamplerState pointClamp : register(s0);

float main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float centre = depths.SampleLevel(pointClamp, uv, 0);
    float sum = occlusion.SampleLevel(pointClamp, uv, 0), total = 1;
    [unroll] for (int side = -1; side <= 1; side += 2) {
        [unroll] for (int r = 1; r <= 4; r++) {
            float2 at = uv + stepSize * (r * side);
            float gap = (depths.SampleLevel(pointClamp, at, 0) - centre) * sharpness;
            float weight = exp2(-r * r * 0.125 - gap * gap);
            sum += occlusion.SampleLevel(pointClamp, at, 0) * weight;
            total += weight;
        }
    }
    return sum / total;
}
