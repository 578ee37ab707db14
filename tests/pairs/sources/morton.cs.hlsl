// Gives each point a 30-bit Morton code, and the length of the prefix that it shares with a pivot.
cbuffer Grid : register(b0) { uint pivot; };
ByteAddressBuffer points : register(t0);
RWByteAddressBuffer codes : register(u0);

uint3 Spread(uint3 v) {
    v = (v | v << 16) & 0x030000FF;
    v = (v | v << 8) & 0x0300F00F;
    v = (v | v << 4) & 0x030C30C3;
    return (v | v << 2) & 0x09249249;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint3 bits = Spread(points.Load(id.x * 4) >> uint3(0, 10, 20) & 1023);
    uint code = bits.x | bits.y << 1 | bits.z << 2;
    codes.Store2(id.x * 8, uint2(code, code == pivot ? 32 : 31 - firstbithigh(code ^ pivot)));
}
