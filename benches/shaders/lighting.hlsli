// Physically based lighting, shared by the forward, terrain and tiled shaders.

static const float PI = 3.14159265;

struct Surface {
    float3 position;
    float3 normal;
    float3 view;
    float3 diffuse;
    float3 specular;
    float roughness;
};

struct Light {
    float4 positionAndRange;
    float4 colourAndRadius;
    float4 directionAndCone;
};

Surface makeSurface(float3 position, float3 normal, float3 eye, float3 albedo, float metal, float roughness) {
    Surface surface;
    surface.position = position;
    surface.normal = normal;
    surface.view = normalize(eye - position);
    surface.diffuse = albedo * (1 - metal);
    surface.specular = lerp(0.04, albedo, metal);
    surface.roughness = clamp(roughness, 0.08, 1);
    return surface;
}

float3 reflected(Surface surface, float3 toLight) {
    float3 halfway = normalize(toLight + surface.view);
    float nl = saturate(dot(surface.normal, toLight));
    float nv = saturate(dot(surface.normal, surface.view)) + 1e-4;
    float nh = saturate(dot(surface.normal, halfway));
    float vh = saturate(dot(surface.view, halfway));

    float alpha = surface.roughness * surface.roughness;
    float spread = nh * nh * (alpha * alpha - 1) + 1;
    float distribution = alpha * alpha / (PI * spread * spread);
    float visibility = 0.5 / lerp(2 * nl * nv, nl + nv, alpha);
    float3 fresnel = lerp(surface.specular, 1, pow(1 - vh, 5));
    return (surface.diffuse / PI * (1 - fresnel) + distribution * visibility * fresnel) * nl;
}

float3 spotLight(Surface surface, Light light) {
    float3 offset = light.positionAndRange.xyz - surface.position;
    float squared = dot(offset, offset) + 1e-4;
    float3 toLight = offset * rsqrt(squared);
    float ratio = squared / (light.positionAndRange.w * light.positionAndRange.w + 1e-4);
    float window = saturate(1 - ratio * ratio);
    float cone = smoothstep(0, 0.2, dot(-toLight, light.directionAndCone.xyz) - light.directionAndCone.w);
    float falloff = window * window / (squared + abs(light.colourAndRadius.w) + 0.01);
    return light.colourAndRadius.rgb * falloff * cone * reflected(surface, toLight);
}

float3 environmentResponse(Surface surface) {
    float4 fit = surface.roughness * float4(-1, -0.0275, -0.572, 0.022) + float4(1, 0.0425, 1.04, -0.04);
    float nv = saturate(dot(surface.normal, surface.view));
    float grazing = min(fit.x * fit.x, exp2(-9.28 * nv)) * fit.x + fit.y;
    float2 scaleAndBias = float2(-1.04, 1.04) * grazing + fit.zw;
    return surface.specular * scaleAndBias.x + scaleAndBias.y;
}

float3 unpackNormal(float2 packed) {
    float2 xy = packed * 2 - 1;
    return float3(xy, sqrt(saturate(1 - dot(xy, xy))));
}

float3 toneMap(float3 colour) {
    colour = max(colour, 0);
    colour = saturate(colour * (2.51 * colour + 0.03) / (colour * (2.43 * colour + 0.59) + 0.14));
    return colour <= 0.0031308 ? 12.92 * colour : 1.055 * pow(colour, 1 / 2.4) - 0.055;
}
