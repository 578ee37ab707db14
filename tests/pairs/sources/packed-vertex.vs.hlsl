// Unpacks a 16-bit position, a 10-bit normal and half-precision coordinates.
// fxc: -Qstrip_reflect
cbuffer Mesh : register(b2) { float4x4 transform; float3 boundsMin; float3 boundsSize; };

void main(uint4 packed : POSITION, out float4 clip : SV_Position, out float4 normal : NORMAL0, out float2 uv : TEXCOORD0) {
    float3 unit = float3(packed.x & 0xFFFF, packed.x >> 16, packed.y & 0xFFFF) / 65535;
    clip = mul(transform, float4(boundsMin + unit * boundsSize, 1));
    normal.xyz = max((asint(packed.z << uint3(22, 12, 2)) >> 22) / 511.0, -1);
    normal.w = packed.z >> 31 ? -1 : 1;
    // The top bit of each exponent is spare.
    uv = f16tof32(uint2(packed.w, packed.w >> 16) & 0xBFFF);
}
