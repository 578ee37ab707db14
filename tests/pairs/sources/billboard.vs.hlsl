// Expands a particle into a spinning quad that faces the camera.
cbuffer Camera : register(b0) { float4x4 view; float4x4 projection; };

struct Input { float2 corner : POSITION; float4 centreAndSize : TEXCOORD0; float turns : TEXCOORD1; uint color : COLOR; };
struct Output { float4 position : SV_Position; float4 color : COLOR0; float2 uv : TEXCOORD0; };

Output main(Input input) {
    float s, c;
    sincos(frac(input.turns) * 6.2831853, s, c);
    float4 eye = mul(view, float4(input.centreAndSize.xyz, 1));
    eye.xy += mul(float2x2(c, -s, s, c), input.corner) * input.centreAndSize.w;
    Output output;
    output.position = mul(projection, eye);
    output.color = (input.color >> uint4(0, 8, 16, 24) & 255) / 255.0;
    output.color.a *= saturate(eye.z - 0.5);
    output.uv = input.corner * float2(0.5, -0.5) + 0.5;
    return output;
}
