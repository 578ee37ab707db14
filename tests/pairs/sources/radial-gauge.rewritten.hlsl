// The angle is positive, so frac stands in for fmod.
cbuffer Gauge : register(b0) { float4 fullColor; float4 emptyColor; float fill; };

static const float PI = 3.14159265, TAU = 6.2831853;

float Ramp(float low, float high, float x) {
    float t = saturate((x - low) / (high - low));
    return t * t * (3 - 2 * t);
}

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 p = frac(uv) - 0.5;
    float radius = sqrt(p.x * p.x + p.y * p.y);
    float turn = (atan2(p.x, abs(p.y) + 0.01) + PI / 2) / PI;
    float shade = Ramp(0.1, 0.2, radius) * (1 - Ramp(0.45, 0.5, radius)) * (3 + cos(TAU * frac(4 * turn))) / 4;
    return shade * (fullColor + (emptyColor - fullColor) * saturate(turn - fill + 0.5));
}
