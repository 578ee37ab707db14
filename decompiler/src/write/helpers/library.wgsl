// Direct3D's conversion saturates, and gives 0 for a NaN.
fn to_uint(x: f32) -> u32 {
    return select(select(0u, u32(x), x > 0.0), 0xffffffffu, x >= 4294967296.0);
}

// Direct3D's conversion saturates, and gives 0 for a NaN.
fn to_int(x: f32) -> i32 {
    let outside = select(select(0, i32(-2147483648), x < 0.0), 0x7fffffff, x > 0.0);
    return select(outside, i32(x), abs(x) < 2147483648.0);
}

// Direct3D's division by zero gives all ones.
fn quotient(a: u32, b: u32) -> u32 {
    return select(a / b, 0xffffffffu, b == 0u);
}

// Direct3D's division by zero gives all ones.
fn remainder(a: u32, b: u32) -> u32 {
    return select(a % b, 0xffffffffu, b == 0u);
}

// FXC divides the magnitudes, and then gives the result its sign.
fn signed_quotient(a: i32, b: i32) -> i32 {
    let size = i32(quotient(u32(abs(a)), u32(abs(b))));
    return select(size, -size, (a ^ b) < 0);
}

// FXC divides the magnitudes, and then gives the result its sign.
fn signed_remainder(a: i32, b: i32) -> i32 {
    let size = i32(remainder(u32(abs(a)), u32(abs(b))));
    return select(size, -size, a < 0);
}

// HLSL's remainder, which has the sign of the quotient.
fn fmod(a: f32, b: f32) -> f32 {
    let ratio = a / b;
    let part = fract(abs(ratio));
    return select(-part, part, ratio >= -ratio) * b;
}

fn from_half(bits: u32) -> f32 {
    return unpack2x16float(bits).x;
}

// Direct3D rounds a half toward zero. Without the mask, a driver may take the round trip for `x`.
fn to_half(x: f32) -> u32 {
    let nearest = pack2x16float(vec2f(x, 0.0));
    return select(nearest, nearest - 1u, unpack2x16float(nearest & 0x7fffu).x > abs(x));
}

// A constant expression cannot be infinite or NaN.
fn from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

// The upper 32 bits of a product.
fn mul_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn mul_high_signed(a: i32, b: i32) -> i32 {
    return i32(mul_high(u32(a), u32(b))) - select(0, b, a < 0) - select(0, a, b < 0);
}

// FXC's approximation, which unlike the language's gives a NaN for a NaN and at the origin.
fn fxc_atan2(y: f32, x: f32) -> f32 {
    let t = 1.0 / max(abs(x), abs(y)) * min(abs(x), abs(y));
    let s = t * t;
    var angle = ((((s * 0.0208351 - 0.085133) * s + 0.180141) * s - 0.3302995) * s + 0.999866) * t;
    angle += select(0.0, angle * -2.0 + 1.5707964, abs(x) < abs(y));
    angle += select(0.0, -3.1415927, x < -x);
    return select(angle, -angle, (min(x, y) < -min(x, y)) & (max(x, y) >= -max(x, y)));
}
