// Terrain: triplanar layers blended by height, puddles, cloud shadows, cascades and many lights.
// fxc -T ps_5_0 -Fo terrain.dxbc terrain.hlsl

#include "lighting.hlsli"
#include "noise.hlsli"

cbuffer Frame : register(b0) {
    float4x4 cascadeFromWorld[3];
    float4 cascadeEnds;
    float4 eyeAndExposure;
    float4 sunDirection;
    float4 sunColour;
    float4 windAndWetness;
    float4 layerScales;
    Light lights[8];
};

Texture2DArray albedoLayers : register(t0);
Texture2DArray normalLayers : register(t1);
Texture2D splatMap : register(t2);
Texture2DArray<float> cascades : register(t3);
SamplerState linearWrap : register(s0);
SamplerComparisonState shadowTest : register(s1);

struct Input {
    float4 screen : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

void addLayer(Input input, int layer, float weight, inout float4 albedo, inout float3 bump, inout float total) {
    float3 place = input.position * layerScales[layer];
    float3 dx = ddx(place), dy = ddy(place);
    [branch] if (weight > 0.01) {
        float3 blend = pow(abs(input.normal), 4) + 1e-4;
        blend /= blend.x + blend.y + blend.z;
        float4 colour = blend.x * albedoLayers.SampleGrad(linearWrap, float3(place.yz, layer), dx.yz, dy.yz)
            + blend.y * albedoLayers.SampleGrad(linearWrap, float3(place.zx, layer), dx.zx, dy.zx)
            + blend.z * albedoLayers.SampleGrad(linearWrap, float3(place.xy, layer), dx.xy, dy.xy);
        float3 x = unpackNormal(normalLayers.SampleGrad(linearWrap, float3(place.yz, layer), dx.yz, dy.yz).xy);
        float3 y = unpackNormal(normalLayers.SampleGrad(linearWrap, float3(place.zx, layer), dx.zx, dy.zx).xy);
        float3 z = unpackNormal(normalLayers.SampleGrad(linearWrap, float3(place.xy, layer), dx.xy, dy.xy).xy);
        weight *= exp2(4 * colour.a);
        albedo += weight * colour;
        bump += weight * (blend.x * x.zxy + blend.y * y.yzx + blend.z * z);
        total += weight;
    }
}

float sunlight(Input input) {
    uint cascade = uint(dot(input.screen.www > cascadeEnds.xyz, 1));
    float3 place = mul(cascadeFromWorld[min(cascade, 2)], float4(input.position, 1)).xyz;
    float turn = 2 * PI * hash(int2(input.screen.xy)), sum = 0;
    [unroll] for (int tap = 0; tap < 16; tap++) {
        float2 offset;
        sincos(turn + 2.39996 * tap, offset.y, offset.x);
        offset *= sqrt((tap + 0.5) / 16) * cascadeEnds.w;
        sum += cascades.SampleCmpLevelZero(shadowTest, float3(place.xy + offset, cascade), place.z);
    }
    return cascade > 2 ? 1 : sum / 16;
}

float4 main(Input input) : SV_Target {
    float4 splat = splatMap.Sample(linearWrap, input.uv + 0.002 * fractalNoise(input.position.xz, 4));
    float4 albedo = 0;
    float3 bump = 0;
    float total = 1e-4;
    [unroll] for (int layer = 0; layer < 4; layer++) {
        addLayer(input, layer, splat[layer], albedo, bump, total);
    }
    albedo /= total;

    float puddle = smoothstep(0, 0.1, windAndWetness.z * fractalNoise(0.1 * input.position.xz, 6) - albedo.a);
    float ripple = fractalNoise(8 * input.position.xz + windAndWetness.xy, 4) - 0.5;
    float3 normal = normalize(lerp(input.normal + bump / total, float3(0.1 * ripple, 1, 0.1 * ripple), puddle));
    Surface surface = makeSurface(
        input.position, normal, eyeAndExposure.xyz, albedo.rgb * (1 - 0.4 * puddle), 0, 0.9 - 0.8 * puddle);

    float clouds = smoothstep(0.3, 0.6, fractalNoise(0.002 * input.position.xz + windAndWetness.xy, 6));
    float3 colour = sunColour.rgb * clouds * sunlight(input) * reflected(surface, normalize(sunDirection.xyz));
    [unroll] for (int i = 0; i < 8; i++) {
        [branch] if (lights[i].positionAndRange.w > 0) {
            colour += spotLight(surface, lights[i]);
        }
    }
    colour += sunColour.a * (surface.diffuse + environmentResponse(surface));
    return float4(toneMap(colour * eyeAndExposure.w), 1);
}
