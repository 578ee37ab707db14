//! Resources and geometry from a frame dump.

use super::{
    Drafter,
    dump::{Captured, Dump, Geometry},
    members::shaped,
};
use crate::{
    Result,
    document::word_for,
    write::{Keys, inline, key, list, path_from, quote},
};
use d3d11::{Encoding, Format, RegisterClass, Shape, Stage};
use shaders::{Resource, ResourceKind as Kind, Shader};

impl Drafter<'_> {
    /// Adds what the dump has in a slot, and returns a view of it.
    pub(super) fn captured(&mut self, stage: Stage, slot: &Resource) -> Result<Option<String>> {
        let Some(dump) = self.dump else { return Ok(None) };
        let name = match slot.register.class {
            RegisterClass::Unordered => slot.register.to_string(),
            _ => format!("{}-{}", stage.prefix(), slot.register),
        };
        let view = match slot.kind {
            Kind::Sampler { .. } => {
                self.assume("samplers are linear and wrap, since a dump does not hold them");
                return Ok(None);
            }
            Kind::Texture { shape, .. } => self.captured_texture(dump, &name, shape)?,
            _ => dump.buffer(&name)?.and_then(|buffer| self.captured_buffer(&name, slot, buffer)),
        };
        if view.is_none() {
            self.assume(format!("the dump has no usable {name}, a {}", slot.kind));
        } else if slot.register.class == RegisterClass::Unordered {
            self.assume(format!(
                "{name} starts as it was dumped, which was after the pass had written it"
            ));
        }
        Ok(view)
    }

    /// The key `file` of a buffer's table.
    fn source(&mut self, name: &str, buffer: Captured) -> String {
        match buffer {
            Captured::Raw { path, .. } => path_from(self.folder, &path),
            Captured::Text(bytes) => {
                self.assume("buffers dumped only as text lose the bits of NaNs; dump with `buf` too to keep them");
                self.add_file(format!("{name}.bin"), bytes)
            }
        }
    }

    fn captured_buffer(&mut self, name: &str, slot: &Resource, buffer: Captured) -> Option<String> {
        let length = buffer.len();
        let plain = |format: &dyn std::fmt::Display| vec![("format".to_owned(), quote(format))];
        let fields = |bytes, in_registers| {
            let members = shaped(&slot.members, bytes, in_registers)?;
            let fields = members
                .iter()
                .map(|member| (format!("fields.{}", key(&member.name)), inline(member.keys().0)));
            let packing = in_registers.then(|| ("packing".to_owned(), quote("cbuffer")));
            Some(packing.into_iter().chain(fields).collect::<Vec<_>>())
        };
        let (stride, layout) = match slot.kind {
            Kind::Constants { .. } => {
                fields(length, true).map_or((16, plain(&"float4")), |fields| (length, fields))
            }
            Kind::Structured { stride, .. } => {
                let words = [("format", quote("float")), ("count", (stride / 4).to_string())];
                (
                    stride as usize,
                    fields(stride as usize, false)
                        .unwrap_or(vec![("fields.value".into(), inline(words))]),
                )
            }
            Kind::Typed(scalar) => {
                let format = slot.format.unwrap_or(Format::of_words(scalar, 4));
                self.assume(format!("{name} is seen as {format}"));
                (format.block_bytes(), plain(&format))
            }
            _ => (4, plain(&"uint")),
        };
        let count = length.checked_div(stride).filter(|&count| count > 0)?;
        let (file, name) = (self.source(name, buffer), self.start("buffers", name));
        self.resources.set("file", file).set("count", count).set("stride", stride).set_all(layout);
        self.resources.set_some(
            "counter",
            matches!(slot.kind, Kind::Structured { counter: true, .. }).then_some(0),
        );
        let is_short =
            matches!(slot.kind, Kind::Constants { size } if count * stride < size as usize);
        Some(
            Keys::default()
                .with("resource", quote(name))
                .with_some("size", is_short.then_some(count * stride))
                .short(),
        )
    }

    fn captured_texture(
        &mut self,
        dump: &Dump,
        name: &str,
        shape: Shape,
    ) -> Result<Option<String>> {
        let Some((path, desc)) = dump.texture(name)? else { return Ok(None) };
        let fits = match shape {
            Shape::D2 | Shape::D2Array => desc.size[2] == 1,
            Shape::Cube | Shape::CubeArray => desc.layers.is_multiple_of(6),
            _ => desc.shape == shape,
        };
        if !fits {
            return Ok(None);
        }
        let typed = [Encoding::Float, Encoding::Unorm, Encoding::Uint]
            .into_iter()
            .find_map(|it| desc.format.with_encoding(it));
        let format: Option<Format> = typed.filter(|_| desc.format.is_typeless());
        if let Some(format) = format {
            self.assume(format!("{name} is {} and is seen as {format}", desc.format));
        }
        if desc.mips == 1 {
            self.assume("textures have only the mips that were dumped");
        }
        let name = self.start("textures", name);
        self.resources.set("file", path_from(self.folder, &path));
        Ok(Some(
            Keys::default()
                .with("resource", quote(name))
                .with_some("format", format.map(quote))
                .short(),
        ))
    }

    /// The buffers and the call of the dumped draw, if the dump has what the vertex shader needs.
    pub(super) fn captured_geometry(&mut self, shader: &Shader) -> Result<Option<Keys>> {
        let Some(dump) = self.dump else { return Ok(None) };
        let Geometry { streams, indices, topology, call } = dump.geometry()?;
        let has = |semantic: &d3d11::Semantic| {
            streams.iter().flat_map(|stream| &stream.elements).any(|it| it.semantic == *semantic)
        };
        let mut needed =
            shader.interface().inputs.iter().filter(|input| input.is_user() && input.used != 0);
        if let Some(input) = needed.find(|input| !has(&input.semantic)) {
            self.assume(format!(
                "no dumped vertex buffer describes {}; dump with `dump_vb txt buf`",
                input.semantic
            ));
            return Ok(None);
        } else if streams.is_empty() && indices.is_none() && call.count == 0 {
            return Ok(None);
        }

        let mut bound = Vec::new();
        for stream in streams {
            let name = format!("vb{}", stream.slot);
            let stride = stream.record_bytes();
            let count = stream.buffer.len().saturating_sub(stream.offset) / stride;
            let (file, name) = (self.source(&name, stream.buffer), self.start("buffers", &name));
            let place = Keys::default()
                .with("file", file)
                .nonzero("offset", stream.offset)
                .with("count", count);
            self.resources.set_all(place.with("stride", stride).0);
            for element in &stream.elements {
                let keys =
                    [("format", quote(element.format)), ("offset", element.offset.to_string())];
                self.resources.set(format!("fields.{}", element.semantic), inline(keys));
            }
            let keys = Keys::default().with("buffer", quote(name)).unless(
                "slot",
                stream.slot as usize,
                bound.len(),
                |slot| slot,
            );
            bound.push(
                keys.with_some("step_rate", stream.step_rate)
                    .unless("stride", stream.stride, stride, |it| it)
                    .short(),
            );
        }
        let is_indexed = indices.is_some();
        let index_buffer = indices.map(|indices| {
            let count =
                indices.buffer.len().saturating_sub(indices.offset) / indices.format.block_bytes();
            let (file, name) = (self.source("ib", indices.buffer), self.start("buffers", "ib"));
            let place = Keys::default()
                .with("file", file)
                .nonzero("offset", indices.offset)
                .with("count", count);
            self.resources.set_all(place.with("format", quote(indices.format)).0);
            quote(name)
        });
        if topology.is_none() {
            self.assume("the topology is a triangle list");
        }
        if call.count == 0 {
            self.assume("the draw covers the whole of its buffers");
        }
        Ok(Some(
            Keys::default()
                .with("vertex_buffers", list(bound))
                .with_some("index_buffer", index_buffer)
                .with_some("topology", topology.and_then(word_for).map(quote))
                .nonzero("draw.count", call.count)
                .nonzero("draw.first", call.first)
                .nonzero("draw.base_vertex", if is_indexed { call.base_vertex } else { 0 })
                .with("draw.instances", call.instances.max(1))
                .nonzero("draw.first_instance", call.first_instance),
        ))
    }
}
