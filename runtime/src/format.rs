//! How each DXGI format is held on the device: as itself, or as a stand-in that the CPU converts to.

use crate::vulkan::Physical;
use ash::vk::{self, FormatFeatureFlags as Can};
use d3d11::{Encoding, Format, Scalar};

/// The Vulkan format with the same bits, or `UNDEFINED`.
pub fn vulkan(format: Format) -> vk::Format {
    use {Format::*, vk::Format as Vk};
    match format {
        R32G32B32A32Float => Vk::R32G32B32A32_SFLOAT,
        R32G32B32A32Uint => Vk::R32G32B32A32_UINT,
        R32G32B32A32Sint => Vk::R32G32B32A32_SINT,
        R32G32B32Float => Vk::R32G32B32_SFLOAT,
        R32G32B32Uint => Vk::R32G32B32_UINT,
        R32G32B32Sint => Vk::R32G32B32_SINT,
        R32G32Float => Vk::R32G32_SFLOAT,
        R32G32Uint => Vk::R32G32_UINT,
        R32G32Sint => Vk::R32G32_SINT,
        R32Float => Vk::R32_SFLOAT,
        R32Uint => Vk::R32_UINT,
        R32Sint => Vk::R32_SINT,
        R16G16B16A16Float => Vk::R16G16B16A16_SFLOAT,
        R16G16B16A16Unorm => Vk::R16G16B16A16_UNORM,
        R16G16B16A16Snorm => Vk::R16G16B16A16_SNORM,
        R16G16B16A16Uint => Vk::R16G16B16A16_UINT,
        R16G16B16A16Sint => Vk::R16G16B16A16_SINT,
        R16G16Float => Vk::R16G16_SFLOAT,
        R16G16Unorm => Vk::R16G16_UNORM,
        R16G16Snorm => Vk::R16G16_SNORM,
        R16G16Uint => Vk::R16G16_UINT,
        R16G16Sint => Vk::R16G16_SINT,
        R16Float => Vk::R16_SFLOAT,
        R16Unorm => Vk::R16_UNORM,
        R16Snorm => Vk::R16_SNORM,
        R16Uint => Vk::R16_UINT,
        R16Sint => Vk::R16_SINT,
        R8G8B8A8Unorm => Vk::R8G8B8A8_UNORM,
        R8G8B8A8UnormSrgb => Vk::R8G8B8A8_SRGB,
        R8G8B8A8Snorm => Vk::R8G8B8A8_SNORM,
        R8G8B8A8Uint => Vk::R8G8B8A8_UINT,
        R8G8B8A8Sint => Vk::R8G8B8A8_SINT,
        R8G8Unorm => Vk::R8G8_UNORM,
        R8G8Snorm => Vk::R8G8_SNORM,
        R8G8Uint => Vk::R8G8_UINT,
        R8G8Sint => Vk::R8G8_SINT,
        R8Unorm => Vk::R8_UNORM,
        R8Snorm => Vk::R8_SNORM,
        R8Uint => Vk::R8_UINT,
        R8Sint => Vk::R8_SINT,
        B8G8R8A8Unorm => Vk::B8G8R8A8_UNORM,
        B8G8R8A8UnormSrgb => Vk::B8G8R8A8_SRGB,
        R10G10B10A2Unorm => Vk::A2B10G10R10_UNORM_PACK32,
        R10G10B10A2Uint => Vk::A2B10G10R10_UINT_PACK32,
        R11G11B10Float => Vk::B10G11R11_UFLOAT_PACK32,
        R9G9B9E5Sharedexp => Vk::E5B9G9R9_UFLOAT_PACK32,
        B5G6R5Unorm => Vk::R5G6B5_UNORM_PACK16,
        B5G5R5A1Unorm => Vk::A1R5G5B5_UNORM_PACK16,
        D16Unorm => Vk::D16_UNORM,
        D32Float => Vk::D32_SFLOAT,
        D24UnormS8Uint => Vk::D24_UNORM_S8_UINT,
        D32FloatS8X24Uint => Vk::D32_SFLOAT_S8_UINT,
        _ => Vk::UNDEFINED,
    }
}

/// The aspects of an image of this format.
pub fn aspects(format: Format) -> vk::ImageAspectFlags {
    use vk::ImageAspectFlags as Aspect;
    match (format.is_depth(), format.has_stencil()) {
        (_, true) => Aspect::DEPTH | Aspect::STENCIL,
        (true, _) => Aspect::DEPTH,
        _ => Aspect::COLOR,
    }
}

/// What the device does with formatted data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Role {
    #[strum(serialize = "vertex input")]
    Vertex,
    #[strum(serialize = "a typed buffer")]
    ReadBuffer,
    #[strum(serialize = "a typed unordered-access buffer")]
    WrittenBuffer,
    #[strum(serialize = "a texture")]
    Sampled,
    #[strum(serialize = "a texture for a comparison sampler")]
    Compared,
    #[strum(serialize = "an unordered-access texture")]
    Storage,
    #[strum(serialize = "a render target")]
    Target,
    #[strum(serialize = "a blended render target")]
    Blended,
    #[strum(serialize = "a depth target")]
    Depth,
}

