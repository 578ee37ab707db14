//! Formats whose elements hold several texels, through the `dds` crate.

use super::{Encoding, Format, Texel, bc6h};
use dds::{ColorFormat, CompressionQuality, EncodeOptions, ImageView, ImageViewMut, Size};
use std::{array, cmp::Ordering};

/// The crate's codec, and the uncompressed format of the texels that it takes and gives.
fn codec(format: Format) -> (dds::Format, Format) {
    use {Format::*, dds::Format as Dds};
    let bytes = if format.is_srgb() { R8G8B8A8UnormSrgb } else { R8G8B8A8Unorm };
    match format {
        Bc1Typeless | Bc1Unorm | Bc1UnormSrgb => (Dds::BC1_UNORM, bytes),
        Bc2Typeless | Bc2Unorm | Bc2UnormSrgb => (Dds::BC2_UNORM, bytes),
        Bc3Typeless | Bc3Unorm | Bc3UnormSrgb => (Dds::BC3_UNORM, bytes),
        Bc4Typeless | Bc4Unorm => (Dds::BC4_UNORM, R32G32B32A32Float),
        Bc4Snorm => (Dds::BC4_SNORM, R32G32B32A32Float),
        Bc5Typeless | Bc5Unorm => (Dds::BC5_UNORM, R32G32B32A32Float),
        Bc5Snorm => (Dds::BC5_SNORM, R32G32B32A32Float),
        Bc6hTypeless | Bc6hUf16 => (Dds::BC6H_UF16, R32G32B32A32Float),
        Bc6hSf16 => (Dds::BC6H_SF16, R32G32B32A32Float),
        Bc7Typeless | Bc7Unorm | Bc7UnormSrgb => (Dds::BC7_UNORM, bytes),
        R8G8B8G8Unorm => (Dds::R8G8_B8G8_UNORM, bytes),
        G8R8G8B8Unorm => (Dds::G8R8_G8B8_UNORM, bytes),
        _ => unreachable!("{format} has one texel in an element"),
    }
}

fn color_format(plain: Format) -> ColorFormat {
    if plain.block_bytes() == 4 { ColorFormat::RGBA_U8 } else { ColorFormat::RGBA_F32 }
}

/// Applies `change` to the channels that `format` stores, and resets the others.
fn remap(format: Format, texel: Texel, change: fn(f32) -> f32) -> Texel {
    array::from_fn(|index| match (format.stored_channels()[index], format.encoding()) {
        (false, _) => format.default_texel()[index],
        (true, Encoding::Snorm) => change(f32::from_bits(texel[index])).to_bits(),
        (true, _) => texel[index],
    })
}

/// The texels of one slice, in the uncompressed format of [`codec`].
fn unpack(format: Format, bytes: &[u8], width: u32, height: u32, out: &mut [u8]) {
    let (codec, plain) = codec(format);
    let ordered = (codec == dds::Format::BC3_UNORM).then(|| with_ordered_endpoints(bytes));
    let mut bytes = ordered.as_deref().unwrap_or(bytes);
    let view = ImageViewMut::new(out, Size::new(width, height), color_format(plain));
    dds::decode(&mut bytes, view.expect("the buffer has the view's size"), codec, &<_>::default())
        .expect("any bytes of the right length decode");
}

/// The same BC3 picture with the greater colour first in every block. Given the other order, `dds`
/// 0.2 decodes three colours and black as for BC1, where Direct3D always has four.
fn with_ordered_endpoints(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for block in bytes.as_chunks_mut::<16>().0 {
        let (endpoints, indices) = block[8..].split_at_mut(4);
        match [endpoints[1], endpoints[0]].cmp(&[endpoints[3], endpoints[2]]) {
            Ordering::Greater => {}
            Ordering::Equal => indices.fill(0),
            Ordering::Less => {
                endpoints.rotate_left(2);
                indices.iter_mut().for_each(|four| *four ^= 0b0101_0101);
            }
        }
    }
    bytes
}

pub fn decode(format: Format, bytes: &[u8], width: u32, height: u32) -> Vec<Texel> {
    let (plain, size) = (codec(format).1, [width, height, 1]);
    let mut unpacked = vec![0; plain.image_bytes(size)];
    unpack(format, bytes, width, height, &mut unpacked);
    let mut texels = plain.decode_image(&unpacked, size);
    if format.channel_count() < 3 {
        // The crate copies a lone red to green and blue, and moves SNORM into 0..1.
        texels.iter_mut().for_each(|texel| *texel = remap(format, *texel, |n| n * 2.0 - 1.0));
    }
    texels
}

impl Format {
    /// The smallest uncompressed format that holds its texels; itself, unless it is compressed.
    pub fn decompressed(self) -> Self {
        match self {
            Self::Bc4Typeless | Self::Bc4Unorm => Self::R16Unorm,
            Self::Bc4Snorm => Self::R16Snorm,
            Self::Bc5Typeless | Self::Bc5Unorm => Self::R16G16Unorm,
            Self::Bc5Snorm => Self::R16G16Snorm,
            Self::Bc6hTypeless | Self::Bc6hUf16 | Self::Bc6hSf16 => Self::R16G16B16A16Float,
            _ if self.is_compressed() => codec(self).1,
            _ => self,
        }
    }

    /// An image of this width, height and depth in the [`decompressed`](Self::decompressed) format.
    ///
    /// # Panics
    /// If `bytes` is shorter than [`image_bytes`](Self::image_bytes).
    pub fn decompress(self, bytes: &[u8], size @ [width, height, _]: [u32; 3]) -> Vec<u8> {
        let (plain, slice) = (self.decompressed(), [width, height, 1]);
        let bytes = &bytes[..self.image_bytes(size)];
        if plain == self || bytes.is_empty() {
            return bytes.to_vec();
        }
        if plain != codec(self).1 {
            return plain.encode_image(&self.decode_image(bytes, size), size);
        }
        let mut out = vec![0; plain.image_bytes(size)];
        let slices = bytes.chunks(self.image_bytes(slice));
        for (from, to) in slices.zip(out.chunks_mut(plain.image_bytes(slice))) {
            unpack(self, from, width, height, to);
        }
        out
    }
}

pub fn encode(format: Format, texels: &[Texel], width: u32, height: u32, mut out: &mut [u8]) {
    if format.family() == Format::Bc6hTypeless {
        return bc6h::encode(texels, width as usize, format == Format::Bc6hSf16, out);
    }
    let (codec, plain) = codec(format);
    let size = [width, height, 1];
    let bytes = if format.channel_count() < 3 {
        // Through UNORM, which clamps and removes NaN.
        let shift = |n: f32| if n.is_nan() { 0.5 } else { n * 0.5 + 0.5 };
        let shifted: Vec<_> = texels.iter().map(|texel| remap(format, *texel, shift)).collect();
        let wide = Format::R16G16B16A16Unorm;
        plain.encode_image(&wide.decode_image(&wide.encode_image(&shifted, size), size), size)
    } else {
        plain.encode_image(texels, size)
    };
    let view = ImageView::new(&bytes, Size::new(width, height), color_format(plain));
    let mut options = EncodeOptions::default();
    options.quality = CompressionQuality::Fast;
    dds::encode(&mut out, view.expect("the buffer has the view's size"), codec, None, &options)
        .expect("the output has the image's size");
}
