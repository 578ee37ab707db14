#version 450
layout(binding = 0) uniform Panel { vec4 radii, top, bottom, borderColor; vec2 halfSize; float border; } panel;
layout(location = 0) in vec2 local;
layout(location = 1) flat in uint flags;
layout(location = 0) out vec4 color;

const uint BORDERED = 1u, DISABLED = 2u;

float roundedBox(vec2 p, vec2 b, vec4 r) {
    float radius = r[(p.x > 0.0 ? 0 : 2) + (p.y > 0.0 ? 0 : 1)];
    vec2 q = abs(p) - b + radius;
    return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - radius;
}

void main() {
    float d = roundedBox(local, panel.halfSize, panel.radii);
    color = mix(panel.top, panel.bottom, clamp(0.5 + 0.5 * local.y / max(panel.halfSize.y, 1.0), 0.0, 1.0));
    if ((flags & BORDERED) != 0u) color = mix(color, panel.borderColor, clamp(d + panel.border + 0.5, 0.0, 1.0));
    if ((flags & DISABLED) != 0u) color.rgb = vec3((color.r + color.g + color.b) / 3.0);
    color.a *= clamp(0.5 - d, 0.0, 1.0);
}
