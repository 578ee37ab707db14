// Integrates particles under gravity, drag and an attractor, and bounces them off the floor.
struct Particle { float3 position; float life; float3 velocity; uint seed; };
cbuffer Simulation : register(b0) { float3 gravity; float deltaTime; float3 attractor; float pull; float3 emitter; float drag; float bounce; uint count; };
RWStructuredBuffer<Particle> particles : register(u0);

float Random(inout uint state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (state & 0xFFFFFF) / 16777216.0;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    if (id.x >= count) return;
    Particle p = particles[id.x];
    float dt = saturate(deltaTime);
    p.life -= dt;
    if (p.life <= 0) {
        p.position = emitter;
        p.velocity.x = Random(p.seed) * 2 - 1;
        p.velocity.y = Random(p.seed) * 4;
        p.velocity.z = Random(p.seed) * 2 - 1;
        p.life = 1 + Random(p.seed);
    }
    float3 toward = attractor - p.position;
    float squared = dot(toward, toward) + 0.01;
    p.velocity += (gravity + toward * pull / (squared * sqrt(squared))) * dt;
    p.velocity /= 1 + abs(drag) * dt;
    p.position += p.velocity * dt;
    if (p.position.y < 0) {
        p.position.y = -p.position.y;
        p.velocity.y *= -bounce;
    }
    particles[id.x] = p;
}