impl Role {
    pub fn image_usage(self) -> vk::ImageUsageFlags {
        match self {
            Self::Vertex | Self::ReadBuffer | Self::WrittenBuffer => vk::ImageUsageFlags::empty(),
            Self::Sampled | Self::Compared => vk::ImageUsageFlags::SAMPLED,
            Self::Storage => vk::ImageUsageFlags::STORAGE,
            Self::Target | Self::Blended => vk::ImageUsageFlags::COLOR_ATTACHMENT,
            Self::Depth => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
        }
    }

    fn allows(self, device: &Physical, format: Format) -> bool {
        let properties = device.format(vulkan(format));
        let (buffer, image) = (properties.buffer_features, properties.optimal_tiling_features);
        let filtered = match format.scalar() {
            Scalar::Float => Can::SAMPLED_IMAGE | Can::SAMPLED_IMAGE_FILTER_LINEAR,
            _ => Can::SAMPLED_IMAGE,
        };
        match self {
            Self::Vertex => buffer.contains(Can::VERTEX_BUFFER),
            // No offset is aligned both to twelve bytes and to the arena's power of two.
            _ if !format.block_bytes().is_power_of_two() => false,
            Self::ReadBuffer => buffer.contains(Can::UNIFORM_TEXEL_BUFFER),
            Self::WrittenBuffer => buffer.contains(Can::STORAGE_TEXEL_BUFFER),
            Self::Sampled => !format.is_depth() && image.contains(filtered),
            Self::Compared => image.contains(Can::SAMPLED_IMAGE),
            Self::Storage => image.contains(Can::STORAGE_IMAGE),
            Self::Target => image.contains(Can::COLOR_ATTACHMENT),
            Self::Blended => image.contains(Can::COLOR_ATTACHMENT_BLEND),
            Self::Depth => image.contains(Can::DEPTH_STENCIL_ATTACHMENT),
        }
    }

    /// The format in which the device holds `format` for this role, if any will do.
    pub fn stored(self, device: &Physical, format: Format) -> Option<Format> {
        use Format::*;
        let written = !matches!(self, Self::Vertex | Self::ReadBuffer | Self::Sampled);
        let wide = Format::of_words(format.scalar(), 4);
        let choices = match (self, format) {
            (Self::Depth, _) => [format, D32FloatS8X24Uint],
            (Self::Compared, R16Unorm | D16Unorm) => [D16Unorm; 2],
            (Self::Compared, R24UnormX8Typeless | D24UnormS8Uint) => [D24UnormS8Uint, D32Float],
            (Self::Compared, _) => [D32Float; 2],
            // Vulkan leaves open how these are rounded, so the CPU does it.
            (_, R16Float) if written => [R32Float; 2],
            (_, R16G16Float) if written => [R32G32Float; 2],
            (_, R16G16B16A16Float | R11G11B10Float) if written => [wide; 2],
            // lavapipe stores −1 as the lowest code, which Direct3D never writes.
            (Self::Target, _) if format.encoding() == Encoding::Snorm => [wide; 2],
            // lavapipe 22.3 stores NaN as 1, where Direct3D stores 0.
            (Self::Storage | Self::WrittenBuffer, _)
                if matches!(format.encoding(), Encoding::Unorm | Encoding::Snorm) =>
            {
                [wide; 2]
            }
            // lavapipe decodes a block for every tap, and hardware decoders differ.
            _ if format.is_compressed() => [format.decompressed(); 2],
            (_, A8Unorm | B8G8R8X8Unorm | B4G4R4A4Unorm) => [R8G8B8A8Unorm; 2],
            (_, B8G8R8X8UnormSrgb) => [R8G8B8A8UnormSrgb; 2],
            // A float target would not clamp what is blended.
            (Self::Blended, _) if format.encoding() != Encoding::Float => [format; 2],
            _ => [format, wide],
        };
        choices.into_iter().find(|&choice| self.allows(device, choice))
    }
}

/// Converts elements that lie `stride` bytes apart into tightly packed ones.
pub fn convert(bytes: &[u8], stride: usize, from: Format, to: Format) -> Vec<u8> {
    let size = from.block_bytes();
    if stride != size {
        let elements = bytes.chunks(stride).filter_map(|element| element.get(..size));
        return convert(&elements.collect::<Vec<_>>().concat(), size, from, to);
    }
    let mut converted = Vec::with_capacity(bytes.len() / size * to.block_bytes());
    // Short runs keep the texels in the processor's cache.
    for run in bytes.chunks(size * 4096) {
        let extent = [(run.len() / size) as u32, 1, 1];
        converted.extend(to.encode_image(&from.decode_image(run, extent), extent));
    }
    converted
}
