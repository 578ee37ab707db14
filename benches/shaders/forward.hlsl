// A forward-lit material: normal map, sun with a filtered shadow, spot lights, reflections and fog.
// fxc -T ps_5_0 -Fo forward.dxbc forward.hlsl

#include "lighting.hlsli"

cbuffer Frame : register(b0) {
    float4x4 shadowFromWorld;
    float4 eyeAndExposure;
    float4 sunDirection;
    float4 sunColour;
    float4 fogColourAndDensity;
    float4 ambient[3];
    Light lights[8];
};

cbuffer Material : register(b1) {
    float4 tint;
    float4 detailScaleAndStrength;
    float4 emissionAndCutOff;
};

Texture2D albedoMap : register(t0);
Texture2D normalMap : register(t1);
Texture2D surfaceMap : register(t2);
Texture2D detailMap : register(t3);
Texture2D<float> shadowMap : register(t4);
TextureCube environment : register(t5);
SamplerState linearWrap : register(s0);
SamplerComparisonState shadowTest : register(s1);

struct Input {
    float4 screen : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

float sunlight(float3 position) {
    float3 place = mul(shadowFromWorld, float4(position, 1)).xyz;
    float sum = 0;
    [unroll] for (int y = -1; y <= 1; y++) {
        [unroll] for (int x = -1; x <= 1; x++) {
            sum += shadowMap.SampleCmpLevelZero(shadowTest, place.xy, place.z, int2(x, y));
        }
    }
    return sum / 9;
}

float4 main(Input input) : SV_Target {
    float4 albedo = albedoMap.Sample(linearWrap, input.uv) * tint;
    clip(albedo.a - emissionAndCutOff.w);
    float4 packed = surfaceMap.Sample(linearWrap, input.uv);

    float3 bump = unpackNormal(normalMap.Sample(linearWrap, input.uv).xy);
    float3 detail = unpackNormal(detailMap.Sample(linearWrap, input.uv * detailScaleAndStrength.xy).xy);
    bump = float3(bump.xy + detail.xy * detailScaleAndStrength.z, bump.z * detail.z + 0.01);
    float3 bitangent = cross(input.normal, input.tangent.xyz) * input.tangent.w;
    float3 normal = normalize(bump.x * input.tangent.xyz + bump.y * bitangent + bump.z * input.normal);
    Surface surface = makeSurface(input.position, normal, eyeAndExposure.xyz, albedo.rgb, packed.x, packed.y);

    float3 colour = sunColour.rgb * sunlight(input.position) * reflected(surface, normalize(sunDirection.xyz));
    [unroll] for (int i = 0; i < 8; i++) {
        colour += spotLight(surface, lights[i]);
    }

    float4 direction = float4(normal, 1);
    float3 irradiance = float3(dot(ambient[0], direction), dot(ambient[1], direction), dot(ambient[2], direction));
    float3 mirrored = environment.SampleLevel(linearWrap, reflect(-surface.view, normal), surface.roughness * 6).rgb;
    colour += (surface.diffuse * max(irradiance, 0) + mirrored * environmentResponse(surface)) * packed.z;
    colour += emissionAndCutOff.rgb * packed.w;

    float clear = exp(-abs(fogColourAndDensity.w) * distance(eyeAndExposure.xyz, input.position));
    return float4(toneMap(lerp(fogColourAndDensity.rgb, colour, clear) * eyeAndExposure.w), albedo.a);
}
