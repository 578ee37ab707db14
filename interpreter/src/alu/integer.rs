//! Integer rules that Rust's operators do not already follow.

/// What a search gives when it finds no bit.
const NO_BIT: u32 = u32::MAX;

/// Counted from the top bit.
pub fn first_bit_high(x: u32) -> u32 {
    if x == 0 { NO_BIT } else { x.leading_zeros() }
}

/// In a negative number, the first zero.
pub fn first_bit_signed(x: u32) -> u32 {
    first_bit_high(if x.cast_signed() < 0 { !x } else { x })
}

pub fn first_bit_low(x: u32) -> u32 {
    if x == 0 { NO_BIT } else { x.trailing_zeros() }
}

/// A field that reaches past bit 31 is continued by `value`'s extension to 64 bits.
fn field(width: u32, offset: u32, value: i64) -> Option<(u64, u32)> {
    let spare = 64 - (width & 31);
    Some(((value >> (offset & 31)).cast_unsigned().checked_shl(spare)?, spare))
}

pub fn extract_unsigned(width: u32, offset: u32, value: u32) -> u32 {
    field(width, offset, value.into()).map_or(0, |(top, spare)| (top >> spare) as u32)
}

pub fn extract_signed(width: u32, offset: u32, value: u32) -> u32 {
    field(width, offset, value.cast_signed().into())
        .map_or(0, |(top, spare)| (top.cast_signed() >> spare) as u32)
}

pub fn insert(width: u32, offset: u32, value: u32, base: u32) -> u32 {
    let mask = ((1 << (width & 31)) - 1) << (offset & 31);
    value << (offset & 31) & mask | base & !mask
}

/// Bytes that are zero in `reference` do not count. Overflow may saturate or wrap; it wraps.
pub fn masked_differences(reference: u32, source: u32, accumulator: u32) -> u32 {
    let pairs = reference.to_le_bytes().into_iter().zip(source.to_le_bytes());
    pairs
        .filter(|&(r, _)| r != 0)
        .fold(accumulator, |sum, (r, s)| sum.wrapping_add(r.abs_diff(s).into()))
}

/// Quotient and remainder, both all ones for a zero divisor.
pub fn divide(a: u32, b: u32) -> [u32; 2] {
    [a.checked_div(b), a.checked_rem(b)].map(|result| result.unwrap_or(u32::MAX))
}

/// The high word, then the low.
pub fn halves(product: u64) -> [u32; 2] {
    [(product >> 32) as u32, product as u32]
}
