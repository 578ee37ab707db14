// Two-bone dual-quaternion skinning from a structured buffer.
struct Bone { float4 real; float4 dual; };
cbuffer Camera : register(b0) { float4x4 viewProjection; };
StructuredBuffer<Bone> bones : register(t0);

float3 Rotate(float4 q, float3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

void main(float3 position : POSITION, float3 normal : NORMAL, uint2 joints : BLENDINDICES, float weight : BLENDWEIGHT,
          out float4 clip : SV_Position, out float3 worldNormal : NORMAL0) {
    Bone a = bones[joints.x & 15], b = bones[joints.y & 15];
    float other = dot(a.real, b.real) < 0 ? weight - 1 : 1 - weight;
    float4 real = a.real * weight + b.real * other, dual = a.dual * weight + b.dual * other;
    float scale = rsqrt(max(dot(real, real), 1e-6));
    real *= scale;
    dual *= scale;
    float3 translation = 2 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
    clip = mul(viewProjection, float4(Rotate(real, position) + translation, 1));
    worldNormal = Rotate(real, normal);
}
