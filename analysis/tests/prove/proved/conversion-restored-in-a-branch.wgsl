-mov o0, v0
-lt r0.x, l(0.0), v0.y
-if_nz r0.x
-ftou r0.x, v0.x
-utof o0, r0.xxxx
-endif
@fragment fn main(@location(0) a: vec4f) -> @location(0) vec4f {
    if a.y > 0.0 {
        return vec4f(f32(select(select(0u, u32(a.x), a.x > 0.0), 0xffffffffu, a.x >= 4294967296.0)));
    }
    return a;
}
