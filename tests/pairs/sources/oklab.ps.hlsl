// Keeps the tone-mapped lightness, and restores the hue and chroma of the scene in Oklab.
cbuffer Correction : register(b0) { float strength; };
Texture2D scene : register(t0);
SamplerState sceneSampler : register(s0);

static const float3x3 RgbToLms = { 0.4122214708, 0.5363325363, 0.0514459929, 0.2119034982, 0.6806995451, 0.1073969566, 0.0883024619, 0.2817188376, 0.6299787005 };
static const float3x3 LmsToLab = { 0.2104542553, 0.7936177850, -0.0040720468, 1.9779984951, -2.4285922050, 0.4505937099, 0.0259040371, 0.7827717662, -0.8086757660 };
static const float3x3 LabToLms = { 1, 0.3963377774, 0.2158037573, 1, -0.1055613458, -0.0638541728, 1, -0.0894841775, -1.2914855480 };
static const float3x3 LmsToRgb = { 4.0767416621, -3.3077115913, 0.2309699292, -1.2684380046, 2.6097574011, -0.3413193965, -0.0041960863, -0.7034186147, 1.7076147010 };

float3 ToLab(float3 c) {
    float3 lms = mul(RgbToLms, c);
    return mul(LmsToLab, sign(lms) * pow(abs(lms), 1.0 / 3));
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float3 hdr = scene.Sample(sceneSampler, uv).rgb;
    float3 lab = ToLab(hdr / (1 + abs(hdr)));
    lab.yz = lerp(lab.yz, ToLab(hdr).yz, saturate(strength));
    float3 lms = mul(LabToLms, lab);
    return float4(mul(LmsToRgb, lms * lms * lms), 1);
}
