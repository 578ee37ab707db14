struct Temporal { feedback: f32, spread: f32 }
@group(0) @binding(0) var<uniform> temporal: Temporal;
@group(0) @binding(1) var current: texture_2d<f32>;
@group(0) @binding(2) var history: texture_2d<f32>;
@group(0) @binding(3) var motion: texture_2d<f32>;
@group(0) @binding(4) var linear_clamp: sampler;

fn to_ycocg(c: vec3f) -> vec3f {
    return vec3(c.r / 4.0 + c.g / 2.0 + c.b / 4.0, c.r / 2.0 - c.b / 2.0, -c.r / 4.0 + c.g / 2.0 - c.b / 4.0);
}

fn clip_to_box(color: vec3f, low: vec3f, high: vec3f) -> vec3f {
    let middle = 0.5 * (high + low);
    let extent = 0.5 * (high - low) * clamp(temporal.spread, 0.5, 2.0) + 1e-3;
    let units = abs((color - middle) / extent);
    let furthest = max(units.x, max(units.y, units.z));
    if furthest > 1.0 {
        return middle + (color - middle) / furthest;
    }
    return color;
}

@fragment
fn main(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let centre = to_ycocg(textureLoad(current, pixel, 0).rgb);
    var low = centre;
    var high = centre;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let c = to_ycocg(textureLoad(current, pixel + vec2(x, y), 0).rgb);
            low = min(low, c);
            high = max(high, c);
        }
    }
    let before = uv - textureLoad(motion, pixel, 0).xy;
    let past = clip_to_box(to_ycocg(textureSampleLevel(history, linear_clamp, before, 0.0).rgb), low, high);
    let weight = select(saturate(temporal.feedback), 0.0, any(before < vec2(0.0)) || any(before > vec2(1.0)));
    let c = mix(centre, past, weight);
    return vec4(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z, weight);
}
