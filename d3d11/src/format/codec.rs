//! Texels and whole images, to and from their stored bytes.

use super::{Format, Texel, block, small_float};
use crate::Scalar;
use std::array;

impl Format {
    /// What a shader reads from channels that are not stored: (0, 0, 0, 1).
    #[inline]
    pub const fn default_texel(self) -> Texel {
        [0, 0, 0, if matches!(self.scalar(), Scalar::Float) { 1f32.to_bits() } else { 1 }]
    }

    /// The bytes in a row of elements that covers `width` texels.
    pub const fn row_bytes(self, width: u32) -> usize {
        width.div_ceil(self.block_size()[0]) as usize * self.block_bytes()
    }

    /// The rows of elements that cover `height` texels.
    pub const fn rows(self, height: u32) -> usize {
        height.div_ceil(self.block_size()[1]) as usize
    }

    /// The size of an image of this width, height and depth, without padding.
    pub const fn image_bytes(self, [width, height, depth]: [u32; 3]) -> usize {
        self.row_bytes(width).saturating_mul(self.rows(height)).saturating_mul(depth as usize)
    }

    /// The texel that `element` starts with; of a block, its first.
    ///
    /// # Panics
    /// If `element` is shorter than [`block_bytes`](Self::block_bytes).
    pub fn decode(self, element: &[u8]) -> Texel {
        if self.is_compressed() {
            return block::decode(self, element, 1, 1)[0];
        }
        if self == Self::R9G9B9E5Sharedexp {
            let word = bytemuck::pod_read_unaligned(&element[..4]);
            let [r, g, b] = small_float::decode_shared(word);
            return [r, g, b, 1.0].map(f32::to_bits);
        }
        self.decode_plain(element)
    }

    /// Stores a texel at the start of `element`; in a block, as all of its texels.
    ///
    /// # Panics
    /// If `element` is shorter than [`block_bytes`](Self::block_bytes).
    pub fn encode(self, texel: Texel, element: &mut [u8]) {
        let element = &mut element[..self.block_bytes()];
        if self.is_compressed() {
            block::encode(self, &[texel], 1, 1, element);
        } else if self == Self::R9G9B9E5Sharedexp {
            let [r, g, b, _] = texel.map(f32::from_bits);
            element.copy_from_slice(&small_float::encode_shared([r, g, b]).to_le_bytes());
        } else {
            element.fill(0);
            self.encode_plain(texel, element);
        }
    }

    /// The texels of an image of this width, height and depth, row by row.
    ///
    /// # Panics
    /// If `bytes` is shorter than [`image_bytes`](Self::image_bytes).
    pub fn decode_image(self, bytes: &[u8], size @ [width, height, _]: [u32; 3]) -> Vec<Texel> {
        let bytes = &bytes[..self.image_bytes(size)];
        if self.is_compressed() && !bytes.is_empty() {
            let slices = bytes.chunks(self.image_bytes([width, height, 1]));
            return slices.flat_map(|slice| block::decode(self, slice, width, height)).collect();
        }
        match FAST_PATHS.iter().find(|path| path.format == self) {
            Some(path) => (path.decode)(bytes),
            None => bytes.chunks(self.block_bytes()).map(|element| self.decode(element)).collect(),
        }
    }

    /// The bytes of an image of this width, height and depth.
    ///
    /// # Panics
    /// If the number of texels is not the product of `size`.
    pub fn encode_image(
        self,
        texels: &[Texel],
        size @ [width, height, depth]: [u32; 3],
    ) -> Vec<u8> {
        let slice_texels = width as usize * height as usize;
        assert_eq!(texels.len(), slice_texels * depth as usize, "texels of a {size:?} image");
        let mut bytes = vec![0; self.image_bytes(size)];
        if self.is_compressed() && !bytes.is_empty() {
            let slices = bytes.chunks_mut(self.image_bytes([width, height, 1]));
            for (texels, slice) in texels.chunks(slice_texels).zip(slices) {
                block::encode(self, texels, width, height, slice);
            }
        } else if let Some(path) = FAST_PATHS.iter().find(|path| path.format == self) {
            (path.encode)(texels, &mut bytes);
        } else {
            for (texel, element) in texels.iter().zip(bytes.chunks_mut(self.block_bytes())) {
                self.encode(*texel, element);
            }
        }
        bytes
    }

    #[inline(always)]
    fn decode_plain(self, element: &[u8]) -> Texel {
        let (channels, default) = (self.layout().channels, self.default_texel());
        array::from_fn(|index| channels[index].map_or(default[index], |at| at.read(element)))
    }

    #[inline(always)]
    fn encode_plain(self, texel: Texel, element: &mut [u8]) {
        for (index, word) in texel.into_iter().enumerate() {
            if let Some(channel) = self.layout().channels[index] {
                channel.write(element, word);
            }
        }
    }
}

/// The general codec, compiled for one format so that its layout folds away.
struct FastPath {
    format: Format,
    decode: fn(&[u8]) -> Vec<Texel>,
    encode: fn(&[Texel], &mut [u8]),
}

macro_rules! fast_paths {
    ($($format:ident),+) => {
        &[$({
            const FORMAT: Format = Format::$format;
            const SIZE: usize = FORMAT.block_bytes();
            FastPath {
                format: FORMAT,
                decode: |bytes| {
                    let elements = bytes.as_chunks::<SIZE>().0.iter();
                    elements.map(|element| FORMAT.decode_plain(element)).collect()
                },
                encode: |texels, bytes| {
                    for (texel, element) in texels.iter().zip(bytes.as_chunks_mut::<SIZE>().0) {
                        FORMAT.encode_plain(*texel, element);
                    }
                },
            }
        }),+]
    };
}

const FAST_PATHS: &[FastPath] = fast_paths!(
    R32G32B32A32Float,
    R16G16B16A16Float,
    R11G11B10Float,
    R10G10B10A2Unorm,
    R8G8B8A8Unorm,
    R8G8B8A8UnormSrgb,
    B8G8R8A8Unorm,
    R32Float,
    D32Float
);
