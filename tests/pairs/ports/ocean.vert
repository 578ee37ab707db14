#version 450
layout(binding = 0) uniform Ocean { mat4 viewProjection; vec4 waves[4]; float time; };
layout(location = 0) in vec2 grid;
layout(location = 0) out vec3 normal;

const float TAU = 6.2831853;

vec3 gerstner(vec4 wave, inout vec3 tangent, inout vec3 binormal) {
    vec2 d = wave.xy * inversesqrt(dot(wave.xy, wave.xy) + 1e-4);
    float steepness = 0.25 * clamp(wave.z, 0.0, 1.0);
    float k = TAU / max(wave.w, 1.0);
    float f = TAU * fract((k * dot(d, grid) - sqrt(9.8 * k) * time) / TAU);
    vec3 slope = steepness * vec3(-d.x * sin(f), cos(f), -d.y * sin(f));
    tangent += d.x * slope;
    binormal += d.y * slope;
    return (steepness / k) * vec3(d.x * cos(f), sin(f), d.y * cos(f));
}

void main() {
    vec3 p = vec3(grid.x, 0.0, grid.y), tangent = vec3(1.0, 0.0, 0.0), binormal = vec3(0.0, 0.0, 1.0);
    for (int i = 0; i < 4; i++) p += gerstner(waves[i], tangent, binormal);
    gl_Position = viewProjection * vec4(p, 1.0);
    normal = cross(binormal, tangent);
}
