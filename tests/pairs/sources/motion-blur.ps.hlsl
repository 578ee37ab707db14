// Averages a varying number of taps along each pixel's velocity.
cbuffer Motion : register(b0) { float shutter; float longest; int taps; };
Texture2D scene : register(t0);
Texture2D<float2> velocities : register(t1);
SamplerState linearClamp : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float2 velocity = (velocities.SampleLevel(linearClamp, uv, 0) * 2 - 1) * shutter;
    float speed = length(velocity);
    if (speed < 0.001) return scene.SampleLevel(linearClamp, uv, 0);
    velocity *= min(speed, abs(longest)) / speed;
    int count = clamp(taps, 2, 16);
    float4 sum = 0;
    [loop] for (int i = 0; i < count; i++)
        sum += scene.SampleLevel(linearClamp, uv + velocity * (i / (count - 1.0) - 0.5), 0);
    return sum / count;
}
