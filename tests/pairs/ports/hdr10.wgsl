struct Display { paper_white: f32, peak: f32, interface_white: f32 }
@group(0) @binding(0) var scene: texture_2d<f32>;
@group(0) @binding(1) var overlay: texture_2d<f32>;
@group(0) @binding(2) var point_clamp: sampler;
@group(1) @binding(0) var<uniform> display: Display;

const TO_2020 = mat3x3f(
    vec3(0.627404, 0.069097, 0.0163916),
    vec3(0.329282, 0.91954, 0.0880132),
    vec3(0.0433136, 0.0113612, 0.895595),
);

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var color = max(textureSample(scene, point_clamp, uv).rgb, vec3(0.0)) * display.paper_white;
    let ui = saturate(textureSample(overlay, point_clamp, uv));
    let brightest = max(color.r, max(color.g, color.b));
    let limit = max(display.peak, 80.0);
    if brightest > limit {
        color = color * limit / brightest;
    }
    let ui_linear = select(pow((ui.rgb + 0.055) / 1.055, vec3(2.4)), ui.rgb / 12.92, ui.rgb <= vec3(0.04045));
    color = color * (1.0 - ui.a) + ui_linear * display.interface_white;
    let y = pow(saturate(TO_2020 * color / 10000.0), vec3(0.1593017578125));
    return vec4(pow((0.8359375 + 18.8515625 * y) / (1.0 + 18.6875 * y), vec3(78.84375)), 1.0);
}
