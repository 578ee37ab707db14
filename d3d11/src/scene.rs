//! Resources and the passes that run over them.

use crate::{
    Blend, BufferView, Contents, DepthStencil, Format, Rasterizer, Register, RegisterClass,
    Resource, ResourceId, Sampler, Semantic, Stage, TextureView, Topology, Viewport,
};
use std::collections::BTreeMap;

/// Resources, and passes that run in order, each seeing what the earlier ones wrote. `S` is a shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene<S> {
    /// The resources before the first pass.
    pub resources: Vec<Resource>,
    /// The work.
    pub passes: Vec<Pass<S>>,
}

impl<S> Default for Scene<S> {
    fn default() -> Self {
        Self { resources: Vec::new(), passes: Vec::new() }
    }
}

impl<S> Scene<S> {
    /// Adds a resource.
    pub fn add(&mut self, name: impl Into<String>, contents: Contents) -> ResourceId {
        self.resources.push(Resource { name: name.into(), contents });
        ResourceId(self.resources.len() - 1)
    }

    /// The shaders of every pass, in the order that they run.
    pub fn stages(&self) -> impl DoubleEndedIterator<Item = &Bound<S>> + Clone {
        self.passes.iter().flat_map(Pass::stages)
    }

    /// The same scene with each shader replaced by what `convert` makes of its pass and stage.
    pub fn try_map<T, E>(
        &self,
        mut convert: impl FnMut(&Pass<S>, &Bound<S>) -> Result<T, E>,
    ) -> Result<Scene<T>, E> {
        let mut passes = Vec::with_capacity(self.passes.len());
        for pass in &self.passes {
            let mut stage = |bound: &Bound<S>| {
                let shader = convert(pass, bound)?;
                Ok(Bound { stage: bound.stage, shader, bindings: bound.bindings.clone() })
            };
            passes.push(match pass {
                Pass::Draw { stages, draw } => Pass::Draw {
                    stages: stages.iter().map(stage).collect::<Result<_, E>>()?,
                    draw: draw.clone(),
                },
                Pass::Dispatch { compute, groups } => {
                    Pass::Dispatch { compute: stage(compute)?, groups: *groups }
                }
                &Pass::Copy { from, to } => Pass::Copy { from, to },
            });
        }
        Ok(Scene { resources: self.resources.clone(), passes })
    }
}

/// One step of a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Pass<S> {
    /// A draw call.
    Draw {
        /// The shaders, in pipeline order. Without a pixel shader only depth and stencil are written.
        stages: Vec<Bound<S>>,
        /// Everything but the shaders.
        draw: Box<Draw>,
    },
    /// A compute dispatch.
    Dispatch {
        /// The compute shader.
        compute: Bound<S>,
        /// Thread groups along x, y and z.
        groups: [u32; 3],
    },
    /// `CopyResource`: a whole resource over another of the same size and format.
    Copy {
        /// The source.
        from: ResourceId,
        /// The destination.
        to: ResourceId,
    },
}

impl<S> Pass<S> {
    /// The shaders of this pass, in pipeline order.
    pub fn stages(&self) -> &[Bound<S>] {
        match self {
            Self::Draw { stages, .. } => stages,
            Self::Dispatch { compute, .. } => std::slice::from_ref(compute),
            Self::Copy { .. } => &[],
        }
    }

    /// The resources that this pass may change.
    pub fn written(&self) -> Vec<ResourceId> {
        let mut written = match self {
            Self::Draw { draw, .. } => {
                let depth = draw.depth.iter();
                let depth = depth.filter(|(_, state)| state.depth_write || state.stencil.is_some());
                let views = draw.targets.values().map(|target| &target.view);
                views.chain(depth.map(|it| &it.0)).map(|view| view.resource).collect()
            }
            Self::Dispatch { .. } => Vec::new(),
            Self::Copy { to, .. } => vec![*to],
        };
        let bindings = self.stages().iter().flat_map(|stage| &stage.bindings);
        let unordered = bindings.filter(|(register, _)| register.class == RegisterClass::Unordered);
        written.extend(unordered.flat_map(|(_, binding)| binding.resources()));
        written
    }

