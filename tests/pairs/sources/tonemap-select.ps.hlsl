// One of several operators, chosen by a setting, with flags for the output.
cbuffer Options : register(b0) { uint mode; uint flags; float exposure; };
Texture2D scene : register(t0);

float4 main(float4 position : SV_Position) : SV_Target {
    float3 c = max(scene.Load(int3(position.xy, 0)).rgb * exposure, 0);
    switch (mode) {
    case 1: c = c / (1 + c); break;
    case 2: c = saturate(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14)); break;
    case 3: c = 1 - exp(-c); break;
    case 4: c = max(c - 0.004, 0); c = c * (6.2 * c + 0.5) / (c * (6.2 * c + 1.7) + 0.06); break;
    default: c = saturate(c); break;
    }
    if (flags & 1) c = sqrt(max(c, 0.01));
    if (flags & 2) c = c * (219.0 / 255) + 16.0 / 255;
    return float4(flags & 4 ? c.bgr : c, 1);
}
