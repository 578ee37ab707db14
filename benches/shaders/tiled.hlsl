// Tiled deferred lighting: culls lights for each tile in shared memory, then shades with occlusion.
// fxc -T cs_5_0 -Fo tiled.dxbc tiled.hlsl

#include "lighting.hlsli"
#include "noise.hlsli"

cbuffer Frame : register(b0) {
    float4 viewFromScreen;
    float4 sunDirection;
    float4 sunColour;
    float4 ambientAndRadius;
    uint lightCount;
};

Texture2D<float> depths : register(t0);
Texture2D<uint4> surfaces : register(t1);
StructuredBuffer<Light> lights : register(t2);
RWTexture2D<float4> result : register(u0);

static const uint TILE = 8;
static const uint MOST_LIGHTS = 64;

groupshared uint nearest, farthest, visibleCount;
groupshared uint visible[MOST_LIGHTS];

float3 viewPosition(float2 pixel, float depth) {
    return float3((pixel * viewFromScreen.xy + viewFromScreen.zw) * depth, depth);
}

float4 unpackBytes(uint packed) {
    return float4(packed >> uint4(0, 8, 16, 24) & 255) / 255;
}

void cullLights(uint2 tile, uint thread) {
    float3 planes[4];
    static const uint2 CORNERS[4] = { uint2(0, 0), uint2(1, 0), uint2(1, 1), uint2(0, 1) };
    [unroll] for (uint side = 0; side < 4; side++) {
        float3 from = viewPosition((tile + CORNERS[side]) * TILE, 1);
        planes[side] = normalize(cross(from, viewPosition((tile + CORNERS[(side + 1) % 4]) * TILE, 1)));
    }
    for (uint index = thread; index < min(lightCount, MOST_LIGHTS); index += TILE * TILE) {
        float4 sphere = lights[index].positionAndRange;
        bool inside = sphere.z + sphere.w >= asfloat(nearest) && sphere.z - sphere.w <= asfloat(farthest);
        [unroll] for (uint plane = 0; plane < 4; plane++) {
            inside = inside && dot(planes[plane], sphere.xyz) < sphere.w;
        }
        if (inside) {
            uint slot;
            InterlockedAdd(visibleCount, 1, slot);
            visible[slot] = index;
        }
    }
}

float openness(uint2 pixel, Surface surface) {
    float turn = 2 * PI * hash(pixel), blocked = 0;
    [unroll] for (int ray = 0; ray < 8; ray++) {
        float2 direction;
        sincos(turn + ray * PI / 4, direction.y, direction.x);
        float horizon = 0.1;
        [unroll] for (int step = 1; step <= 5; step++) {
            int2 tap = pixel + int2(round(direction * step * ambientAndRadius.w));
            float3 offset = viewPosition(tap + 0.5, depths[tap]) - surface.position;
            float squared = dot(offset, offset) + 1e-4;
            float height = dot(surface.normal, offset) * rsqrt(squared);
            blocked += max(height - horizon, 0) * saturate(1 - squared);
            horizon = max(horizon, height);
        }
    }
    return 1 - blocked / 8;
}

[numthreads(TILE, TILE, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint2 tile : SV_GroupID, uint thread : SV_GroupIndex) {
    if (thread == 0) {
        nearest = 0x7F7FFFFF;
        farthest = 0;
        visibleCount = 0;
    }
    GroupMemoryBarrierWithGroupSync();
    float depth = abs(depths[pixel]);
    InterlockedMin(nearest, asuint(depth));
    InterlockedMax(farthest, asuint(depth));
    GroupMemoryBarrierWithGroupSync();
    cullLights(tile, thread);
    GroupMemoryBarrierWithGroupSync();

    uint4 packed = surfaces[pixel];
    float4 albedo = unpackBytes(packed.x), material = unpackBytes(packed.y);
    float3 normal = unpackNormal(material.zw);
    Surface surface = makeSurface(viewPosition(pixel + 0.5, depth), normal, 0, albedo.rgb, material.x, material.y);

    float3 colour = sunColour.rgb * reflected(surface, normalize(sunDirection.xyz));
    for (uint i = 0; i < visibleCount; i++) {
        colour += spotLight(surface, lights[visible[i]]);
    }
    colour += ambientAndRadius.rgb * openness(pixel, surface) * (surface.diffuse + environmentResponse(surface));
    result[pixel] = float4(toneMap(colour), albedo.a);
}
