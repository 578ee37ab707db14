//! The captured outputs of a vertex shader, in the order of the draw call.

use d3d11::{Bytes, Contents, Draw, Scene};
use shaders::instrument::{CapturedWord, Instrumented};
use std::sync::Arc;

/// What the vertex shader of one draw put out.
#[derive(Clone, Debug)]
pub struct Vertices {
    /// The index of the pass.
    pub pass: usize,
    pub(super) span: Span,
    pub(super) module: Arc<Instrumented>,
    pub(super) words: Bytes,
}

impl Vertices {
    /// What each word of a record is.
    pub fn layout(&self) -> &[CapturedWord] {
        &self.module.captured
    }

    /// The vertices in each instance, counting one for each index that is not a cut.
    pub fn count(&self) -> u32 {
        self.span.order.len() as u32
    }

    /// The instances.
    pub fn instances(&self) -> u32 {
        self.span.instances
    }

    /// The outputs of a vertex, by its place in the draw call and its instance.
    pub fn record(&self, vertex: u32, instance: u32) -> &[u32] {
        let record = instance as usize * self.span.vertices as usize
            + self.span.order[vertex as usize] as usize;
        &self.words.words()[record * self.layout().len()..][..self.layout().len()]
    }

    /// Every record, instance by instance.
    pub fn records(&self) -> impl Iterator<Item = &[u32]> {
        let stride = self.layout().len();
        let instances = self.words.words().chunks((self.span.vertices as usize * stride).max(1));
        instances.take(self.instances() as usize).flat_map(move |instance| {
            self.span
                .order
                .iter()
                .map(move |&vertex| &instance[vertex as usize * stride..][..stride])
        })
    }
}

/// The values that Vulkan's `VertexIndex` and `InstanceIndex` take in a draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub first: [u32; 2],
    pub vertices: u32,
    instances: u32,
    /// The `VertexIndex` of each vertex of the call, less the lowest.
    order: Vec<u32>,
}

impl Span {
    pub fn of<S>(scene: &Scene<S>, draw: &Draw) -> Self {
        let call = draw.call;
        let mut order: Vec<u32> = match draw.indices {
            None => (0..call.count.min(MAX_VERTICES))
                .map(|vertex| call.first.wrapping_add(vertex))
                .collect(),
            // The runtime refuses an index buffer that is missing or short.
            Some(indices) => {
                let bytes = match scene.resources.get(indices.resource.0).map(|it| &it.contents) {
                    Some(Contents::Buffer(bytes)) => {
                        bytes.get(indices.offset..).unwrap_or_default()
                    }
                    _ => &[],
                };
                let stated = bytes
                    .chunks_exact(indices.format.block_bytes())
                    .skip(call.first as usize)
                    .take(call.count as usize);
                let drawn = stated.filter(|index| index.iter().any(|&byte| byte != 0xFF));
                drawn
                    .map(|index| {
                        indices.format.decode(index)[0].wrapping_add_signed(call.base_vertex)
                    })
                    .collect()
            }
        };
        let lowest = order.iter().copied().min().unwrap_or(0);
        order.iter_mut().for_each(|index| *index -= lowest);
        let vertices = order.iter().max().map_or(0, |last| last.saturating_add(1));
        Self { first: [lowest, call.first_instance], vertices, instances: call.instances, order }
    }

    pub fn records(&self) -> u64 {
        u64::from(self.vertices) * u64::from(self.instances)
    }

    /// The built-in indices of a vertex that is given by its place in the call and its instance.
    pub fn built_ins(&self, [vertex, instance, _]: [u32; 3]) -> [u32; 3] {
        let index = self.order.get(vertex as usize).copied().unwrap_or(self.vertices);
        [self.first[0].wrapping_add(index), self.first[1].wrapping_add(instance), 0]
    }
}

/// More than can be captured, so a larger count need not be listed to be refused.
const MAX_VERTICES: u32 = (1 << 25) + 1;
