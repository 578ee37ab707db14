//! Generated textures, which stand in for ones that cannot be shared.

mod noise;
mod paint;

use d3d11::{
    Channel, Encoding, Format, Scalar, Subresource, Texel, Texture, TextureDesc, TextureError,
};
use noise::Seed;
use paint::{Color, Point};
use rayon::prelude::*;
use std::array;
use strum::{Display, EnumString, VariantArray};

/// A picture that can be generated at any size. Except for `Solid`, none looks the same flipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Pattern {
    /// Smooth waves over a slope, different in every channel: any wrong coordinate shows.
    Asymmetric,
    /// Every channel of every texel at random.
    Noise,
    /// Red rises with u, green with v and blue with w or the layer, and alpha falls.
    Gradient,
    /// Eight by eight cells, light and dark in turn, each of its own colour.
    Checker,
    /// One colour, chosen by the seed.
    Solid,
    /// An atlas of two by two soft clouds on black.
    Puffs,
    /// A spiral galaxy with detail down to single texels.
    Spiral,
    /// The unit normals of a bumpy surface, mapped to 0..1, with its height in alpha.
    Normals,
}

/// A recipe for a texture's contents.
///
/// Values span 0 to 1; or −1 to 1 in a signed normalised format, and a byte's range in an integer
/// one. `BC1` is left opaque, since it stores no colour where it is transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Generator {
    /// The picture.
    pub pattern: Pattern,
    /// Chooses among its variations.
    pub seed: u64,
    /// Gives each mip a variation of its own, so that a wrong level shows. Otherwise a mip is the
    /// average of the one above.
    pub distinct_mips: bool,
    /// Gives each layer and cube face a variation of its own.
    pub distinct_layers: bool,
}

impl Generator {
    /// Changes whenever a recipe's texels do. Make it part of a cache's key.
    pub const VERSION: u32 = 1;

    /// Averaged mips and distinct layers.
    pub fn new(pattern: Pattern, seed: u64) -> Self {
        Self { pattern, seed, distinct_mips: false, distinct_layers: true }
    }

    /// Paints and encodes every subresource.
    pub fn texture(&self, desc: TextureDesc) -> Result<Texture, TextureError> {
        desc.validate()?;
        let mut colors = Vec::new();
        Ok(Texture::encode(desc, |part| {
            colors = if part.mip == 0 || self.distinct_mips {
                self.paint(&desc, part)
            } else {
                shrink(&colors, desc.mip_size(part.mip - 1), part.size)
            };
            colors.iter().map(|&color| texel(desc.format, color)).collect()
        }))
    }

    fn paint(&self, desc: &TextureDesc, part: &Subresource) -> Vec<Color> {
        let layer = if self.distinct_layers { part.layer } else { 0 };
        let seed = Seed::new(self.seed).with(layer).with(part.mip);
        // Samples are painted as narrow texels, so that they differ too.
        let size = [part.size[0] * desc.samples, part.size[1], part.size[2]];
        let depth = |z: u32| ((z + layer) as f32 + 0.5) / (size[2] * desc.layers) as f32;
        fill(size, |texel| {
            let [u, v] = [0, 1].map(|axis| (texel[axis] as f32 + 0.5) / size[axis] as f32);
            paint::color(self.pattern, seed, Point { texel, u, v, w: depth(texel[2]) })
        })
    }
}

fn fill([width, height, depth]: [u32; 3], color: impl Fn([u32; 3]) -> Color + Sync) -> Vec<Color> {
    let texels = (0..width * height * depth).into_par_iter().with_min_len(1 << 12);
    texels.map(|at| color([at % width, at / width % height, at / width / height])).collect()
}

/// Averages the texels of a mip that each texel of the next one covers.
fn shrink(colors: &[Color], from: [u32; 3], to: [u32; 3]) -> Vec<Color> {
    fill(to, |texel| {
        let [xs, ys, zs] = array::from_fn(|axis| {
            texel[axis] * from[axis] / to[axis]..(texel[axis] + 1) * from[axis] / to[axis]
        });
        let weight = 1.0 / (xs.len() * ys.len() * zs.len()) as f32;
        let mut mean = [0.0; 4];
        for row in zs.flat_map(|z| ys.clone().map(move |y| (z * from[1] + y) * from[0])) {
            for color in &colors[(row + xs.start) as usize..(row + xs.end) as usize] {
                mean = array::from_fn(|channel| mean[channel] + color[channel] * weight);
            }
        }
        mean
    })
}

/// Stretches a colour over the range that suits each channel.
fn texel(format: Format, color: Color) -> Texel {
    array::from_fn(|index| match (format.channel(index), format.encoding()) {
        (Some(Channel { bits, encoding, .. }), _) if encoding.scalar() != Scalar::Float => {
            let steps = 1 << bits.min(8);
            let step = ((color[index] * steps as f32) as i32).min(steps - 1);
            (if encoding == Encoding::Sint { step - steps / 2 } else { step }).cast_unsigned()
        }
        (_, Encoding::Snorm) => (color[index] * 2.0 - 1.0).to_bits(),
        _ if index == 3 && format.family() == Format::Bc1Typeless => 1f32.to_bits(),
        _ => color[index].to_bits(),
    })
}
