// Three morph targets, last frame's position for motion vectors, and a clip plane.
cbuffer Morph : register(b0) { float4x4 current; float4x4 previous; float4 plane; float3 weights; float3 previousWeights; };

struct Input { float3 base : POSITION0; float3 first : POSITION1; float3 second : POSITION2; float3 third : POSITION3; };
struct Output { float4 position : SV_Position; float4 before : TEXCOORD0; float distance : SV_ClipDistance0; };

float4 Blend(Input input, float3 w) {
    return float4(input.base + (input.first - input.base) * w.x + (input.second - input.base) * w.y + (input.third - input.base) * w.z, 1);
}

Output main(Input input) {
    Output output;
    output.position = mul(current, Blend(input, weights));
    output.before = mul(previous, Blend(input, previousWeights));
    output.distance = dot(plane, Blend(input, weights));
    return output;
}
