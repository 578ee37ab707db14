#version 450
struct Light { vec3 position; float range; vec3 color; };
layout(set = 0, binding = 0) uniform Frame { vec3 eye; float fogDensity; vec3 sunDirection; float gloss; vec3 sunColor; vec3 ambient; vec3 fogColor; };
layout(set = 0, binding = 1) uniform Lights { Light lights[3]; };
layout(set = 1, binding = 0) uniform sampler2D diffuseMap;
layout(set = 1, binding = 1) uniform sampler2D normalMap;
layout(location = 0) in Surface { vec3 world; vec3 normal; vec4 tangent; vec2 uv; } surface;
layout(location = 0) out vec4 fragColor;

vec3 unit(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-6)); }

void addLight(vec3 n, vec3 v, vec3 l, vec3 radiance, inout vec3 diffuse, inout vec3 specular) {
    radiance *= clamp(dot(n, l), 0.0, 1.0);
    diffuse += radiance;
    specular += radiance * pow(max(dot(n, unit(l + v)), 1e-3), clamp(gloss, 1.0, 12.0));
}

void main() {
    mat3 tbn = mat3(surface.tangent.xyz, surface.tangent.w * cross(surface.normal, surface.tangent.xyz), surface.normal);
    vec3 n = unit(tbn * (2.0 * texture(normalMap, surface.uv).xyz - 1.0));
    vec3 toEye = eye - surface.world, v = unit(toEye);
    vec3 diffuse = ambient, specular = vec3(0.0);
    addLight(n, v, -unit(sunDirection), sunColor, diffuse, specular);
    for (int i = 0; i < 3; i++) {
        vec3 toLight = lights[i].position - surface.world;
        float falloff = max(1.0 - length(toLight) / max(lights[i].range, 0.01), 0.0);
        addLight(n, v, unit(toLight), lights[i].color * (falloff * falloff), diffuse, specular);
    }
    vec4 albedo = texture(diffuseMap, surface.uv);
    float visibility = exp(-length(toEye) * clamp(fogDensity, 0.0, 1.0));
    fragColor = vec4(mix(fogColor, diffuse * albedo.rgb + specular * albedo.a, visibility), 1.0);
}
