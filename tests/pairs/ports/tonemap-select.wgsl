struct Options { mode: u32, flags: u32, exposure: f32 }
@group(0) @binding(0) var<uniform> options: Options;
@group(0) @binding(1) var scene: texture_2d<f32>;

fn tonemap(c: vec3f) -> vec3f {
    if options.mode == 1u {
        return c / (c + 1.0);
    } else if options.mode == 2u {
        return saturate((c * (2.51 * c + 0.03)) / (c * (2.43 * c + 0.59) + 0.14));
    } else if options.mode == 3u {
        return 1.0 - exp(-c);
    } else if options.mode == 4u {
        let x = max(vec3(0.0), c - 0.004);
        return (x * (6.2 * x + 0.5)) / (x * (6.2 * x + 1.7) + 0.06);
    }
    return min(c, vec3(1.0));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var c = tonemap(max(textureLoad(scene, vec2i(position.xy), 0).rgb * options.exposure, vec3(0.0)));
    if (options.flags & 1u) != 0u { c = sqrt(max(c, vec3(0.01))); }
    if (options.flags & 2u) != 0u { c = (c * 219.0 + 16.0) / 255.0; }
    if (options.flags & 4u) != 0u { c = c.bgr; }
    return vec4(c, 1.0);
}
