// An interface panel: a rounded box with a border and a gradient.
cbuffer Panel : register(b0) { float4 radii; float4 top; float4 bottom; float4 borderColor; float2 halfSize; float border; };

float4 main(float4 position : SV_Position, float2 local : TEXCOORD0, nointerpolation uint flags : FLAGS) : SV_Target {
    float2 side = local.x > 0 ? radii.xy : radii.zw;
    float radius = local.y > 0 ? side.x : side.y;
    float2 q = abs(local) - halfSize + radius;
    float d = min(max(q.x, q.y), 0) + length(max(q, 0)) - radius;
    float4 color = lerp(top, bottom, saturate(local.y / max(halfSize.y, 1) * 0.5 + 0.5));
    if (flags & 1) color = lerp(color, borderColor, saturate(d + border + 0.5));
    if (flags & 2) color.rgb = dot(color.rgb, 1.0 / 3);
    color.a *= saturate(0.5 - d);
    return color;
}
