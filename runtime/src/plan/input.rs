//! The input assembler: indices, and a vertex buffer for each input of the shader.

use super::{Layout, Planner, ensure};
use crate::{
    Error, Result,
    format::Role,
    pipeline::{Fetch, Fixed},
    vulkan::Feature,
};
use ash::vk;
use d3d11::{Attribute, Call, Draw, Format, Indices, InputElement, Module, Stream, Topology};

pub struct Input {
    /// For each attribute, a place among the pass's uses and an offset; `None` reads as zero.
    pub streams: Vec<Option<(usize, usize)>>,
    pub indices: Option<(usize, vk::IndexType)>,
}

impl Planner<'_, '_> {
    pub(super) fn input(
        &mut self,
        draw: &Draw,
        shader: &Module,
        fixed: &mut Fixed,
    ) -> Result<Input> {
        let Call { count, first, .. } = draw.call;
        let (indices, vertices) = match &draw.indices {
            Some(indices) => {
                let (used, vertices) = self.indices(indices, draw, fixed)?;
                (Some(used), vertices)
            }
            None => (None, u64::from(first) + u64::from(count)),
        };
        let mut streams = Vec::with_capacity(shader.attributes.len());
        for attribute in &shader.attributes {
            let element = find_element(&draw.layout, attribute)?;
            let (location, format) = (attribute.location, Format::of_words(attribute.scalar, 4));
            let mut fetch = Fetch { location, format, stride: 0, step_rate: None };
            let stream = draw.streams.get(&element.slot).filter(|_| draw.call.vertices() > 0);
            let used = stream.map(|stream| {
                self.check_length(stream, element, &draw.call, vertices)?;
                self.fetch(stream, element, attribute, &mut fetch)
            });
            streams.push(used.transpose().map_err(|error| error.within(&attribute.semantic))?);
            fixed.fetches.push(fetch);
        }
        Ok(Input { streams, indices })
    }

    /// Also returns how many vertices the indices reach, as far as that is known.
    fn indices(
        &mut self,
        indices: &Indices,
        draw: &Draw,
        fixed: &mut Fixed,
    ) -> Result<((usize, vk::IndexType), u64)> {
        let (name, bytes) = self.buffer(indices.resource)?;
        let (kind, cut) = match indices.format {
            Format::R16Uint => (vk::IndexType::UINT16, u16::MAX.into()),
            Format::R32Uint => (vk::IndexType::UINT32, u32::MAX),
            other => {
                return Err(Error::Invalid(format!(
                    "indices are R16_UINT or R32_UINT, not {other}"
                )));
            }
        };
        let (size, call) = (indices.format.block_bytes(), &draw.call);
        let start = indices.offset.saturating_add(call.first as usize * size);
        let range = start..start.saturating_add(call.count as usize * size);
        ensure!(
            range.end <= bytes.len(),
            "the draw reads indices up to byte {} of `{name}`, which has only {}; supply more data \
             or draw fewer",
            range.end,
            bytes.len()
        );
        let known = !self.written[indices.resource.0];
        let (mut vertices, mut cuts) = (1, !known);
        for index in bytes[range.clone()].chunks(size).filter(|_| known) {
            match index.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte)) {
                index if index == cut => cuts = true,
                index => {
                    let vertex = index.wrapping_add_signed(call.base_vertex);
                    vertices = vertices.max(u64::from(vertex) + 1);
                }
            }
        }
        // The all-ones index cuts lists too.
        let feature = match draw.topology {
            Topology::LineStrip | Topology::LineStripAdj => None,
            Topology::TriangleStrip | Topology::TriangleStripAdj => None,
            Topology::PatchList(_) => Some(Feature::PrimitiveTopologyPatchListRestart),
            _ => Some(Feature::PrimitiveTopologyListRestart),
        };
        if let Some(feature) = feature.filter(|_| cuts) {
            self.device.require(feature, "a cut index in a list")?;
        }
        fixed.restart = cuts;
        Ok(((self.use_buffer(indices.resource, Layout::bytes(range), false), kind), vertices))
    }

    /// Direct3D would read zeros past the end, but a short buffer is far more likely a mistake.
    fn check_length(
        &self,
        stream: &Stream,
        element: &InputElement,
        call: &Call,
        vertices: u64,
    ) -> Result<()> {
        let (name, bytes) = self.buffer(stream.resource)?;
        ensure!(stream.stride <= 2048, "a vertex stride is at most 2048, not {}", stream.stride);
        let records = stream.step_rate.map_or(vertices, |rate| {
            let steps = (call.instances - 1).checked_div(rate).unwrap_or(0);
            u64::from(call.first_instance) + u64::from(steps) + 1
        });
        let last = (records - 1) * u64::from(stream.stride) + u64::from(element.offset);
        let end = (last + element.format.block_bytes() as u64).saturating_add(stream.offset as u64);
        ensure!(
            end <= bytes.len() as u64,
            "`{name}` is too short: the draw reads {records} record(s), up to byte {end}, but it \
             has {}; supply more data or draw fewer",
            bytes.len()
        );
        Ok(())
    }

    fn fetch(
        &mut self,
        stream: &Stream,
        element: &InputElement,
        attribute: &Attribute,
        fetch: &mut Fetch,
    ) -> Result<(usize, usize)> {
        let (format, size) = (element.format, element.format.block_bytes());
        let (mut range, mut offset) =
            (stream.offset..self.buffer(stream.resource)?.1.len(), element.offset as usize);
        let mut stride = stream.stride as usize;
        fetch.step_rate = stream.step_rate;
        if stream.step_rate.is_some_and(|rate| rate != 1) {
            self.device.require(Feature::VertexAttributeInstanceRateDivisor, "a step rate")?;
        }
        if stream.step_rate == Some(0) {
            self.device.require(Feature::VertexAttributeInstanceRateZeroDivisor, "step rate 0")?;
        }
        let native = self.stored(format, Role::Vertex)? == format
            && format.scalar() == attribute.scalar
            && (offset | stride).is_multiple_of(size.min(4));
        let layout = if native {
            fetch.format = format;
            Layout::bytes(range)
        } else {
            // Direct3D hands the shader the format's words, whatever type the shader declares.
            range.start += std::mem::take(&mut offset);
            let spacing = if stride == 0 { range.len() } else { stride };
            stride = stride.min(1) * fetch.format.block_bytes();
            Layout::Elements {
                range,
                stride: spacing,
                format,
                stored: Format::of_words(format.scalar(), 4),
            }
        };
        fetch.stride = stride as u32;
        Ok((self.use_buffer(stream.resource, layout, false), offset))
    }
}

fn find_element<'a>(layout: &'a [InputElement], attribute: &Attribute) -> Result<&'a InputElement> {
    let semantic = &attribute.semantic;
    let mut matches = layout.iter().filter(|element| element.semantic == *semantic);
    let element = matches.next().ok_or_else(|| {
        let names: Vec<_> = layout.iter().map(|element| element.semantic.to_string()).collect();
        let names = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        Error::Invalid(format!(
            "the vertex shader reads {semantic}, but the input layout has {names}; add an element \
             for it"
        ))
    })?;
    ensure!(matches.next().is_none(), "the input layout has {semantic} twice");
    Ok(element)
}
