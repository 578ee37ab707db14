//! A module made ready for a pipeline.

mod capability;
mod demands;
mod scan;

pub use scan::Output;

use crate::{
    Error, Result,
    cache::Cache,
    vulkan::{Physical, lock},
};
use ash::vk;
use d3d11::{DescriptorKind, Module, Stage};
use std::{
    hash::{Hash, Hasher},
    sync::{Arc, Mutex},
};

/// A module that the device can run, with its descriptors renumbered: the set is
/// [`set_of`] its stage, and the binding is the place in [`Module::descriptors`].
pub struct Shader {
    pub module: Arc<Module>,
    pub words: Vec<u32>,
    /// For each descriptor, whether it is a texture that is sampled with a comparison.
    pub compared: Vec<bool>,
    /// For each descriptor, those of the textures that it samples.
    pub sampled: Vec<Vec<usize>>,
    /// The outputs that have locations, which for a pixel shader are targets.
    pub outputs: Vec<Output>,
    /// The threads in each group of a compute shader.
    pub threads: u64,
    pub has_loop: bool,
}

/// Recently used shaders. Equal modules give the same one, and so share their pipelines.
#[derive(Default)]
pub struct Shaders {
    by_address: Mutex<Cache<usize, Pinned>>,
    by_content: Mutex<Cache<Arc<Module>, Arc<Shader>>>,
}

/// A shader, and the module that it was asked for by, kept so that no other takes that address.
type Pinned = (Arc<Module>, Arc<Shader>);

impl Shaders {
    const KEPT: usize = 512;

    pub fn get(&self, device: &Physical, module: &Arc<Module>) -> Result<Arc<Shader>> {
        let find = |_: &usize| {
            let scan = |module: &Arc<Module>| Shader::new(device, module).map(Arc::new);
            Ok((module.clone(), lock(&self.by_content).get(module.clone(), scan)?.clone()))
        };
        Ok(lock(&self.by_address).get(Arc::as_ptr(module).addr(), find)?.1.clone())
    }

    pub fn trim(&self) {
        lock(&self.by_address).trim(Self::KEPT, |_| 1);
        lock(&self.by_content).trim(Self::KEPT, |_| 1);
    }
}

impl Shader {
    fn new(device: &Physical, module: &Arc<Module>) -> Result<Self> {
        let malformed = || Error::Invalid("the module is not well-formed SPIR-V".into());
        let scan = scan::scan(module).ok_or_else(malformed)?;
        let demands = demands::Demands::of(module).ok_or_else(malformed)?;
        demands.check(device, module.stage)?;
        let scan::Scan { words, compared, sampled, outputs, has_loop } = scan;
        let (module, threads) = (module.clone(), demands.threads());
        let shader = Self { module, words, compared, sampled, outputs, threads, has_loop };
        shader.check_counts(&device.limits)?;
        Ok(shader)
    }

    fn check_counts(&self, limits: &vk::PhysicalDeviceLimits) -> Result<()> {
        use vk::DescriptorType as Type;
        let both = Type::COMBINED_IMAGE_SAMPLER;
        let classes: [(_, &[_], _); 5] = [
            ("samplers", &[Type::SAMPLER, both], limits.max_per_stage_descriptor_samplers),
            (
                "constant buffers",
                &[Type::UNIFORM_BUFFER],
                limits.max_per_stage_descriptor_uniform_buffers,
            ),
            (
                "storage buffers",
                &[Type::STORAGE_BUFFER],
                limits.max_per_stage_descriptor_storage_buffers,
            ),
            (
                "textures",
                &[Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER, both],
                limits.max_per_stage_descriptor_sampled_images,
            ),
            (
                "storage textures",
                &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
                limits.max_per_stage_descriptor_storage_images,
            ),
        ];
        for (what, types, limit) in classes {
            let descriptors = self.module.descriptors.iter();
            let of_class = descriptors.filter(|it| types.contains(&descriptor_type(it.kind)));
            let count: u64 = of_class.map(|it| u64::from(it.count)).sum();
            if count > u64::from(limit.min(MAX_DESCRIPTORS)) {
                return Err(Error::Unsupported(format!("it needs room for {count} {what}")));
            }
        }
        Ok(())
    }
}

/// The most descriptors of one type in one stage.
pub const MAX_DESCRIPTORS: u32 = 1024;

/// Shaders are the same if they came from the same allocation, which each one keeps alive.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.module, &other.module)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.module).hash(state);
    }
}

/// The descriptor set of a stage. The common stages come first, so that few sets are left empty.
pub fn set_of(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex | Stage::Compute => 0,
        Stage::Pixel => 1,
        Stage::Geometry => 2,
        Stage::Hull => 3,
        Stage::Domain => 4,
    }
}

pub fn descriptor_type(kind: DescriptorKind) -> vk::DescriptorType {
    use {DescriptorKind::*, vk::DescriptorType as Type};
    match kind {
        UniformBuffer(_) => Type::UNIFORM_BUFFER,
        StorageBuffer | Counter => Type::STORAGE_BUFFER,
        UniformTexelBuffer(_) => Type::UNIFORM_TEXEL_BUFFER,
        StorageTexelBuffer(_) => Type::STORAGE_TEXEL_BUFFER,
        SampledImage(..) => Type::SAMPLED_IMAGE,
        StorageImage(..) => Type::STORAGE_IMAGE,
        Sampler => Type::SAMPLER,
        CombinedImageSampler(..) => Type::COMBINED_IMAGE_SAMPLER,
    }
}

pub fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
    }
}
