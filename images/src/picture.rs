//! Pictures for people to look at.

use d3d11::{Channel, Encoding, Scalar, Texel};
use rayon::prelude::*;

const NAN_COLOR: [u8; 3] = [255, 0, 255];
const INFINITY_COLOR: [u8; 3] = [0, 255, 255];

/// Below this many pixels, threads cost more than they save.
const PIXELS_PER_TASK: usize = 1 << 15;

/// How values become the colours of a preview.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    /// What the words hold.
    pub scalar: Scalar,
    /// What values are multiplied by.
    pub exposure: f32,
    /// Whether values are linear, and so need the sRGB curve.
    pub linear: bool,
}

impl Tone {
    /// A tone in which all of these pictures can be seen and compared. The exposure is 1 unless
    /// that would leave them nearly black or mostly white.
    pub fn fitting(scalar: Scalar, pictures: &[&[Texel]]) -> Self {
        let spread = pictures.iter().flat_map(|all| all.iter().step_by((all.len() >> 14) | 1));
        let colors = spread.flat_map(|texel| &texel[..3]).map(|&word| size(scalar, word));
        let mut sizes: Vec<_> = colors.filter(|size| size.is_normal()).collect();
        let bright = match sizes.len() {
            0 => 1.0,
            count => *sizes.select_nth_unstable_by(count * 99 / 100, f32::total_cmp).1,
        };
        let exposure =
            if (0.1..=2.0).contains(&bright) { 1.0 } else { (-bright.log2().ceil()).exp2() };
        Self { scalar, exposure, linear: scalar == Scalar::Float }
    }

    /// The size of each texel's colour, without its sign or alpha. NaN is magenta and infinity cyan.
    pub fn preview(self, texels: &[Texel]) -> Vec<[u8; 3]> {
        let encoding = if self.linear { Encoding::Srgb } else { Encoding::Unorm };
        let byte = Channel { offset: 0, bits: 8, encoding };
        let color = |&[r, g, b, _]: &Texel| match [r, g, b].map(|word| size(self.scalar, word)) {
            rgb if rgb.iter().any(|value| value.is_nan()) => NAN_COLOR,
            rgb if rgb.iter().any(|value| value.is_infinite()) => INFINITY_COLOR,
            rgb => rgb.map(|value| byte.encode((value * self.exposure).to_bits()) as u8),
        };
        texels.par_iter().with_min_len(PIXELS_PER_TASK).map(color).collect()
    }
}

fn size(scalar: Scalar, word: u32) -> f32 {
    match scalar {
        Scalar::Float => f32::from_bits(word).abs(),
        Scalar::Int => word.cast_signed().unsigned_abs() as f32,
        Scalar::Uint => word as f32,
    }
}

/// Colours each pixel by its greatest deviation: black for none, blue within tolerance, red to
/// yellow over it, and magenta for an infinite one. Brightness spans the three decades below the
/// greatest finite deviation.
pub fn heat_map(deviations: &[[f32; 4]], is_over: impl Fn(usize) -> bool + Sync) -> Vec<[u8; 3]> {
    let finite = deviations.as_flattened().iter().copied().filter(|value| value.is_finite());
    let greatest = finite.fold(0.0, f32::max);
    let color = |(pixel, channels): (usize, &[f32; 4])| {
        let deviation = channels.iter().copied().fold(0.0, f32::max);
        if deviation == 0.0 {
            return [0; 3];
        }
        let [low, high]: [[f32; 3]; 2] = match is_over(pixel) {
            true if deviation.is_infinite() => return NAN_COLOR,
            true => [[170.0, 10.0, 20.0], [255.0, 230.0, 60.0]],
            false => [[10.0, 20.0, 60.0], [40.0, 100.0, 200.0]],
        };
        let heat = (1.0 + (deviation / greatest).log10() / 3.0).clamp(0.0, 1.0);
        std::array::from_fn(|at| (low[at] + (high[at] - low[at]) * heat) as u8)
    };
    deviations.par_iter().enumerate().with_min_len(PIXELS_PER_TASK).map(color).collect()
}
