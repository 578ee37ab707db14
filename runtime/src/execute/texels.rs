//! Moves texels between a texture's Direct3D layout and an image.

use super::{Executor, image::Image};
use crate::{
    Result,
    cache::Cache,
    format,
    vulkan::{Arena, Slice},
};
use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout};
use d3d11::{Bytes, Contents, Format, Subresource, Texel, TextureDesc};
use std::{borrow::Cow, ops::Range};

/// A part of each element that Vulkan copies on its own, and the bytes that it takes.
type Plane = (Aspect, Range<usize>);

fn planes(format: Format) -> Vec<Plane> {
    match format {
        // The fourth byte of the depth is padding to Vulkan, and is overwritten by the stencil.
        Format::D24UnormS8Uint => vec![(Aspect::DEPTH, 0..4), (Aspect::STENCIL, 3..4)],
        Format::D32FloatS8X24Uint => vec![(Aspect::DEPTH, 0..4), (Aspect::STENCIL, 4..5)],
        _ => vec![(format::aspects(format), 0..format.block_bytes())],
    }
}

type Regions = Vec<(vk::Buffer, vk::BufferImageCopy)>;

/// The textures that a submission uploads, so that targets which start alike are written once.
pub type Staged = Cache<(usize, Format, TextureDesc), (Regions, Bytes)>;

/// Texels on their way back from an image.
pub struct Pending {
    /// The format that they are wanted in.
    pub format: Format,
    /// The format that they arrive in.
    pub stored: Format,
    /// Each plane of each subresource.
    pub slices: Vec<Slice>,
}

impl Executor {
    /// Fills an image with `contents`, read as `format`.
    pub(super) fn fill(
        &mut self,
        image: &Image,
        contents: &Contents,
        format: Format,
    ) -> Result<()> {
        if let Contents::Cleared(desc, clear) = contents {
            // The image starts from what the texture can hold, which a stand-in would exceed.
            let mut element = vec![0; format.block_bytes()];
            desc.format.encode(clear.texel(), &mut element);
            let texel = format.decode(&element);
            if !image.desc.format.is_depth() || (0.0..=1.0).contains(&f32::from_bits(texel[0])) {
                self.clear(image, texel);
                return Ok(());
            }
        }
        let (seen, stored, bytes) =
            (TextureDesc { format, ..image.desc }, image.desc.format, contents.bytes());
        if seen.samples > 1 {
            return self.fill_samples(image, &d3d11::Texture { desc: seen, bytes });
        }
        // The entry keeps its bytes alive, so that no others take their identity.
        let key = (bytes.identity(), format, image.desc);
        let stage = |_: &_| Ok((stage(&mut self.input, &bytes, &seen, stored)?, bytes.clone()));
        let (device, commands) = (&self.recorder.context, self.recorder.commands);
        for &(buffer, region) in &self.staged.get(key, stage)?.0 {
            let (to, layout) = (image.image.handle, ImageLayout::GENERAL);
            // SAFETY: the region holds exactly one plane of one of the image's subresources.
            unsafe { device.cmd_copy_buffer_to_image(commands, buffer, to, layout, &[region]) };
        }
        Ok(())
    }

    pub(super) fn clear(&self, image: &Image, texel: Texel) {
        let (device, commands) = (&self.recorder.context, self.recorder.commands);
        let (handle, layout, whole) = (image.image.handle, ImageLayout::GENERAL, [image.whole()]);
        // SAFETY: the range is the image's own, and callers keep a depth within 0 and 1.
        unsafe {
            if image.desc.format.is_depth() {
                let (depth, stencil) = (f32::from_bits(texel[0]), texel[1]);
                let value = vk::ClearDepthStencilValue { depth, stencil };
                device.cmd_clear_depth_stencil_image(commands, handle, layout, &value, &whole);
            } else {
                let value = vk::ClearColorValue { uint32: texel };
                device.cmd_clear_color_image(commands, handle, layout, &value, &whole);
            }
        }
    }

