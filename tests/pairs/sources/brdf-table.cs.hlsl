// Integrates the split-sum table over a Hammersley set.
RWTexture2D<float2> table : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    float nv = ((id.x & 31) + 0.5) / 32, roughness = 0.2 + 0.8 * ((id.y & 31) + 0.5) / 32;
    float3 v = float3(sqrt(1 - nv * nv), 0, nv);
    float a = roughness * roughness, k = a / 2;
    float2 sum = 0;
    for (uint i = 0; i < 32; i++) {
        float2 xi = float2(i / 32.0, reversebits(i) * 2.3283064365386963e-10);
        float cosine = sqrt((1 - xi.y) / (1 + (a * a - 1) * xi.y)), sine = sqrt(saturate(1 - cosine * cosine));
        float3 h = float3(cos(6.2831853 * xi.x) * sine, sin(6.2831853 * xi.x) * sine, cosine);
        float vh = saturate(dot(v, h)), nl = 2 * vh * h.z - nv;
        if (nl > 0) {
            float visibility = nl / (nl * (1 - k) + k) / (nv * (1 - k) + k) * vh / h.z;
            float fresnel = pow(1 - vh, 5);
            sum += float2(1 - fresnel, fresnel) * visibility;
        }
    }
    table[id.xy] = sum / 32;
}
