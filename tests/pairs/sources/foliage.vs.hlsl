// Bends a plant in the wind, with smoothed triangle waves for its leaves.
cbuffer Wind : register(b0) { float4x4 viewProjection; float3 origin; float time; float2 wind; float bendScale; float flutter; };

float4 Wave(float4 x) {
    float4 t = abs(frac(x + 0.5) * 2 - 1);
    return t * t * (3 - 2 * t);
}

void main(float3 position : POSITION, float3 normal : NORMAL, float4 stiffness : COLOR, out float4 clip : SV_Position, out float4 shade : COLOR0) {
    float phase = dot(origin, 1) + stiffness.g;
    float2 times = time + float2(dot(position, phase), phase);
    float4 waves = Wave(times.xxyy * float4(1.975, 0.793, 0.375, 0.193));
    float2 sums = waves.xz + waves.yw;
    position += sums.xyx * float3(stiffness.r * flutter * normal.x, stiffness.b * 0.3, stiffness.r * flutter * normal.z);
    float bend = position.y * bendScale + 1;
    bend *= bend;
    float3 bent = position;
    bent.xz += wind * (bend * bend - bend);
    position = bent * rsqrt(dot(bent, bent) + 1e-4) * length(position);
    clip = mul(viewProjection, float4(position + origin, 1));
    shade = float4(stiffness.aaa * (0.8 + 0.1 * sums.y), 1);
}
