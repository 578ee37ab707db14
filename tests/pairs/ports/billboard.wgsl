struct Camera { view: mat4x4f, projection: mat4x4f }
@group(0) @binding(0) var<uniform> camera: Camera;

struct Sprite { @builtin(position) position: vec4f, @location(0) color: vec4f, @location(1) uv: vec2f }

@vertex
fn main(@location(0) corner: vec2f, @location(1) centre_and_size: vec4f, @location(2) turns: f32, @location(3) color: u32) -> Sprite {
    let angle = radians(360.0 * fract(turns));
    let spun = mat2x2(cos(angle), sin(angle), -sin(angle), cos(angle)) * corner;
    let eye = camera.view * vec4(centre_and_size.xyz, 1.0) + vec4(spun * centre_and_size.w, 0.0, 0.0);
    var out: Sprite;
    out.position = camera.projection * eye;
    out.color = unpack4x8unorm(color) * vec4(1.0, 1.0, 1.0, saturate(eye.z - 0.5));
    out.uv = (vec2(corner.x, -corner.y) + 1.0) / 2.0;
    return out;
}
