// An analytic sky: Rayleigh and Mie scattering over an optical depth.
cbuffer Sky : register(b0) { float3 sun; float turbidity; float3 groundColor; float intensity; };

static const float3 Rayleigh = float3(0.0464, 0.1085, 0.2648);

float AirMass(float up) { return 1 / (max(up, 0) + 0.025 * exp(-11 * max(up, 0))); }

float4 main(float4 position : SV_Position, float3 ray : TEXCOORD0) : SV_Target {
    float3 v = ray / max(length(ray), 1e-4), s = sun / max(length(sun), 1e-4);
    float cosine = dot(v, s), mie = 0.005 * clamp(turbidity, 1, 10), g = 0.76;
    float rayleighPhase = 3 / (16 * 3.14159265) * (1 + cosine * cosine);
    float miePhase = (1 - g * g) / (4 * 3.14159265 * pow(abs(1 + g * g - 2 * g * cosine), 1.5));
    float3 extinction = Rayleigh + mie;
    float3 sunlight = intensity * exp(-extinction * AirMass(s.y)), through = exp(-extinction * AirMass(v.y));
    float3 color = sunlight * (Rayleigh * rayleighPhase + mie * miePhase) / extinction * (1 - through);
    return float4(lerp(color, groundColor * sunlight, saturate(-v.y * 20)), 1);
}
