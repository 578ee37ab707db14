//! Images, which are always in the general layout, and their reuse.

use crate::{
    Error, Result,
    cache::Cache,
    format,
    plan::ViewKey,
    vulkan::{Context, Memory, Owned, Recorder, lock},
};
use ash::vk::{self, ImageCreateFlags as Flags, ImageUsageFlags as Usage};
use d3d11::{Bytes, Format, Shape, TextureDesc};
use std::sync::{Arc, Mutex};

/// The texture as the device holds it, and what is done with it.
pub type ImageKey = (TextureDesc, Usage);

pub struct Image {
    views: Mutex<Cache<ViewKey, Owned<vk::ImageView>>>,
    pub image: Owned<vk::Image>,
    memory: Memory,
    context: Arc<Context>,
    pub desc: TextureDesc,
}

impl Image {
    fn new(recorder: &Recorder, (desc, usage): ImageKey) -> Result<Arc<Self>> {
        let (context, info) = (&recorder.context, describe(&desc, usage));
        check_support(context, &info, &desc)?;
        // SAFETY: the device has just said that it supports this image.
        let image = unsafe { context.create_image(&info, None) }?;
        let image = context.own(image, ash::Device::destroy_image);
        let memory = Memory::bind(context, &image)?;
        let this = Self { views: Mutex::default(), image, memory, context: context.clone(), desc };
        recorder.make_general(this.image.handle, this.whole());
        Ok(Arc::new(this))
    }

    /// Every aspect, mip and layer.
    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(format::aspects(self.desc.format));
        range.level_count(self.desc.mips).layer_count(self.desc.layers)
    }

    /// A view that lives as long as the image.
    pub fn view(&self, key: &ViewKey) -> Result<vk::ImageView> {
        Ok(lock(&self.views).get(key.clone(), |key| self.create_view(key))?.handle)
    }

    fn create_view(&self, key: &ViewKey) -> Result<Owned<vk::ImageView>> {
        use vk::{ComponentSwizzle as Swizzle, ImageViewType as Type};
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| match (key.channels[channel], channel) {
            (true, _) => Swizzle::IDENTITY,
            (false, 3) => Swizzle::ONE,
            (false, _) => Swizzle::ZERO,
        });
        let info = vk::ImageViewCreateInfo::default()
            .image(self.image.handle)
            .format(format::vulkan(self.desc.format))
            .components(vk::ComponentMapping { r, g, b, a })
            .view_type(match key.shape {
                Shape::D1 => Type::TYPE_1D,
                Shape::D1Array => Type::TYPE_1D_ARRAY,
                Shape::D2 | Shape::D2Multisampled => Type::TYPE_2D,
                Shape::D2Array | Shape::D2MultisampledArray => Type::TYPE_2D_ARRAY,
                Shape::D3 => Type::TYPE_3D,
                Shape::Cube => Type::CUBE,
                Shape::CubeArray => Type::CUBE_ARRAY,
            })
            .subresource_range(vk::ImageSubresourceRange {
                aspect_mask: key.aspect,
                base_mip_level: key.mips.start,
                level_count: key.mips.len() as u32,
                base_array_layer: key.layers.start,
                layer_count: key.layers.len() as u32,
            });
        // SAFETY: planning checked the view against the texture.
        let view = unsafe { self.context.create_image_view(&info, None) }?;
        Ok(self.context.own(view, ash::Device::destroy_image_view))
    }

    /// Its memory, and an allowance for the driver's own.
    fn weight(&self) -> usize {
        self.memory.size() + 4096
    }
}

