//! What one side did in one trial, in brief.

use crate::engine::CutOff;
use crate::judge::{Observed, Plane, PlaneKind};
use casefile::Channels;
use d3d11::{Scalar, Texel};
use diff::Background;

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    /// The channels that were changed anywhere.
    pub changed: Channels,
    /// Those that were changed to NaN.
    pub nan: Channels,
    pub cut_off: Option<CutOff>,
    /// Whether it was drawn, rather than settled by its vertices.
    pub is_rasterised: bool,
}

impl Look {
    /// Where there are only vertex outputs, any vertex with a position counts as drawn.
    pub fn of(observed: &Observed) -> Self {
        let mut look = Self { cut_off: observed.cut_off, ..Self::default() };
        if !observed.setup.outputs.iter().any(|output| output.compared) {
            let mut positions =
                observed.planes.iter().filter(|it| is_position(it)).flat_map(Plane::texels);
            return Self { changed: Self::drawn(!positions.all(has_nan)).changed, ..look };
        }
        look.is_rasterised = true;
        for plane in compared(observed) {
            let texels = plane.texels().iter().copied();
            let [changed, nan] = match plane.background() {
                Some(Background::Uniform(before)) => masks(texels.map(|it| (it, before))),
                Some(Background::Pixels(before)) => masks(texels.zip(before.iter().copied())),
                None => masks(texels.map(|it| (it, it.map(|word| !word)))),
            };
            look.changed.0 |= changed & plane.channels.0;
            look.nan.0 |= if plane.scalar == Scalar::Float { nan & plane.channels.0 } else { 0 };
        }
        look
    }

    /// The look of a trial whose pixels were not needed.
    pub fn drawn(is_drawn: bool) -> Self {
        Self { changed: if is_drawn { Channels::ALL } else { Channels::NONE }, ..Self::default() }
    }

    pub fn changes(self, channels: Channels) -> bool {
        self.changed.0 & channels.0 != 0
    }
}

/// The planes of a side's targets and buffers that count.
fn compared(observed: &Observed) -> impl Iterator<Item = &Plane> {
    observed.planes.iter().filter(|plane| match plane.origin {
        PlaneKind::Vertex { .. } => false,
        PlaneKind::Texture { output, .. } | PlaneKind::Field { output } => {
            observed.setup.outputs[output].compared
        }
    })
}

/// The channels that changed, and those that changed to NaN. It has no branch, and so is vectorised.
fn masks(texels: impl Iterator<Item = (Texel, Texel)>) -> [u8; 2] {
    let (mut changed, mut nan) = ([0u32; 4], [0u32; 4]);
    for (after, before) in texels {
        for channel in 0..4 {
            let change = after[channel] ^ before[channel];
            changed[channel] |= change;
            nan[channel] |=
                change & u32::from(f32::from_bits(after[channel]).is_nan()).wrapping_neg();
        }
    }
    [changed, nan].map(|words| (0..4).map(|channel| u8::from(words[channel] != 0) << channel).sum())
}

pub fn is_position(plane: &Plane) -> bool {
    matches!(&plane.origin, PlaneKind::Vertex { semantic, .. } if semantic.name() == "SV_POSITION")
}

/// Direct3D discards a primitive with such a position.
pub fn has_nan(position: &Texel) -> bool {
    position.iter().any(|&word| f32::from_bits(word).is_nan())
}
