-rsq r0, v0
-mul o0, r0, l(2.0, 2.0, 2.0, 0.0)
@fragment fn main(@location(0) a: vec4f) -> @location(0) vec4f {
    let scale = inverseSqrt(a);
    let last = scale.w * 0.0;
    return vec4f(scale.xyz * 2.0, last);
}