fn describe(desc: &TextureDesc, usage: Usage) -> vk::ImageCreateInfo<'static> {
    let [width, height, depth] = desc.size;
    let cubes = width == height && desc.layers >= 6 && desc.samples == 1;
    let (kind, flags) = match desc.shape {
        Shape::D1 | Shape::D1Array => (vk::ImageType::TYPE_1D, Flags::empty()),
        Shape::D3 if usage.contains(Usage::COLOR_ATTACHMENT) => {
            (vk::ImageType::TYPE_3D, Flags::TYPE_2D_ARRAY_COMPATIBLE)
        }
        Shape::D3 => (vk::ImageType::TYPE_3D, Flags::empty()),
        _ => (vk::ImageType::TYPE_2D, if cubes { Flags::CUBE_COMPATIBLE } else { Flags::empty() }),
    };
    // Single samples are reached only by drawing and sampling.
    let transfer = match (desc.samples, desc.format.is_depth()) {
        (1, _) => Usage::TRANSFER_SRC,
        (_, true) => Usage::SAMPLED | Usage::DEPTH_STENCIL_ATTACHMENT,
        (_, false) => Usage::SAMPLED | Usage::COLOR_ATTACHMENT,
    };
    vk::ImageCreateInfo::default()
        .flags(flags)
        .image_type(kind)
        .format(format::vulkan(desc.format))
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(desc.mips)
        .array_layers(desc.layers)
        .samples(vk::SampleCountFlags::from_raw(desc.samples))
        .usage(usage | transfer | Usage::TRANSFER_DST)
}

fn check_support(context: &Context, info: &vk::ImageCreateInfo, desc: &TextureDesc) -> Result<()> {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, .. } = *info;
    let (instance, device) = (&context.instance, context.physical.handle);
    // SAFETY: the device is this instance's, and any combination may be asked about.
    let most = unsafe {
        instance.get_physical_device_image_format_properties(
            device, format, image_type, tiling, usage, flags,
        )
    };
    let TextureDesc { shape, format, size: [width, height, depth], layers, samples, .. } = *desc;
    let fits = most.is_ok_and(|most| {
        let extent = most.max_extent;
        (width <= extent.width && height <= extent.height && depth <= extent.depth)
            && (desc.mips <= most.max_mip_levels && layers <= most.max_array_layers)
            && most.sample_counts.contains(info.samples)
            && desc.byte_len() as u64 <= most.max_resource_size.min(TextureDesc::MAX_BYTES as u64)
    });
    fits.then_some(()).ok_or_else(|| {
        Error::Unsupported(format!(
            "it needs a {width}×{height}×{depth} {shape} texture of {format} with {layers} \
             layer(s) and {samples} sample(s)"
        ))
    })
}

/// Images of one kind, of which the first `lent` are in use.
#[derive(Default)]
struct Shelf {
    images: Vec<Arc<Image>>,
    lent: usize,
}

/// The images of an executor.
#[derive(Default)]
pub struct Images {
    scratch: Cache<ImageKey, Shelf>,
    /// Images that are never written, by the identity of their bytes and the format read from them.
    resident: Cache<(usize, Format, ImageKey), (Arc<Image>, Bytes)>,
    used: usize,
}

impl Images {
    const KEPT_SCRATCH: usize = 64 << 20;
    const KEPT_RESIDENT: usize = 256 << 20;

    /// An image with unspecified contents, lent until [`Self::reset`].
    pub fn scratch(&mut self, recorder: &Recorder, key: ImageKey) -> Result<Arc<Image>> {
        let shelf = self.scratch.get(key, |_| Ok(Shelf::default()))?;
        if shelf.lent == shelf.images.len() {
            shelf.images.push(Image::new(recorder, key)?);
        }
        let image = shelf.images[shelf.lent].clone();
        shelf.lent += 1;
        self.used += image.memory.size();
        Ok(image)
    }

    /// The image that holds `bytes` read as `format`, and whether it has yet to be filled.
    pub fn resident(
        &mut self,
        recorder: &Recorder,
        key: ImageKey,
        bytes: &Bytes,
        format: Format,
    ) -> Result<(Arc<Image>, bool)> {
        let mut empty = false;
        let (image, _) = self.resident.get((bytes.identity(), format, key), |_| {
            empty = true;
            Ok((Image::new(recorder, key)?, bytes.clone()))
        })?;
        Ok((image.clone(), empty))
    }

    /// The bytes of the images that are lent.
    pub fn used(&self) -> usize {
        self.used
    }

    /// Takes back what was lent, and frees what is unlikely to be wanted again.
    pub fn reset(&mut self) {
        self.used = 0;
        self.scratch.retain(|shelf| {
            shelf.lent = 0;
            true
        });
        self.scratch.trim(Self::KEPT_SCRATCH, |it| it.images.iter().map(|it| it.weight()).sum());
        self.resident.retain(|(_, bytes)| bytes.is_shared());
        self.resident.trim(Self::KEPT_RESIDENT, |(image, _)| image.weight());
    }
}
