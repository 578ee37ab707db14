//! What a shader's slots hold while it runs.

mod ledger;
mod store;

pub use ledger::{Access, Atomic, Hazard, HazardKind};
pub use store::{Store, Written, word_at};

use crate::{
    Error,
    code::{Declarations, Range, RangeKind},
    texture::{Image, Layout, Window},
};
use d3d11::{
    Binding, BufferView, Bytes, Contents, Format, Register, RegisterClass, Resource, ResourceId,
    Sampler, TextureView,
};
use std::{collections::BTreeMap, ops, sync::Arc};

/// Decoded textures that are kept from one binding to the next.
const KEPT_IMAGES: usize = 32;

/// What one slot holds. A `store` is a position in [`Memory::stores`].
#[derive(Clone)]
pub enum View {
    Buffer {
        bytes: Bytes,
        span: ops::Range<usize>,
        format: Option<Format>,
    },
    Texture(Arc<Image>),
    Sampler(Sampler),
    UavBuffer {
        store: usize,
        span: ops::Range<usize>,
        format: Option<Format>,
        counter: Option<usize>,
    },
    UavTexture {
        store: usize,
        window: Window,
    },
}

#[derive(Clone, Default)]
pub struct Memory {
    /// For each declared range, its bound slots in order.
    pub views: Vec<Vec<(u32, View)>>,
    /// Shared memory, then one for each of `written`.
    pub stores: Vec<Store>,
    written: Vec<ResourceId>,
    /// The most recently bound last.
    images: Vec<Arc<Image>>,
}

type Problem = &'static str;

impl Memory {
    /// The position of shared memory in [`Self::stores`].
    pub const SHARED: usize = 0;

    pub fn bind(
        &mut self,
        declared: &Declarations,
        resources: &[Resource],
        bindings: &BTreeMap<Register, Binding>,
    ) -> Result<(), Error> {
        self.views.resize(declared.ranges.len(), Vec::new());
        self.views.iter_mut().for_each(Vec::clear);
        self.written.clear();
        self.stores.clear();
        self.stores.push(Store::default());
        for (position, range) in declared.ranges.iter().enumerate() {
            let register = |index| Register { class: range.class, space: range.slots.space, index };
            let (first, last) = (range.slots.first, range.slots.last);
            for (&register, binding) in bindings.range(register(first)..=register(last.max(first)))
            {
                let view = self.view(range, binding, resources);
                let view = view.map_err(|problem| Error::Binding { register, problem })?;
                self.views[position].push((register.index, view));
            }
        }
        Ok(())
    }

    pub fn written(&self) -> impl Iterator<Item = Written<'_>> {
        let stores = self.stores.iter().skip(1);
        self.written.iter().zip(stores).map(|(&resource, store)| Written { resource, store })
    }

    fn view(
        &mut self,
        range: &Range,
        binding: &Binding,
        resources: &[Resource],
    ) -> Result<View, Problem> {
        let writable = range.class == RegisterClass::Unordered;
        match (range.kind, binding) {
            (RangeKind::Sampler, Binding::Sampler(sampler)) => Ok(View::Sampler(*sampler)),
            (RangeKind::Sampler, _) => Err("is not a sampler"),
            (RangeKind::Texture(shape), Binding::Texture(view)) => {
                self.texture(view, Layout::of(shape), writable, resources)
            }
            (RangeKind::Texture(_), _) => Err("is not a texture"),
            (RangeKind::TypedBuffer, Binding::Buffer(BufferView { format: None, .. })) => {
                Err("has no format, which a typed buffer needs")
            }
            (_, Binding::Buffer(view)) => self.buffer(view, writable, resources),
            _ => Err("is not a buffer"),
        }
    }

    fn buffer(
        &mut self,
        view: &BufferView,
        writable: bool,
        resources: &[Resource],
    ) -> Result<View, Problem> {
        let contents @ Contents::Buffer(bytes) = contents(resources, view.resource)? else {
            return Err("is a buffer view of a texture");
        };
        let end = view.bytes.end.min(bytes.len());
        let (span, format) = (view.bytes.start.min(end)..end, view.format);
        if !writable {
            return Ok(View::Buffer { bytes: bytes.clone(), span, format });
        }
        let counter = view.counter.map(|id| match self::contents(resources, id)? {
            counter @ Contents::Buffer(word) if word.len() >= 4 => Ok(self.store(id, counter)),
            _ => Err("has a counter that is not a buffer of four bytes"),
        });
        let counter = counter.transpose()?;
        Ok(View::UavBuffer { store: self.store(view.resource, contents), span, format, counter })
    }

    fn texture(
        &mut self,
        view: &TextureView,
        layout: Layout,
        writable: bool,
        resources: &[Resource],
    ) -> Result<View, Problem> {
        let contents = contents(resources, view.resource)?;
        let desc = contents.desc().ok_or("is a texture view of a buffer")?;
        let within = |span: &ops::Range<u32>, count| !span.is_empty() && span.end <= count;
        if !within(&view.mips, desc.mips) || !within(&view.layers, desc.layers) {
            return Err("has mips or layers that its texture lacks");
        }
        if view.format.family() != desc.format.family() {
            return Err("has a format of another family than its texture's");
        }
        if layout.cube && (view.layers.len() < 6 || desc.size[0] != desc.size[1]) {
            return Err("lacks the six square layers of a cube");
        }
        let window = Window { desc, view: view.clone() };
        if writable && view.format.is_compressed() {
            return Err("is compressed, so it cannot be written");
        }
        if writable {
            return Ok(View::UavTexture { store: self.store(view.resource, contents), window });
        }
        let image = match self.images.iter().position(|image| image.shows(&window, contents)) {
            Some(position) => self.images.remove(position),
            None => Arc::new(Image::new(window, contents)),
        };
        self.images.push(image.clone());
        if self.images.len() > KEPT_IMAGES {
            self.images.remove(0);
        }
        Ok(View::Texture(image))
    }

    /// Views of one resource share its store.
    fn store(&mut self, id: ResourceId, contents: &Contents) -> usize {
        let known = self.written.iter().position(|&written| written == id);
        1 + known.unwrap_or_else(|| {
            let mut store = Store::default();
            store.reset(contents.bytes().iter().copied());
            self.stores.push(store);
            self.written.push(id);
            self.written.len() - 1
        })
    }
}

fn contents(resources: &[Resource], id: ResourceId) -> Result<&Contents, Problem> {
    resources
        .get(id.0)
        .map(|resource| &resource.contents)
        .ok_or("names a resource that does not exist")
}
