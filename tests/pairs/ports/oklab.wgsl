@group(0) @binding(0) var<uniform> strength: f32;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var scene_sampler: sampler;

fn cbrt(x: f32) -> f32 {
    return sign(x) * pow(abs(x), 1.0 / 3.0);
}

fn to_lab(c: vec3f) -> vec3f {
    let l = cbrt(0.4122214708 * c.r + 0.5363325363 * c.g + 0.0514459929 * c.b);
    let m = cbrt(0.2119034982 * c.r + 0.6806995451 * c.g + 0.1073969566 * c.b);
    let s = cbrt(0.0883024619 * c.r + 0.2817188376 * c.g + 0.6299787005 * c.b);
    return vec3(
        0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
        1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
        0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s,
    );
}

fn from_lab(c: vec3f) -> vec3f {
    let root = c.x + c.y * vec3(0.3963377774, -0.1055613458, -0.0894841775) + c.z * vec3(0.2158037573, -0.0638541728, -1.2914855480);
    let lms = root * root * root;
    return vec3(
        dot(lms, vec3(4.0767416621, -3.3077115913, 0.2309699292)),
        dot(lms, vec3(-1.2684380046, 2.6097574011, -0.3413193965)),
        dot(lms, vec3(-0.0041960863, -0.7034186147, 1.7076147010)),
    );
}

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let hdr = textureSample(scene, scene_sampler, uv).rgb;
    let mapped = to_lab(hdr / (1.0 + abs(hdr)));
    return vec4(from_lab(vec3(mapped.x, mix(mapped.yz, to_lab(hdr).yz, saturate(strength)))), 1.0);
}
