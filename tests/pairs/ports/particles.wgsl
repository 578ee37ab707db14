struct Particle { position: vec3f, life: f32, velocity: vec3f, seed: u32 }
struct Simulation {
    gravity: vec3f, delta_time: f32,
    attractor: vec3f, pull: f32,
    emitter: vec3f, drag: f32,
    bounce: f32, count: u32,
}
@group(0) @binding(0) var<uniform> sim: Simulation;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

var<private> state: u32;

fn random() -> f32 {
    state ^= state << 13u;
    state ^= state >> 17u;
    state ^= state << 5u;
    return f32(state & 0xffffffu) * 0x1p-24;
}

fn spawn(seed: u32) -> Particle {
    state = seed;
    let velocity = vec3(random(), random(), random()) * vec3(2.0, 4.0, 2.0) - vec3(1.0, 0.0, 1.0);
    let life = 1.0 + random();
    return Particle(sim.emitter, life, velocity, state);
}

@compute @workgroup_size(64)
fn update(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sim.count {
        return;
    }
    let dt = saturate(sim.delta_time);
    var p = particles[id.x];
    p.life -= dt;
    if p.life <= 0.0 {
        p = spawn(p.seed);
    }
    let toward = sim.attractor - p.position;
    let closeness = inverseSqrt(dot(toward, toward) + 0.01);
    let force = sim.gravity + toward * (sim.pull * closeness * closeness * closeness);
    p.velocity = (p.velocity + force * dt) / (1.0 + abs(sim.drag) * dt);
    p.position += p.velocity * dt;
    p.velocity.y *= select(1.0, -sim.bounce, p.position.y < 0.0);
    p.position.y = abs(p.position.y);
    particles[id.x] = p;
}
