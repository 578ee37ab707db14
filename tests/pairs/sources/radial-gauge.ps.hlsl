// A cooldown dial that fills by angle, with tick marks.
cbuffer Gauge : register(b0) { float4 fullColor; float4 emptyColor; float fill; };

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = frac(uv) - 0.5;
    float turn = atan2(p.x, abs(p.y) + 0.01) / 3.14159265 + 0.5;
    float ring = smoothstep(0.1, 0.2, length(p)) * (1 - smoothstep(0.45, 0.5, length(p)));
    float tick = 0.75 + 0.25 * cos(fmod(turn * 4, 1) * 6.2831853);
    return lerp(fullColor, emptyColor, saturate(turn - fill + 0.5)) * ring * tick;
}
