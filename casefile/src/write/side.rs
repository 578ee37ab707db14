//! One side of a replay, with the names that the case will know its resources by.

use super::distinct;
use crate::{
    Layout, Records, Setup,
    record::{FieldType, Packer, Packing},
    syntax::{COUNTER, NOTHING, ONLY_FIELD},
};
use d3d11::{Binding, Bytes, Contents, Format, Pass, ResourceId, TextureDesc};
use shaders::ResourceKind;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// A setup whose resources have distinct names, and whose outputs have the names of their resources.
pub struct Side<'a> {
    pub setup: &'a Setup,
    names: Vec<String>,
    /// The counter of each buffer that has one.
    counters: BTreeMap<ResourceId, ResourceId>,
}

impl<'a> Side<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let bindings = setup.scene.stages().flat_map(|bound| bound.bindings.values());
        let views = bindings.filter_map(|binding| match binding {
            Binding::Buffer(view) => Some((view.resource, view.counter?)),
            _ => None,
        });
        let counters: BTreeMap<_, _> = views
            .chain(setup.outputs.iter().filter_map(|it| Some((it.resource, it.counter?))))
            .collect();
        let mut taken: BTreeSet<_> = setup
            .outputs
            .iter()
            .map(|output| output.name.clone())
            .chain([NOTHING.into()])
            .collect();
        let name = |(index, resource): (usize, &d3d11::Resource)| match setup
            .outputs
            .iter()
            .find(|it| it.resource.0 == index)
        {
            Some(output) => output.name.clone(),
            None => distinct(&resource.name, &mut taken),
        };
        let mut names: Vec<_> = setup.scene.resources.iter().enumerate().map(name).collect();
        for (buffer, counter) in &counters {
            names[counter.0] = format!("{}{COUNTER}", names[buffer.0]);
        }
        Self { setup, names, counters }
    }

    /// All but the counters, which are part of their buffers.
    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        (0..self.names.len())
            .map(ResourceId)
            .filter(|id| !self.counters.values().any(|counter| counter == id))
    }

    pub fn contents(&self, id: ResourceId) -> &'a Contents {
        &self.setup.scene.resources[id.0].contents
    }

    pub fn kind(&self, id: ResourceId) -> &'static str {
        if self.desc(id).is_some() { "textures" } else { "buffers" }
    }

    pub fn counter(&self, id: ResourceId) -> Option<u32> {
        match self.contents(*self.counters.get(&id)?) {
            Contents::Buffer(bytes) => bytes.words().first().copied(),
            _ => None,
        }
    }

    /// All that the table of a resource says.
    pub fn state(&self, id: ResourceId) -> (&Contents, Option<&Records>, Option<u32>) {
        (self.contents(id), self.setup.records.get(&id), self.counter(id))
    }

    /// The bytes of a buffer in their own layout if they fit it, or else as plain words or bytes.
    pub fn records(&self, id: ResourceId, bytes: &Bytes) -> Records {
        let own = self.setup.records.get(&id).map(|records| records.layout.clone());
        let plain = || {
            let formats = [Format::R32G32B32A32Float, Format::R32Float];
            let fits = |format: &Format| {
                self.strides(id)
                    .chain([bytes.len()])
                    .all(|it| it.is_multiple_of(format.block_bytes()))
            };
            let format = formats.into_iter().find(fits);
            let mut packer = Packer::new(Packing::Tight);
            packer
                .add(
                    ONLY_FIELD,
                    &FieldType::of_format(format.unwrap_or(Format::R8Uint)).ok()?,
                    None,
                    None,
                )
                .ok()?;
            packer.finish(None).ok().map(Arc::new)
        };
        let layout = own
            .filter(|it| !it.fields.is_empty() && bytes.len().is_multiple_of(it.stride))
            .or_else(plain);
        Records {
            layout: layout.unwrap_or_else(|| Arc::new(Layout { stride: 1, fields: Vec::new() })),
            bytes: bytes.clone(),
        }
    }

    /// The stride of each structured slot that a buffer is in.
    fn strides(&self, id: ResourceId) -> impl Iterator<Item = usize> {
        self.setup.scene.stages().flat_map(move |bound| {
            let own =
                bound.bindings.iter().filter(move |(_, it)| it.resources().next() == Some(id));
            own.filter_map(|(&register, _)| {
                match bound.shader.interface().resource(register)?.kind {
                    ResourceKind::Structured { stride, .. } => Some(stride as usize),
                    _ => None,
                }
            })
        })
    }

    /// The resources that a case would compare unless it is told not to.
    pub fn written(&self) -> BTreeSet<ResourceId> {
        self.setup.scene.passes.iter().flat_map(Pass::written).collect()
    }

    pub fn name(&self, resource: ResourceId) -> &str {
        &self.names[resource.0]
    }

    pub fn desc(&self, resource: ResourceId) -> Option<TextureDesc> {
        self.contents(resource).desc()
    }
}
