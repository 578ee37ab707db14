//! The inner loops. `benches/diff.rs` shows whether they still vectorise.

use super::{
    LANES, PIXELS, SAMPLES, Tally,
    totals::{PixelCounts, count_pixels},
};
use crate::{
    Deviation,
    tolerance::{Limits, are_finite, is_same},
};
use d3d11::{Scalar, Texel};

/// Defines a loop that is compiled for each width of vector, with each scalar type as a constant.
/// It must not be inlined: only a call tells the compiler that its arguments do not overlap.
macro_rules! kernel {
    (
        $(#[$doc:meta])*
        fn $name:ident($scalar:ident: Scalar, $($argument:ident: $type:ty),* $(,)?)
        $(-> $result:ty)? $body:block
    ) => {
        $(#[$doc])*
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl",
            "x86_64+avx2",
        ))]
        pub fn $name($scalar: Scalar, $($argument: $type),*) $(-> $result)? {
            match $scalar {
                Scalar::Float => { let $scalar = Scalar::Float; $body }
                Scalar::Int => { let $scalar = Scalar::Int; $body }
                Scalar::Uint => { let $scalar = Scalar::Uint; $body }
            }
        }
    };
}

kernel! {
    /// Adds one block. Its loops take NaN and infinity for agreement, and leave them to a slow path.
    fn measure(
        scalar: Scalar,
        tally: &mut Tally,
        start: usize,
        original: &[Texel],
        port: &[Texel],
        bounds: &[[f32; 4]],
        excluded: &[[bool; 4]],
    ) {
        let count = 4 * original.len().min(PIXELS);
        let (original, port) = (&original.as_flattened()[..count], &port.as_flattened()[..count]);
        let bounds = &bounds.as_flattened()[..count];
        let excluded = &excluded.as_flattened()[..count];
        let mut special = 0;
        for slot in 0..count {
            let compared = u32::from(excluded[slot]).wrapping_sub(1);
            let (a, b) = (original[slot] & compared, port[slot] & compared);
            let is_finite = are_finite(scalar, a, b);
            let deviation = Deviation::between_finite(scalar, a, b);
            let deviation = if is_finite { deviation } else { Deviation::default() };
            let (absolute, relative) = (tally.absolute[slot], tally.relative[slot]);
            let limits = Limits { absolute, relative, ulps: tally.allowed_ulps[slot] };
            let is_over = !limits.allow(scalar, a, deviation, bounds[slot]);
            tally.deviations[slot] = deviation.absolute;
            tally.failures[slot] = if is_over { deviation.absolute } else { 0.0 };
            tally.ulps[slot] = deviation.ulps;
            tally.over[slot] = u8::from(is_over);
            tally.samples[slot].add([a != b, is_over, excluded[slot]]);
            special |= if deviation.ulps == 0 { (a ^ b) | u32::from(!is_finite) } else { 0 };
        }
        // What a short block leaves of the last one raises no maximum, but would be added again.
        if count < SAMPLES {
            tally.deviations[count..].fill(0.0);
        }
        for lane in 0..LANES {
            let deviations = column(&tally.deviations, lane);
            let [a, b, c, d] = deviations.map(f64::from);
            tally.sums[lane] += (a + b) + (c + d);
            tally.squares[lane] += (a * a + b * b) + (c * c + d * d);
            tally.max_ulps[lane] = tally.max_ulps[lane].max(greatest(column(&tally.ulps, lane)));
            tally.max.raise(lane, greatest(deviations.map(f32::to_bits)), start);
            let failures = column(&tally.failures, lane).map(f32::to_bits);
            tally.max_over_tolerance.raise(lane, greatest(failures), start);
        }
        if special != 0 {
            tally.add_special(start..start + count / 4);
        }
        count_pixels(&mut tally.pixels_over_tolerance, &tally.over[..count]);
    }
}

kernel! {
    /// Whether there is nothing to count but the samples. The first pixel settles most other blocks.
    fn is_plainly_identical(scalar: Scalar, original: &[Texel], port: &[Texel]) -> bool {
        let words = original.as_flattened().iter().zip(port.as_flattened());
        let odd = |all, (&a, &b)| all | (a ^ b) | u32::from(!are_finite(scalar, a, a));
        original[0] == port[0] && words.fold(0, odd) == 0
    }
}

/// The pixels whose samples fill the bits of a mask.
pub const MASK_PIXELS: usize = 8;

kernel! {
    /// A bit for each sample whose words are more than some steps apart, or differ and are not both finite.
    fn further_apart(scalar: Scalar, steps: u32, original: &[Texel], port: &[Texel]) -> u32 {
        let words = original.as_flattened().iter().zip(port.as_flattened());
        (0..u32::BITS).zip(words).fold(0, |mask, (slot, (&a, &b))| {
            let is_far = (a.abs_diff(b) > steps) | ((a != b) & !are_finite(scalar, a, b));
            mask | u32::from(is_far) << slot
        })
    }
}

kernel! {
    fn count_changed(scalar: Scalar, counts: &mut PixelCounts, before: &[Texel], after: &[Texel]) {
        let mut flags = [0; SAMPLES];
        let words = before.as_flattened().iter().zip(after.as_flattened());
        for (flag, (&before, &after)) in flags.iter_mut().zip(words) {
            *flag = u8::from(!is_same(scalar, before, after));
        }
        count_pixels(counts, &flags);
    }
}

/// Counts the deviations above 0, a pass for each exponent. A block has few, so that beats counting
/// sample by sample.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn count_exponents(counts: &mut Vec<[u16; LANES]>, deviations: &[f32; SAMPLES]) {
    /// No finite deviation has this exponent.
    const NONE: u8 = u8::MAX;
    let mut exponents = [NONE; SAMPLES];
    for (exponent, deviation) in exponents.iter_mut().zip(deviations) {
        *exponent = if *deviation > 0.0 { (deviation.to_bits() >> 23) as u8 } else { NONE };
    }
    let start = exponents.iter().fold(NONE, |least, &it| least.min(it));
    let end = exponents.iter().fold(0, |end, it| it.wrapping_add(1).max(end));
    counts.resize(counts.len().max(end.into()), [0; LANES]);
    for exponent in start..end {
        for (lane, count) in counts[usize::from(exponent)].iter_mut().enumerate() {
            let [a, b, c, d] = column(&exponents, lane).map(|it| u8::from(it == exponent));
            *count += u16::from(a + b + c + d);
        }
    }
}

/// The values of a block that fall in one lane.
#[inline(always)]
fn column<T: Copy>(values: &[T; SAMPLES], lane: usize) -> [T; 4] {
    [values[lane], values[LANES + lane], values[2 * LANES + lane], values[3 * LANES + lane]]
}

#[inline(always)]
fn greatest([a, b, c, d]: [u32; 4]) -> u32 {
    a.max(b).max(c.max(d))
}
