// A flip-book sprite that fades where it meets the scene, by clip-space w.
cbuffer Particles : register(b0) { float2 depthToView; float softness; float additive; };
Texture2D flipbook : register(t0);
Texture2D<float> sceneDepth : register(t1);
SamplerState spriteSampler : register(s0);

float2 Cell(float2 uv, uint frame) { return (uv + float2(frame % 6, frame / 6 % 4)) / float2(6, 4); }

float4 main(float4 position : SV_Position, float4 color : COLOR0, float2 uv : TEXCOORD0, nointerpolation float age : TEXCOORD1) : SV_Target {
    float frame = saturate(age) * 23;
    float4 sprite = lerp(flipbook.Sample(spriteSampler, Cell(uv, frame)), flipbook.Sample(spriteSampler, Cell(uv, (uint)frame + 1)), frac(frame)) * color;
    float behind = 1 / max(sceneDepth[uint2(position.xy)] * depthToView.x + depthToView.y, 0.01);
    sprite.a *= saturate((behind - position.w) * softness + 0.5);
    return float4(sprite.rgb * sprite.a, sprite.a * (1 - additive));
}
