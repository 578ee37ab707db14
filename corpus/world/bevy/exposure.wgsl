// Meters the frame, and moves the exposure toward its target.

struct Settings {
    goal: f32,
    lowest: f32,
    highest: f32,
    damping: f32,
    delta_time: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var hdr: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<storage, read_write> state: vec2<f32>;

const SIDE = 16u;
const REC_709 = vec3(0.2126, 0.7152, 0.0722);

var<workgroup> cells: array<vec2<f32>, 256>;

fn centre_weight(uv: vec2<f32>) -> f32 {
    let falloff = 1.0 - 4.0 * abs((uv.x - 0.5) * (uv.y - 0.5));
#ifdef WRONG_LINEAR_WEIGHT
    return falloff;
#else
    return falloff * falloff;
#endif
}

fn elapsed_frames() -> f32 {
#ifdef WRONG_WHOLE_HITCH
    return 30.0 * settings.delta_time;
#else ifdef WRONG_STEP_PER_FRAME
    return 1.0;
#else
    return min(30.0 * settings.delta_time, 1.5);
#endif
}

@compute @workgroup_size(256)
fn adapt(@builtin(local_invocation_index) index: u32) {
    let uv = (vec2<f32>(vec2(index % SIDE, index / SIDE)) + 0.5) / f32(SIDE);
    let luminance = dot(REC_709, textureSampleLevel(hdr, bilinear, uv, 0.0).rgb);
    cells[index] = centre_weight(uv) * vec2(luminance, 1.0);
    workgroupBarrier();

    // The first cell of each row gathers its row, and then the very first gathers those.
    if index % SIDE == 0u {
        for (var column = 1u; column < SIDE; column++) {
            cells[index] += cells[index + column];
        }
    }
    workgroupBarrier();
    if index == 0u {
        var total = vec2(0.0);
        for (var row = 0u; row < SIDE; row++) {
            total += cells[row * SIDE];
        }
        let measured = 2.515 * total.x / total.y;
        let change = state.x * settings.damping * elapsed_frames() * (settings.goal - measured);
        state = vec2(clamp(state.x + change, settings.lowest, settings.highest), measured);
    }
}
