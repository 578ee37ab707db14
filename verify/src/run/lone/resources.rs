//! What the slots of a shader that runs alone hold.

use super::Stated;
use crate::{assignment::Cell, scene::Bindings};
use d3d11::{
    Bytes, Comparison, Filter, Format, Register, RegisterClass, Sampler, Scalar, Shape, Texel,
    TextureDesc,
};
use shaders::{Interface, Resource, ResourceKind};

/// The slots of an array that are filled, since it may have no end.
const MAX_SLOTS: u32 = 64;
/// The least room in a writable buffer, in elements, and the side of a writable texture.
const WRITABLE_ELEMENTS: usize = 4096;
const WRITABLE_SIDE: u32 = 64;

/// Fills every slot. A texture that can be written reaches as far as `pixel`.
pub fn bindings(interface: &Interface, stated: &Stated, pixel: [u32; 2]) -> Bindings {
    let mut own = Bindings::default();
    for resource in &interface.resources {
        for index in (resource.register.index..).take(resource.count.min(MAX_SLOTS) as usize) {
            let register = Register { index, ..resource.register };
            let (slot, mut words) = ((register, &*register.to_string()), words(stated, register));
            let is_writable = register.class == RegisterClass::Unordered;
            let (stride, format, has_counter) = match resource.kind {
                ResourceKind::Sampler { comparison } => {
                    own.add_sampler(register, sampler(interface, register, comparison));
                    continue;
                }
                ResourceKind::Texture { shape, scalar, compared } => {
                    let plain = Format::of_words(scalar, if compared { 1 } else { 4 });
                    let reach = is_writable.then(|| pixel.map(|at| (at + 1).max(WRITABLE_SIDE)));
                    let (desc, texels) =
                        texture(shape, resource.format.unwrap_or(plain), &texels(words), reach);
                    own.add_texture(slot, desc, texels.into_flattened().into());
                    continue;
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
            own.add_buffer(slot, words.into(), format, has_counter.then_some(0));
        }
    }
    own
}

fn sampler(interface: &Interface, register: Register, compares: bool) -> Sampler {
    let plain =
        Sampler { comparison: compares.then_some(Comparison::LessEqual), ..Sampler::default() };
    // Integers cannot be filtered.
    let reads_integers = |it: &Resource| {
        matches!(it.kind, ResourceKind::Texture { scalar: Scalar::Int | Scalar::Uint, .. })
            && it.samplers.contains(&register)
    };
    match interface.resources.iter().any(reads_integers) {
        true => Sampler { min: Filter::Point, mag: Filter::Point, mip: Filter::Point, ..plain },
        false => plain,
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
) -> (TextureDesc, Vec<Texel>) {
    let [width, height] = reach.unwrap_or([1; 2]);
    let width = width.max(row.len() as u32);
    let desc = TextureDesc { shape, ..TextureDesc::flat(format, width, height) };
    let desc = match shape {
        Shape::D2Multisampled | Shape::D2MultisampledArray => {
            return (
                TextureDesc { samples: 4, ..desc },
                vec![row[0]; 4 * (width * height) as usize],
            );
        }
        Shape::Cube | Shape::CubeArray => TextureDesc { size: [1; 3], layers: 6, ..desc },
        Shape::D1 | Shape::D1Array => TextureDesc { size: [width, 1, 1], ..desc },
        _ => desc,
    };
    let mut texels = Vec::new();
    for layer in 0..desc.layers as usize {
        texels.extend(&row[layer % row.len()..]);
        texels.resize((layer + 1) * desc.size.iter().product::<u32>() as usize, [0; 4]);
    }
    (desc, texels)
}