    /// The shaders of this pass, to change.
    pub fn stages_mut(&mut self) -> &mut [Bound<S>] {
        match self {
            Self::Draw { stages, .. } => stages,
            Self::Dispatch { compute, .. } => std::slice::from_mut(compute),
            Self::Copy { .. } => &mut [],
        }
    }
}

/// A shader and what its slots hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound<S> {
    /// The stage that it runs in.
    pub stage: Stage,
    /// The shader.
    pub shader: S,
    /// Its slots. One that is missing is unbound, and reads as zero.
    pub bindings: BTreeMap<Register, Binding>,
}

/// What a slot holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// Constants, or a view of a buffer.
    Buffer(BufferView),
    /// A view of a texture.
    Texture(TextureView),
    /// A sampler.
    Sampler(Sampler),
}

impl Binding {
    /// Its buffer or texture, and any counter.
    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        let resources = match self {
            Self::Buffer(view) => [Some(view.resource), view.counter],
            Self::Texture(view) => [Some(view.resource), None],
            Self::Sampler(_) => [None; 2],
        };
        resources.into_iter().flatten()
    }
}

/// The fixed-function part of a draw call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draw {
    /// The input layout.
    pub layout: Vec<InputElement>,
    /// The vertex buffers, by input slot.
    pub streams: BTreeMap<u32, Stream>,
    /// The index buffer of an indexed draw.
    pub indices: Option<Indices>,
    /// How vertices make primitives.
    pub topology: Topology,
    /// Which vertices and instances to draw.
    pub call: Call,
    /// The viewport.
    pub viewport: Viewport,
    /// Rasteriser state.
    pub rasterizer: Rasterizer,
    /// Render targets, by slot. With none, and no depth target, the viewport bounds the draw.
    pub targets: BTreeMap<u32, Target>,
    /// The constant that blend factors may name.
    pub blend_factor: [f32; 4],
    /// Whether the first target's alpha masks samples.
    pub alpha_to_coverage: bool,
    /// The samples that may be written; all if `None`.
    pub sample_mask: Option<u32>,
    /// The depth-stencil target and its tests.
    pub depth: Option<(TextureView, DepthStencil)>,
}

/// The arguments of `DrawInstanced` or `DrawIndexedInstanced`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// Vertices, or indices, in each instance.
    pub count: u32,
    /// The first vertex, or the first index.
    pub first: u32,
    /// Added to each index before fetching.
    pub base_vertex: i32,
    /// Instances.
    pub instances: u32,
    /// The first element of per-instance data.
    pub first_instance: u32,
}

impl Call {
    /// The vertices of all instances together.
    pub fn vertices(&self) -> u64 {
        u64::from(self.count) * u64::from(self.instances)
    }
}

/// An element of the input layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InputElement {
    /// The shader input that it feeds.
    pub semantic: Semantic,
    /// How it is stored.
    pub format: Format,
    /// The stream that holds it.
    pub slot: u32,
    /// Its byte offset within a record of that stream.
    pub offset: u32,
}

/// A vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    /// The buffer.
    pub resource: ResourceId,
    /// The byte offset of its first record.
    pub offset: usize,
    /// Bytes from one record to the next.
    pub stride: u32,
    /// `None` for per-vertex data; else instances for each record, where 0 never advances.
    pub step_rate: Option<u32>,
}

/// An index buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indices {
    /// The buffer.
    pub resource: ResourceId,
    /// The byte offset of index 0.
    pub offset: usize,
    /// `R16_UINT` or `R32_UINT`.
    pub format: Format,
}

/// A render target and how it is blended into.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// What is drawn into.
    pub view: TextureView,
    /// `None` overwrites.
    pub blend: Option<Blend>,
    /// The channels written: bit 0 is red.
    pub write_mask: u8,
}
