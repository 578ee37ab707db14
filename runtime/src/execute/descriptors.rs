//! Descriptor sets, which live for one submission.

use crate::{
    Result, format,
    pipeline::Pipeline,
    shader::{MAX_DESCRIPTORS, Shader, descriptor_type, set_of},
    vulkan::{Context, Owned, Slice},
};
use ash::vk::{self, DescriptorType as Type};
use d3d11::Format;
use std::{slice, sync::Arc};

/// What one element of a descriptor holds. What is left null reads as zero.
#[derive(Clone, Copy, Default)]
pub struct Element {
    /// With its format, if it is typed.
    pub buffer: Option<(Slice, Option<Format>)>,
    pub view: vk::ImageView,
    pub sampler: vk::Sampler,
}

/// An [`Element`] in each of the ways that Vulkan may ask for it.
struct Info {
    buffer: vk::DescriptorBufferInfo,
    typed: vk::BufferView,
    image: vk::DescriptorImageInfo,
}

pub struct Descriptors {
    context: Arc<Context>,
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// The pools before this one are full.
    current: usize,
    views: Vec<Owned<vk::BufferView>>,
}

impl Descriptors {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), pools: Vec::new(), current: 0, views: Vec::new() }
    }

    /// Makes a numbered set for each shader that needs one. `elements` run shader after shader.
    pub fn write(
        &mut self,
        pipeline: &Pipeline,
        shaders: &[Arc<Shader>],
        elements: &[Element],
    ) -> Result<Vec<(u32, vk::DescriptorSet)>> {
        let infos = elements.iter().map(|it| self.info(it)).collect::<Result<Vec<_>>>()?;
        let (mut sets, mut writes) = (Vec::new(), Vec::with_capacity(infos.len()));
        let mut infos = infos.iter();
        for module in shaders.iter().map(|it| &it.module).filter(|it| !it.descriptors.is_empty()) {
            let number = set_of(module.stage);
            let set = self.allocate(pipeline.sets[number as usize].handle)?;
            sets.push((number, set));
            for (descriptor, binding) in module.descriptors.iter().zip(0..) {
                let kind = descriptor_type(descriptor.kind);
                for (element, info) in (0..descriptor.count).zip(&mut infos) {
                    let write = vk::WriteDescriptorSet::default()
                        .dst_set(set)
                        .dst_binding(binding)
                        .dst_array_element(element)
                        .descriptor_type(kind);
                    writes.push(match kind {
                        Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER => {
                            write.buffer_info(slice::from_ref(&info.buffer))
                        }
                        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => {
                            write.texel_buffer_view(slice::from_ref(&info.typed))
                        }
                        _ => write.image_info(slice::from_ref(&info.image)),
                    });
                }
            }
        }
        // SAFETY: the sets are new, and planning matched each element to its descriptor.
        unsafe { self.context.update_descriptor_sets(&writes, &[]) };
        Ok(sets)
    }

    /// Takes back every set.
    pub fn reset(&mut self) -> Result<()> {
        self.pools.truncate(self.current + 1);
        for pool in &self.pools {
            // SAFETY: the submission that used the sets has ended.
            unsafe { self.context.reset_descriptor_pool(pool.handle, Default::default()) }?;
        }
        self.current = 0;
        self.views.clear();
        Ok(())
    }

    fn info(&mut self, &Element { buffer, view, sampler }: &Element) -> Result<Info> {
        let image_layout = vk::ImageLayout::GENERAL;
        let mut info = Info {
            buffer: vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE),
            typed: vk::BufferView::null(),
            image: vk::DescriptorImageInfo { sampler, image_view: view, image_layout },
        };
        let Some((Slice { buffer, offset, size, .. }, format)) = buffer else { return Ok(info) };
        info.buffer = vk::DescriptorBufferInfo { buffer, offset, range: size };
        if let Some(format) = format.map(format::vulkan) {
            let view = vk::BufferViewCreateInfo::default().buffer(buffer).format(format);
            // SAFETY: the slice is aligned and holds whole elements of a format that the device has.
            let view =
                unsafe { self.context.create_buffer_view(&view.offset(offset).range(size), None) }?;
            self.views.push(self.context.own(view, ash::Device::destroy_buffer_view));
            info.typed = view;
        }
        Ok(info)
    }

    fn allocate(&mut self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        loop {
            let fresh = self.current == self.pools.len();
            if fresh {
                self.grow()?;
            }
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.pools[self.current].handle)
                .set_layouts(slice::from_ref(&layout));
            // SAFETY: the pool and the layout are alive.
            match unsafe { self.context.allocate_descriptor_sets(&info) } {
                Err(vk::Result::ERROR_OUT_OF_POOL_MEMORY | vk::Result::ERROR_FRAGMENTED_POOL)
                    if !fresh =>
                {
                    self.current += 1
                }
                sets => return Ok(sets?[0]),
            }
        }
    }

    fn grow(&mut self) -> Result<()> {
        // The eight types that shaders use come first.
        let sizes = (0..=Type::STORAGE_BUFFER.as_raw()).map(|raw| vk::DescriptorPoolSize {
            ty: Type::from_raw(raw),
            descriptor_count: 2 * MAX_DESCRIPTORS,
        });
        let sizes: Vec<_> = sizes.collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1024).pool_sizes(&sizes);
        // SAFETY: no count is zero.
        let pool = unsafe { self.context.create_descriptor_pool(&info, None) }?;
        self.pools.push(self.context.own(pool, ash::Device::destroy_descriptor_pool));
        Ok(())
    }
}
