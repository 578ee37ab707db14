//! Pipelines, and the translation of fixed-function state.

mod graphics;
mod sampler;
mod state;

pub use graphics::{Attachment, Fetch, Fixed};
pub use sampler::{sampler, standard_border};
pub use state::{cull_mode, front_face, viewport};

use crate::{
    Error, Result,
    cache::Cache,
    shader::{Shader, descriptor_type, set_of, stage_flag},
    vulkan::{Context, Owned, lock},
};
use ash::vk;
use std::{
    ffi::CString,
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, Instant},
};

/// Everything that a pipeline is compiled from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    /// In pipeline order.
    pub shaders: Vec<Arc<Shader>>,
    /// `None` for compute.
    pub fixed: Option<Fixed>,
}

pub struct Pipeline {
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    /// By set number.
    pub sets: Vec<Owned<vk::DescriptorSetLayout>>,
    /// Whether its depth target has stencil.
    pub has_stencil: bool,
}

/// Recently used pipelines. Threads compile different ones at once, and never the same one twice.
#[derive(Default)]
pub struct Pipelines(Mutex<Cache<PipelineKey, Arc<Compiled>>>);

type Compiled = OnceLock<Result<Arc<Pipeline>>>;

impl Pipelines {
    const KEPT: usize = 128;

    /// Adds any time spent compiling to `spent`.
    pub fn get(
        &self,
        context: &Arc<Context>,
        key: &PipelineKey,
        spent: &mut Duration,
    ) -> Result<Arc<Pipeline>> {
        let entry = lock(&self.0).get(key.clone(), |_| Ok(Arc::default()))?.clone();
        let compile = || {
            let start = Instant::now();
            let pipeline = Pipeline::new(context, key).map(Arc::new);
            *spent += start.elapsed();
            pipeline
        };
        entry.get_or_init(compile).clone()
    }

    pub fn trim(&self) {
        lock(&self.0).trim(Self::KEPT, |_| 1);
    }
}

impl Pipeline {
    fn new(context: &Arc<Context>, key: &PipelineKey) -> Result<Self> {
        let set = |shader: &Arc<Shader>| set_of(shader.module.stage);
        let sets = (0..=key.shaders.iter().map(set).max().unwrap_or(0))
            .map(|number| set_layout(context, key.shaders.iter().find(|it| set(it) == number)))
            .collect::<Result<Vec<_>>>()?;
        let handles: Vec<_> = sets.iter().map(|set| set.handle).collect();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles);
        // SAFETY: the set layouts are alive, and each shader's counts were checked against limits.
        let layout = unsafe { context.create_pipeline_layout(&info, None) }?;
        let layout = context.own(layout, ash::Device::destroy_pipeline_layout);

        let modules = key.shaders.iter().map(|shader| shader_module(context, shader));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        // A module that the layer objects to could crash the driver's compiler.
        context.validated()?;
        let stages = key.shaders.iter().zip(&modules).map(|(shader, (module, entry))| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage_flag(shader.module.stage))
                .module(module.handle)
                .name(entry)
        });
        let stages: Vec<_> = stages.collect();
        let created = match &key.fixed {
            Some(fixed) => fixed.compile(context, &stages, layout.handle),
            None => {
                let info =
                    vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout.handle);
                // SAFETY: the module is valid, and the layout was made from its descriptors.
                unsafe {
                    context.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                }
            }
        };
        let pipeline = created.map_err(|(_, error)| error)?[0];
        let pipeline = context.own(pipeline, ash::Device::destroy_pipeline);
        context.validated()?;
        let depth = key.fixed.as_ref().and_then(|fixed| fixed.depth);
        let has_stencil = depth.is_some_and(|(format, _)| format.has_stencil());
        Ok(Self { pipeline, layout, sets, has_stencil })
    }
}

fn shader_module(
    context: &Arc<Context>,
    shader: &Shader,
) -> Result<(Owned<vk::ShaderModule>, CString)> {
    let entry = CString::new(shader.module.entry.as_str())
        .map_err(|_| Error::Invalid("the entry point's name holds a zero byte".into()))?;
    let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
    // SAFETY: a `Module` is valid SPIR-V, and the device has its capabilities.
    let module = unsafe { context.create_shader_module(&info, None) }?;
    Ok((context.own(module, ash::Device::destroy_shader_module), entry))
}

fn set_layout(
    context: &Arc<Context>,
    shader: Option<&Arc<Shader>>,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let bindings = shader.into_iter().flat_map(|shader| {
        shader.module.descriptors.iter().zip(0..).map(|(descriptor, binding)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(descriptor_type(descriptor.kind))
                .descriptor_count(descriptor.count)
                .stage_flags(stage_flag(shader.module.stage))
        })
    });
    let bindings: Vec<_> = bindings.collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct.
    let layout = unsafe { context.create_descriptor_set_layout(&info, None) }?;
    Ok(context.own(layout, ash::Device::destroy_descriptor_set_layout))
}
