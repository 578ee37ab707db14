//! The buffers, textures and samplers of a shader that runs alone.

use super::Stated;
use crate::{assignment::Cell, run::Job};
use d3d11::{
    Binding, BufferView, Bytes, Clear, Comparison, Contents, Filter, Format, Register,
    RegisterClass, Sampler, Scalar, Shape, Texel, Texture, TextureDesc, TextureView,
};
use shaders::{Interface, Resource, ResourceKind};
use std::collections::BTreeMap;

/// The slots of an array that are filled, since it may have no end.
const MAX_SLOTS: u32 = 64;
/// The least room in a writable buffer, in elements, and the side of a writable texture.
const WRITABLE_ELEMENTS: usize = 4096;
const WRITABLE_SIDE: u32 = 64;

impl Job {
    /// Fills every slot, and notes those that can be written as outputs.
    pub(super) fn bind_stated(
        &mut self,
        interface: &Interface,
        stated: &Stated,
    ) -> BTreeMap<Register, Binding> {
        let mut bindings = BTreeMap::new();
        for resource in &interface.resources {
            for index in (resource.register.index..).take(resource.count.min(MAX_SLOTS) as usize) {
                let register = Register { index, ..resource.register };
                bindings.insert(register, self.fill(resource, register, words(stated, register)));
            }
        }
        // Integers cannot be filtered.
        let is_integer = |it: &&Resource| {
            matches!(it.kind, ResourceKind::Texture { scalar: Scalar::Int | Scalar::Uint, .. })
        };
        for register in interface.resources.iter().filter(is_integer).flat_map(|it| &it.samplers) {
            if let Some(Binding::Sampler(sampler)) = bindings.get_mut(register) {
                (sampler.min, sampler.mag, sampler.mip) =
                    (Filter::Point, Filter::Point, Filter::Point);
            }
        }
        bindings
    }

    fn fill(&mut self, resource: &Resource, register: Register, mut words: Vec<u32>) -> Binding {
        let is_writable = register.class == RegisterClass::Unordered;
        let mut add = |name: String, contents| {
            let id = self.scene.add(&name, contents);
            self.shown.extend(is_writable.then_some((name, id)));
            id
        };
        let (stride, format, has_counter) = match resource.kind {
            ResourceKind::Sampler { comparison } => {
                let comparison = comparison.then_some(Comparison::LessEqual);
                return Binding::Sampler(Sampler { comparison, ..Sampler::default() });
            }
            ResourceKind::Texture { shape, scalar, compared } => {
                let format = resource
                    .format
                    .unwrap_or(Format::of_words(scalar, if compared { 1 } else { 4 }));
                let reach =
                    self.focus.pixel.unwrap_or_default().map(|at| (at + 1).max(WRITABLE_SIDE));
                let (desc, contents) =
                    texture(shape, format, &texels(words), is_writable.then_some(reach));
                return Binding::Texture(TextureView::whole(
                    add(register.to_string(), contents),
                    &desc,
                ));
            }
            ResourceKind::Constants { size } => {
                words.resize(words.len().max(size as usize / 4), 0);
                (16, None, false)
            }
            ResourceKind::Structured { stride, counter } => (stride as usize, None, counter),
            ResourceKind::Raw => (4, None, false),
            ResourceKind::Typed(scalar) => {
                let (format, texels) =
                    (resource.format.unwrap_or(Format::of_words(scalar, 4)), texels(words));
                let bytes = format.encode_image(&texels, [texels.len() as u32, 1, 1]);
                words = Bytes::from(&bytes[..]).words().to_vec();
                (format.block_bytes(), Some(format), false)
            }
        };
        let least = if is_writable { WRITABLE_ELEMENTS } else { 1 };
        let len = stride * (4 * words.len()).div_ceil(stride.max(1)).max(least);
        words.resize(len.div_ceil(4), 0);
        let view =
            BufferView::whole(add(register.to_string(), Contents::Buffer(words.into())), len);
        let counter = has_counter
            .then(|| add(format!("{register} counter"), Contents::Buffer(vec![0].into())));
        Binding::Buffer(BufferView { format, counter, ..view })
    }
}

/// The words of a slot, up to the last one that is set.
fn words(stated: &Stated, register: Register) -> Vec<u32> {
    let mut words = Vec::new();
    for (cell, &bits) in stated.0.range(Cell::Word(register, 0)..=Cell::Word(register, u32::MAX)) {
        if let Cell::Word(_, offset) = *cell {
            words.resize(offset as usize / 4, 0);
            words.push(bits);
        }
    }
    words
}

fn texels(mut words: Vec<u32>) -> Vec<Texel> {
    words.resize(words.len().next_multiple_of(4).max(4), 0);
    words.as_chunks().0.to_vec()
}

/// A texture whose first row is `row`, or a cube with one of its texels on each face. One that is
/// written has at least the size `reach`.
fn texture(
    shape: Shape,
    format: Format,
    row: &[Texel],
    reach: Option<[u32; 2]>,
) -> (TextureDesc, Contents) {
    let [width, height] = reach.unwrap_or([1; 2]);
    let width = width.max(row.len() as u32);
    let desc = TextureDesc { shape, ..TextureDesc::flat(format, width, height) };
    let desc = match shape {
        Shape::D2Multisampled | Shape::D2MultisampledArray => {
            let desc = TextureDesc { samples: 4, ..desc };
            return (desc, Contents::Cleared(desc, Clear::Color(row[0])));
        }
        Shape::Cube | Shape::CubeArray => TextureDesc { size: [1; 3], layers: 6, ..desc },
        Shape::D1 | Shape::D1Array => TextureDesc { size: [width, 1, 1], ..desc },
        _ => desc,
    };
    let texture = Texture::encode(desc, |part| {
        let mut texels = row[part.layer as usize % row.len()..].to_vec();
        texels.resize(part.size.iter().product::<u32>() as usize, [0; 4]);
        texels
    });
    (desc, Contents::Texture(texture))
}
