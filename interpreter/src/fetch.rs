//! The input assembler.

use crate::{Error, Inputs};
use d3d11::{Contents, Draw, Format, InputElement, Resource, ResourceId, Texel};
use translator::{Dxbc, SignatureValue};

/// The inputs of a draw's `nth` vertex or index, counted from 0 within `instance`. `None` if the
/// index is the one that cuts a strip.
pub fn fetch_vertex(
    shader: &Dxbc,
    draw: &Draw,
    resources: &[Resource],
    nth: u32,
    instance: u32,
) -> Result<Option<Inputs>, Error> {
    let Some([id, vertex]) = fetch_index(draw, resources, nth) else { return Ok(None) };
    let mut inputs = Inputs::default();
    for input in &shader.signatures.inputs {
        let value = match input.system_value {
            SignatureValue::VertexId => [id; 4],
            SignatureValue::InstanceId => [instance; 4],
            _ => {
                let semantic = input.semantic();
                match draw.layout.iter().find(|element| element.semantic == semantic) {
                    Some(element) => attribute(draw, resources, element, vertex, instance),
                    None if input.used.count() == 0 => continue,
                    None => return Err(Error::MissingElement(semantic)),
                }
            }
        };
        if let Some(register) = inputs.registers.get_mut(input.register as usize) {
            input.mask.lanes().zip(value).for_each(|(c, word)| register[c] = word);
        }
    }
    Ok(Some(inputs))
}

/// The `SV_VertexID` of a draw's `nth` vertex or index, which includes neither the first vertex nor
/// the base vertex, and the number of the vertex that is fetched. `None` for the cut of a strip.
pub fn fetch_index(draw: &Draw, resources: &[Resource], nth: u32) -> Option<[u32; 2]> {
    let position = draw.call.first.wrapping_add(nth);
    let Some(indices) = draw.indices else { return Some([nth, position]) };
    let size = indices.format.block_bytes();
    let at = indices.offset + position as usize * size;
    let index = element_at(resources, indices.resource, at, indices.format)[0];
    let is_cut = index == u32::MAX >> (32 - 8 * size.min(4));
    (!is_cut).then(|| [index, index.wrapping_add_signed(draw.call.base_vertex)])
}

/// The record of a stream that a vertex of an instance reads.
pub fn fetched_record(draw: &Draw, step_rate: Option<u32>, vertex: u32, instance: u32) -> u32 {
    step_rate.map_or(vertex, |rate| {
        draw.call.first_instance.wrapping_add(instance.checked_div(rate).unwrap_or(0))
    })
}

/// What an element of the layout holds for a record of the vertex buffers and an instance.
pub fn attribute(
    draw: &Draw,
    resources: &[Resource],
    element: &InputElement,
    vertex: u32,
    instance: u32,
) -> Texel {
    let Some(stream) = draw.streams.get(&element.slot) else { return [0; 4] };
    let record = fetched_record(draw, stream.step_rate, vertex, instance);
    let at = stream.offset + record as usize * stream.stride as usize + element.offset as usize;
    element_at(resources, stream.resource, at, element.format)
}

fn element_at(resources: &[Resource], id: ResourceId, at: usize, format: Format) -> Texel {
    let bytes = match resources.get(id.0).map(|resource| &resource.contents) {
        Some(Contents::Buffer(bytes)) => bytes.get(at..at + format.block_bytes()),
        _ => None,
    };
    bytes.map_or_else(|| crate::texture::outside(format), |bytes| format.decode(bytes))
}
