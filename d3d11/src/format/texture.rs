//! Where a texture's subresources lie in its bytes, and how large it may be.

use super::Texel;
use crate::{Bytes, Clear, Shape, Texture, TextureDesc};
use std::{borrow::Cow, ops::Range};

/// One mip of one layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subresource {
    /// Its array layer.
    pub layer: u32,
    /// Its mip level.
    pub mip: u32,
    /// Its width, height and depth.
    pub size: [u32; 3],
    /// Its place in [`Texture::bytes`].
    pub bytes: Range<usize>,
}

/// Why Direct3D would not create a texture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum TextureError {
    #[error("a {shape} texture's {what} must be {}, not {value}", one_to(*.limit))]
    Limit { shape: Shape, what: &'static str, value: u32, limit: u32 },
    #[error("a cube texture needs square faces and six layers for each cube")]
    Cube,
    #[error("a multisampled texture needs 1, 2, 4, 8, 16 or 32 samples and an uncompressed format")]
    Multisampled,
    #[error("the texture takes {0} bytes; the limit is {limit}", limit = TextureDesc::MAX_BYTES)]
    TooLarge(usize),
    #[error("the texture takes {expected} bytes, but {found} were given")]
    Length { expected: usize, found: usize },
}

fn one_to(limit: u32) -> String {
    if limit == 1 { "1".into() } else { format!("from 1 to {limit}") }
}

impl TextureDesc {
    /// The largest resource that Direct3D 11 allows.
    pub const MAX_BYTES: usize = 2 << 30;

    /// Checks Direct3D 11's limits. Call it before allocating for a description from outside.
    pub fn validate(&self) -> Result<(), TextureError> {
        use Shape::*;
        let shape = self.shape;
        let multisampled = matches!(shape, D2Multisampled | D2MultisampledArray);
        let size = match shape {
            D1 | D1Array => [16384, 1, 1],
            D3 => [2048; 3],
            _ => [16384, 16384, 1],
        };
        let layers = match shape {
            D1 | D2 | D2Multisampled | D3 => 1,
            Cube => 6,
            _ => 2048,
        };
        for (what, value, limit) in [
            ("width", self.size[0], size[0]),
            ("height", self.size[1], size[1]),
            ("depth", self.size[2], size[2]),
            ("layer count", self.layers, layers),
            ("mip count", self.mips, if multisampled { 1 } else { self.full_mips() }),
            ("sample count", self.samples, if multisampled { 32 } else { 1 }),
        ] {
            if !(1..=limit).contains(&value) {
                return Err(TextureError::Limit { shape, what, value, limit });
            }
        }
        let whole_cubes = self.size[0] == self.size[1] && self.layers.is_multiple_of(6);
        if matches!(shape, Cube | CubeArray) && !whole_cubes {
            Err(TextureError::Cube)
        } else if multisampled && (!self.samples.is_power_of_two() || self.format.is_compressed()) {
            Err(TextureError::Multisampled)
        } else if self.byte_len() > Self::MAX_BYTES {
            Err(TextureError::TooLarge(self.byte_len()))
        } else {
            Ok(())
        }
    }

    /// The number of mips in a chain that goes down to one texel.
    pub fn full_mips(&self) -> u32 {
        self.size.into_iter().fold(1, u32::max).ilog2() + 1
    }

    /// The size in bytes of one layer's mip.
    pub fn mip_bytes(&self, mip: u32) -> usize {
        self.format.image_bytes(self.stored_size(mip))
    }

    /// The size in bytes of all mips of one layer.
    pub fn layer_bytes(&self) -> usize {
        self.bytes_before(self.mips)
    }

    /// The size in bytes of the whole texture.
    pub fn byte_len(&self) -> usize {
        self.layer_bytes().saturating_mul(self.layers as usize)
    }

    /// One mip of one layer.
    pub fn subresource(&self, layer: u32, mip: u32) -> Subresource {
        let start = layer as usize * self.layer_bytes() + self.bytes_before(mip);
        let bytes = start..start + self.mip_bytes(mip);
        Subresource { layer, mip, size: self.mip_size(mip), bytes }
    }

    /// Every subresource, in Direct3D's order.
    pub fn subresources(&self) -> impl Iterator<Item = Subresource> + use<> {
        let desc = *self;
        (0..desc.layers)
            .flat_map(move |layer| (0..desc.mips).map(move |mip| desc.subresource(layer, mip)))
    }

    fn bytes_before(&self, mip: u32) -> usize {
        (0..mip).map(|mip| self.mip_bytes(mip)).fold(0, usize::saturating_add)
    }

    /// A mip's size with each sample counted as a texel of its row.
    fn stored_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.mip_size(mip);
        [width.saturating_mul(self.samples), height, depth]
    }
}

impl Clear {
    /// The texel that it stands for, with depth in red and stencil in green.
    pub fn texel(self) -> Texel {
        match self {
            Self::Color(texel) => texel,
            Self::DepthStencil(depth, stencil) => [depth.to_bits(), stencil.into(), 0, 0],
        }
    }
}

impl Texture {
    /// A texture within Direct3D's limits, whose bytes have the right length.
    pub fn new(desc: TextureDesc, bytes: Bytes) -> Result<Self, TextureError> {
        desc.validate()?;
        let (expected, found) = (desc.byte_len(), bytes.len());
        if expected != found {
            return Err(TextureError::Length { expected, found });
        }
        Ok(Self { desc, bytes })
    }

    /// A texture whose texels are all alike.
    pub fn cleared(desc: TextureDesc, clear: Clear) -> Self {
        let mut element = vec![0; desc.format.block_bytes()];
        desc.format.encode(clear.texel(), &mut element);
        let bytes = Bytes::build(desc.byte_len(), |bytes| {
            bytes.chunks_exact_mut(element.len()).for_each(|to| to.copy_from_slice(&element));
        });
        Self { desc, bytes }
    }

    /// Encodes each subresource from the texels that `texels` gives for it: row by row, with the
    /// samples of a texel next to each other.
    pub fn encode(desc: TextureDesc, mut texels: impl FnMut(&Subresource) -> Vec<Texel>) -> Self {
        let bytes = Bytes::build(desc.byte_len(), |bytes| {
            for part in desc.subresources() {
                let encoded = desc.format.encode_image(&texels(&part), desc.stored_size(part.mip));
                bytes[part.bytes].copy_from_slice(&encoded);
            }
        });
        Self { desc, bytes }
    }

    /// The texels of one subresource, in the order of [`encode`](Self::encode). Four-word formats
    /// are borrowed.
    ///
    /// # Panics
    /// If the texture has no such subresource.
    pub fn decode(&self, layer: u32, mip: u32) -> Cow<'_, [Texel]> {
        let (format, bytes) = (self.desc.format, self.desc.subresource(layer, mip).bytes);
        if format.family() == super::Format::R32G32B32A32Typeless {
            Cow::Borrowed(bytemuck::cast_slice(&self.bytes[bytes]))
        } else {
            Cow::Owned(format.decode_image(&self.bytes[bytes], self.desc.stored_size(mip)))
        }
    }
}
