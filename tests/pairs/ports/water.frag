#version 450
layout(binding = 0) uniform Water { vec4 scroll; vec3 absorption; float distortion; vec3 sunDirection; float time; };
layout(binding = 1) uniform sampler2D waves;
layout(binding = 2) uniform sampler2D refraction;
layout(binding = 3) uniform samplerCube sky;
layout(location = 0) in vec4 uvs;
layout(location = 1) in vec4 viewAndDepth;
layout(location = 0) out vec4 fragColor;

void main() {
    vec4 moved = uvs.xyxy * vec4(1.0, 1.0, 2.0, 2.0) + scroll * time;
    vec2 slope = (texture(waves, moved.xy).xy - 0.5) + (texture(waves, moved.zw).xy - 0.5);
    vec3 N = normalize(vec3(slope, 2.0).xzy);
    vec3 V = normalize(vec3(viewAndDepth.x, abs(viewAndDepth.y) + 0.1, viewAndDepth.z));
    vec3 R = 2.0 * dot(N, V) * N - V;
    vec3 below = textureLod(refraction, uvs.zw + distortion * N.xz, 0.0).rgb * exp(-abs(absorption) * abs(viewAndDepth.w));
    float fresnel = 0.02 + 0.98 * pow(1.0 - clamp(dot(N, V), 0.0, 1.0), 5.0);
    vec3 color = mix(below, textureLod(sky, R, 0.0).rgb, fresnel) + pow(clamp(dot(R, sunDirection), 0.0, 1.0), 64.0);
    fragColor = vec4(color, clamp(viewAndDepth.w, 0.0, 1.0));
}
