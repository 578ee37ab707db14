// Blends four layers by height, and projects rock onto slopes from three sides.
cbuffer Terrain : register(b0) { float4 tiling; float rockTiling; float blendDepth; };
Texture2D splat : register(t0);
Texture2DArray layers : register(t1);
Texture2D rock : register(t2);
SamplerState wrap : register(s0);

float4 main(float4 position : SV_Position, float3 world : POSITION0, float3 normal : NORMAL0, float2 uv : TEXCOORD0) : SV_Target {
    float4 texels[4], heights;
    [unroll] for (int i = 0; i < 4; i++) {
        texels[i] = layers.Sample(wrap, float3(world.xz * tiling[i], i));
        heights[i] = texels[i].a;
    }
    heights = saturate(heights) + saturate(splat.Sample(wrap, uv));
    float4 w = max(heights - max(max(heights.x, heights.y), max(heights.z, heights.w)) + clamp(blendDepth, 0.05, 1), 0);
    float3 ground = (texels[0].rgb * w.x + texels[1].rgb * w.y + texels[2].rgb * w.z + texels[3].rgb * w.w) / dot(w, 1);
    float3 sides = abs(normal) + 1e-3;
    sides /= sides.x + sides.y + sides.z;
    float3 p = world * rockTiling;
    float3 cliff = rock.Sample(wrap, p.zy).rgb * sides.x + rock.Sample(wrap, p.xz).rgb * sides.y + rock.Sample(wrap, p.xy).rgb * sides.z;
    return float4(lerp(cliff, ground, smoothstep(0.3, 0.6, sides.y)), 1);
}
