//! The container's checksum: MD5's block function under a padding of its own, which is why no
//! stock MD5 can compute it.

/// The checksum of a container's bytes from offset 20 on.
pub(super) fn checksum(bytes: &[u8]) -> [u8; 16] {
    let mut state = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476];
    let (blocks, tail) = bytes.as_chunks::<64>();
    for block in blocks {
        compress(&mut state, block);
    }

    let bits = (bytes.len() as u32).wrapping_mul(8);
    let mut block = [0; 64];
    let start = if tail.len() < 56 { 4 } else { 0 };
    block[start..][..tail.len()].copy_from_slice(tail);
    block[start + tail.len()] = 0x80;
    if start == 0 {
        compress(&mut state, &block);
        block = [0; 64];
    }
    block[..4].copy_from_slice(&bits.to_le_bytes());
    block[60..].copy_from_slice(&(bits >> 2 | 1).to_le_bytes());
    compress(&mut state, &block);
    bytemuck::cast(state.map(u32::to_le_bytes))
}

fn compress(state: &mut [u32; 4], block: &[u8; 64]) {
    let words = bytemuck::cast::<_, [u32; 16]>(*block).map(u32::from_le);
    // Each step waits for the last. Were the constants visible, the optimiser would add them last,
    // which lengthens that chain.
    let sines = std::hint::black_box(&SINES);
    let mut next = *state;
    macro_rules! steps {
        ($($first:literal)*) => {$(
            next = step::<$first>(next, &words, sines);
            next = step::<{ $first + 1 }>(next, &words, sines);
            next = step::<{ $first + 2 }>(next, &words, sines);
            next = step::<{ $first + 3 }>(next, &words, sines);
        )*};
    }
    steps!(0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60);
    *state = std::array::from_fn(|i| state[i].wrapping_add(next[i]));
}

#[inline(always)]
fn step<const I: usize>([a, b, c, d]: [u32; 4], words: &[u32; 16], sines: &[u32; 64]) -> [u32; 4] {
    let (early, late, word, shifts) = match I / 16 {
        0 => (0, d ^ (b & (c ^ d)), I, [7, 12, 17, 22]),
        1 => (c & !d, b & d, 5 * I + 1, [5, 9, 14, 20]),
        2 => (0, b ^ (c ^ d), 3 * I + 5, [4, 11, 16, 23]),
        _ => (0, c ^ (b | !d), 7 * I, [6, 10, 15, 21]),
    };
    let sum = a.wrapping_add(words[word % 16]).wrapping_add(sines[I]).wrapping_add(early);
    [d, sum.wrapping_add(late).rotate_left(shifts[I % 4]).wrapping_add(b), b, c]
}

/// ⌊2³² |sin(i + 1)|⌋.
static SINES: [u32; 64] = [
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391,
];

#[cfg(test)]
mod tests {
    #[test]
    fn both_paddings_give_the_known_digests() {
        let of = |len| u128::from_be_bytes(super::checksum(&Vec::from_iter(0..len)));
        assert_eq!(of(12), 0x26a7dd14c6c4b472f3693e1cd7376b41);
        assert_eq!(of(56), 0x00f9cc964ff2ec81959d4a3f092ce63f);
    }
}
