//! The resources of a scene, as the IR's evaluator reads them.

use d3d11::{Binding, Bytes, Format, Register, Resource, Sampler, Texel};
use interpreter::{Image, Texels, Window};
use ir::{
    Level, Memory, Query, Sampling,
    eval::{Detail, Fetched, Lookup},
};
use std::collections::BTreeMap;

/// What some slots hold before the first pass. An empty one gives zeros.
#[derive(Default)]
pub struct Views {
    buffers: BTreeMap<Memory, (Bytes, Option<Format>)>,
    images: BTreeMap<Register, Image>,
    samplers: BTreeMap<Register, Sampler>,
}

impl Views {
    pub fn new<'a>(
        resources: &[Resource],
        bindings: impl IntoIterator<Item = (Register, &'a Binding)>,
    ) -> Self {
        let mut views = Self::default();
        for (register, binding) in bindings {
            match binding {
                Binding::Sampler(sampler) => _ = views.samplers.insert(register, *sampler),
                Binding::Buffer(view) => {
                    let all = resources[view.resource.0].contents.bytes();
                    let seen = all.get(view.bytes.clone()).unwrap_or_default();
                    let bytes = if seen.len() == all.len() { all.clone() } else { seen.into() };
                    views.buffers.insert(Memory::View(register), (bytes, view.format));
                    let counter = view.counter.map(|id| (resources[id.0].contents.bytes(), None));
                    views.buffers.extend(counter.map(|it| (Memory::Counter(register), it)));
                }
                Binding::Texture(view) => {
                    let contents = &resources[view.resource.0].contents;
                    let image = |desc| Image::new(Window { desc, view: view.clone() }, contents);
                    views.images.extend(contents.desc().map(|desc| (register, image(desc))));
                }
            }
        }
        views
    }

    fn format(&self, view: Register) -> Option<Format> {
        let of_image = self.images.get(&view).map(|it| it.window().view.format);
        of_image.or_else(|| self.buffers.get(&Memory::View(view))?.1)
    }

    fn bytes(&self, view: Register) -> &[u8] {
        self.buffers.get(&Memory::View(view)).map_or(&[], |it| &it.0)
    }

    pub fn word(&self, memory: Memory, index: u32) -> Option<u32> {
        let bytes = self.buffers.get(&memory)?.0.as_chunks().0.get(index as usize)?;
        Some(u32::from_le_bytes(*bytes))
    }

    pub fn texel(&self, view: Register, address: &[u32]) -> Fetched {
        let Some(format) = self.format(view) else { return Fetched::default() };
        let mut elements = self.bytes(view).chunks_exact(format.block_bytes());
        let found = match self.images.get(&view) {
            Some(image) => image.load(address),
            None => elements.nth(address[0] as usize).map(|it| format.decode(it)),
        };
        fetched(found, format)
    }

    pub fn stored(&self, view: Register, texel: Texel) -> Texel {
        self.format(view).map_or(texel, |format| kept(format, texel))
    }

    pub fn sample(&self, sampling: Sampling, lookup: &Lookup) -> Texel {
        let sampler = self.samplers.get(&sampling.sampler).copied().unwrap_or_default();
        let image = self.images.get(&sampling.texture);
        image.map(|it| sample(it, &sampler, sampling, lookup)).unwrap_or_default()
    }

    pub fn query(&self, view: Register, query: Query, mip: u32) -> u32 {
        let window = self.images.get(&view).map(Image::window);
        answer(window, self.bytes(view).len(), self.format(view), query, mip)
    }
}

/// What a load gives, where `found` is the texel at its address.
pub fn fetched(found: Option<Texel>, format: Format) -> Fetched {
    let texel = found.unwrap_or_else(|| interpreter::outside(format));
    Fetched { texel, is_inside: found.is_some() }
}

/// What a format keeps of a texel.
pub fn kept(format: Format, texel: Texel) -> Texel {
    if format.block_bytes() == size_of::<Texel>() {
        return texel;
    }
    let mut element = [0; size_of::<Texel>()];
    format.encode(texel, &mut element);
    format.decode(&element)
}

pub fn sample(
    texture: &dyn Texels,
    sampler: &Sampler,
    sampling: Sampling,
    &Lookup { coordinates, detail, lowest, reference, offset }: &Lookup,
) -> Texel {
    let shape = texture.window().desc.shape;
    let place = interpreter::Lookup::new(texture, shape, sampler, coordinates, offset, reference);
    let level = match detail {
        Detail::Level(level) => interpreter::Level::Explicit(level),
        Detail::Gradients(gradients, bias) => interpreter::Level::Gradients(gradients, bias),
    };
    match sampling.level {
        Level::Gather(channel) => place.gather(channel.into()),
        Level::Query => {
            let [clamped, unclamped] = place.lod(level);
            [clamped, unclamped, 0.0, 0.0].map(f32::to_bits)
        }
        _ => place.sample(level, lowest),
    }
}

/// A fact about a texture, or about a buffer of so many bytes.
pub fn answer(
    window: Option<&Window>,
    bytes: usize,
    format: Option<Format>,
    query: Query,
    mip: u32,
) -> u32 {
    let answer = match query {
        Query::Size(axis) => window.map(|it| it.extent(axis.into(), mip)),
        Query::Mips => window.map(|it| it.view.mips.len() as u32),
        Query::Samples => window.map(|it| it.desc.samples),
        Query::Elements => format.map(|it| (bytes / it.block_bytes()) as u32),
        Query::Words => Some((bytes / 4) as u32),
    };
    answer.unwrap_or(0)
}
