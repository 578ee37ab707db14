//! Floats with five exponent bits: the signed 16-bit one, the unsigned 11- and 10-bit ones, and
//! three 9-bit mantissas that share an exponent.

/// The value of a float of 16, 11 or 10 bits. The short ones are a half's upper bits, less its sign.
#[inline]
pub fn decode(code: u32, bits: u32) -> f32 {
    half::f16::from_bits((code << 15u32.saturating_sub(bits)) as u16).to_f32_const()
}

/// Rounds toward zero, so finite values stay finite. The unsigned formats store negatives as 0.
#[inline]
pub fn encode(value: f32, bits: u32) -> u32 {
    const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;
    let size = value.abs();
    let magnitude = match size {
        ..SMALLEST_NORMAL => (size * 16_777_216.0) as u32,
        ..65536.0 => (size.to_bits() >> 13) - ((127 - 15) << 10),
        ..f32::INFINITY => 0x7BFF,
        f32::INFINITY => 0x7C00,
        _ => 0x7E00 | (size.to_bits() >> 13 & 0x3FF),
    };
    match bits {
        16 => (value.to_bits() >> 16 & 0x8000) | magnitude,
        _ if value < 0.0 => 0,
        _ => magnitude >> (15 - bits),
    }
}

/// The value of one step of an `R9G9B9E5` mantissa.
fn step(exponent: u32) -> f32 {
    f32::from_bits((exponent + 127 - 24) << 23)
}

pub fn decode_shared(word: u32) -> [f32; 3] {
    [0, 9, 18].map(|shift| (word >> shift & 0x1FF) as f32 * step(word >> 27))
}

pub fn encode_shared(rgb: [f32; 3]) -> u32 {
    let rgb = rgb.map(|value| if value > 0.0 { value.min(511.0 * step(31)) } else { 0.0 });
    let mantissas = |exponent| rgb.map(|value| (value / step(exponent)).round() as u32);
    let fits = |&exponent: &u32| mantissas(exponent).iter().all(|&mantissa| mantissa < 512);
    let exponent = (0..31).find(fits).unwrap_or(31);
    let [r, g, b] = mantissas(exponent);
    r | g << 9 | b << 18 | exponent << 27
}
