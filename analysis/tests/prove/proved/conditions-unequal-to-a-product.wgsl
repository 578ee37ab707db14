-mul r0.x, v0.x, v0.y
-ne r0.x, r0.x, v1.x
-and o0, r0.x, l(1.0)
@fragment
fn main(@location(0) a: vec4f, @location(1) b: vec4f) -> @location(0) vec4f {
    return vec4f(f32(a.x * a.y != b.x));
}
