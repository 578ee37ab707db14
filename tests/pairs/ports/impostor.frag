#version 450
layout(binding = 0) uniform Sphere { vec3 albedo; float radius; vec3 light; float depthScale; };
layout(location = 0) in vec3 cornerAndDepth;
layout(location = 0) out vec4 color;

void main() {
    vec3 n;
    n.xy = 2.0 * fract(cornerAndDepth.xy) - 1.0;
    float squared = dot(n.xy, n.xy);
    if (squared > 1.0) discard;
    n.z = sqrt(1.0 - squared);
    color = vec4(albedo * mix(0.2, 1.0, clamp(dot(n, light), 0.0, 1.0)), 1.0);
    gl_FragDepth = 1.0 / (1.0 + abs(depthScale * (cornerAndDepth.z - radius * n.z)));
}