    /// Records the copy of a whole image, to be read as `format`.
    pub(super) fn fetch(&mut self, image: &Image, format: Format) -> Result<Pending> {
        if image.desc.samples > 1 {
            return self.fetch_samples(image, format);
        }
        let (stored, mut slices) = (image.desc.format, Vec::new());
        for part in image.desc.subresources() {
            for (aspect, within) in planes(stored) {
                let slice =
                    self.output.reserve(part.bytes.len() / stored.block_bytes() * within.len())?;
                let (recorder, region) = (&self.recorder, [region(&part, aspect, slice)]);
                let (commands, from) = (recorder.commands, image.image.handle);
                // SAFETY: the slice has room for exactly this plane of this subresource.
                unsafe {
                    let device = &recorder.context;
                    device.cmd_copy_image_to_buffer(
                        commands,
                        from,
                        ImageLayout::GENERAL,
                        slice.buffer,
                        &region,
                    );
                }
                slices.push(slice);
            }
        }
        Ok(Pending { format, stored, slices })
    }
}

impl Pending {
    /// The bytes of the texture that `desc` describes.
    pub fn read(&self, arena: &Arena, desc: &TextureDesc) -> Bytes {
        let (planes, size) = (planes(self.stored), self.stored.block_bytes());
        let subresource = |slices: &[Slice]| {
            let mut texels = Cow::Borrowed(arena.read(slices[0]));
            if planes.len() > 1 {
                let mut joined = vec![0; texels.len() / planes[0].1.len() * size];
                for ((_, within), &slice) in planes.iter().zip(slices) {
                    let values = arena.read(slice).chunks(within.len());
                    for (element, value) in joined.chunks_mut(size).zip(values) {
                        element[within.clone()].copy_from_slice(value);
                    }
                }
                texels = Cow::Owned(joined);
            }
            match self.stored == self.format {
                true => texels,
                false => Cow::Owned(format::convert(&texels, size, self.stored, self.format)),
            }
        };
        if self.slices.len() == planes.len() {
            return Bytes::from(&*subresource(&self.slices));
        }
        Bytes::build(desc.byte_len(), |bytes| {
            for (part, slices) in desc.subresources().zip(self.slices.chunks(planes.len())) {
                bytes[part.bytes].copy_from_slice(&subresource(slices));
            }
        })
    }
}

/// Writes each plane of each subresource where the device can copy it from.
fn stage(arena: &mut Arena, bytes: &[u8], desc: &TextureDesc, stored: Format) -> Result<Regions> {
    let mut regions = Vec::new();
    for part in desc.subresources() {
        let texels = convert(&bytes[part.bytes.clone()], part.size, desc.format, stored);
        for (aspect, within) in planes(stored) {
            let slice = if within.len() == stored.block_bytes() {
                arena.write(&texels, texels.len())
            } else {
                let elements = texels.chunks(stored.block_bytes());
                let plane: Vec<u8> = elements.flat_map(|it| &it[within.clone()]).copied().collect();
                arena.write(&plane, plane.len())
            }?;
            regions.push((slice.buffer, region(&part, aspect, slice)));
        }
    }
    Ok(regions)
}

/// One subresource of this size, in another format.
fn convert(bytes: &[u8], size: [u32; 3], from: Format, to: Format) -> Cow<'_, [u8]> {
    let plain = from.decompressed();
    let bytes = if plain == from { bytes.into() } else { Cow::Owned(from.decompress(bytes, size)) };
    if plain == to { bytes } else { format::convert(&bytes, plain.block_bytes(), plain, to).into() }
}

fn region(part: &Subresource, aspect_mask: Aspect, slice: Slice) -> vk::BufferImageCopy {
    let [width, height, depth] = part.size;
    vk::BufferImageCopy::default()
        .buffer_offset(slice.offset)
        .image_extent(vk::Extent3D { width, height, depth })
        .image_subresource(vk::ImageSubresourceLayers {
            aspect_mask,
            mip_level: part.mip,
            base_array_layer: part.layer,
            layer_count: 1,
        })
}
