//! The input assembler: vertex and index buffers, the input layout, and the draw call.

use super::{Builder, Scope};
use crate::{Field, Records, Result, document::Text, limits, syntax};
use d3d11::{Call, Draw, Format, Indices, InputElement, Semantic, Stream, Topology};
use shaders::Shader;

/// `D3D11_IA_VERTEX_INPUT_RESOURCE_SLOT_COUNT`.
pub const SLOTS: u32 = 32;
/// `D3D11_REQ_MULTI_ELEMENT_STRUCTURE_SIZE_IN_BYTES`.
pub const MAX_STRIDE: u32 = 2048;

/// A vertex buffer of a pass.
struct VertexBuffer<'a> {
    slot: u32,
    name: &'a Text,
    stream: Stream,
    records: Records,
}

impl VertexBuffer<'_> {
    /// How many records hold all that is fetched from them; `None` for no limit.
    fn available(&self, layout: &[InputElement]) -> Option<u64> {
        let Stream { offset, stride, .. } = self.stream;
        let own = layout.iter().filter(|element| element.slot == self.slot);
        let end = own.map(|element| element.offset as usize + element.format.block_bytes()).max();
        let spare = self.records.bytes.len().checked_sub(offset + end.unwrap_or(stride as usize));
        spare.map_or(Some(0), |spare| Some(spare.checked_div(stride as usize)? as u64 + 1))
    }
}

impl Builder<'_> {
    /// Fills in the part of a draw that comes before the vertex shader.
    pub(super) fn assemble(
        &mut self,
        pass: &syntax::Pass,
        shader: &Shader,
        draw: &mut Draw,
    ) -> Result<()> {
        let sources = self.sources(pass)?;
        let mut stated = Vec::new();
        for (key, element) in pass.layout.iter() {
            let semantic = key.parse().map_err(|error| key.error(error))?;
            stated.push(stated_element(&self.scope, semantic, element, &sources)?);
        }
        for input in
            shader.interface().inputs.iter().filter(|input| input.is_user() && input.used != 0)
        {
            let semantic = &input.semantic;
            let element = match (stated.iter().rfind(|it| it.semantic == *semantic), namesake(semantic, &sources, pass)?) {
                (Some(element), _) => element.clone(),
                (None, Some((slot, &Field { offset, format: Some(format), .. }))) => {
                    InputElement { semantic: semantic.clone(), format, slot, offset: offset as u32 }
                }
                (None, found) => return Err(pass.node.get("vertex_buffers").unwrap_or(&pass.node).error(match found {
                    Some(_) => format!("the field {semantic} has no DXGI format; make it one vector, such as float3 or half4"),
                    None => unfed(shader, input, &sources),
                })),
            };
            if !draw.layout.contains(&element) {
                draw.layout.push(element);
            }
        }
        draw.streams = sources.iter().map(|source| (source.slot, source.stream)).collect();
        draw.topology = pass.topology.unwrap_or_default();
        let indices = pass.index_buffer.as_ref().map(|table| self.indices(table)).transpose()?;
        draw.indices = indices.as_ref().map(|(indices, _)| *indices);
        draw.call =
            call(&self.scope, pass, draw, &sources, indices.as_ref().map(|(_, list)| &list[..]))?;
        Ok(())
    }

    fn sources<'p>(&mut self, pass: &'p syntax::Pass) -> Result<Vec<VertexBuffer<'p>>> {
        let mut sources: Vec<VertexBuffer> = Vec::new();
        for table in &pass.vertex_buffers {
            let (resource, loaded) = self.resource(&table.buffer)?;
            let (scope, records) = (&self.scope, loaded.records(&table.buffer)?.clone());
            let slot =
                scope.whole_or(&table.slot, sources.last().map_or(0, |last| last.slot + 1))?;
            let stride = scope.whole_or(&table.stride, records.layout.stride as u32)?;
            if slot >= SLOTS
                || sources.iter().any(|source| source.slot == slot)
                || stride > MAX_STRIDE
            {
                let cause = format!(
                    "a vertex buffer has its own slot below {SLOTS}, and a stride of at most {MAX_STRIDE}"
                );
                return Err(table.node.error(cause));
            }
            let is_instanced = table.per_instance.unwrap_or(table.step_rate.is_some());
            let step_rate = Some(scope.whole_or(&table.step_rate, 1)?).filter(|_| is_instanced);
            let (offset, size) = (scope.size_or(&table.offset, 0)?, records.bytes.len());
            if offset > size {
                let cause =
                    format!("`offset` is {offset}, but `{}` has {size} bytes", table.buffer);
                return Err(table.node.error(cause));
            }
            let stream = Stream { resource, offset, stride, step_rate };
            sources.push(VertexBuffer { slot, name: &table.buffer, stream, records });
        }
        Ok(sources)
    }

    /// An index buffer, and its indices; `None` for one that cuts a strip.
    fn indices(&mut self, table: &syntax::Indices) -> Result<(Indices, Vec<Option<u32>>)> {
        let name = table
            .buffer
            .as_ref()
            .ok_or_else(|| table.node.error("this index buffer needs a `buffer`"))?;
        let (resource, loaded) = self.resource(name)?;
        let records = loaded.records(name)?;
        let format = table.format.or(records.layout.fields.first().and_then(|field| field.format));
        let offset = self.scope.size_or(&table.offset, 0)?;
        let Some(format @ (Format::R16Uint | Format::R32Uint)) = format else {
            return Err(name.error(format!(
                "give `{name}` the `format` R16_UINT or R32_UINT to use it for indices"
            )));
        };
        let size = format.block_bytes();
        let bytes = records.bytes.get(offset..).filter(|_| offset.is_multiple_of(size));
        let bytes = bytes.ok_or_else(|| {
            table.node.error(format!("no index of `{name}` starts at byte {offset}"))
        })?;
        let index = |bytes: &[u8]| {
            bytes.iter().any(|&byte| byte != u8::MAX).then(|| format.decode(bytes)[0])
        };
        Ok((Indices { resource, offset, format }, bytes.chunks_exact(size).map(index).collect()))
    }
}

/// The field that has the name of a semantic, and its slot.
fn namesake<'a>(
    semantic: &Semantic,
    sources: &'a [VertexBuffer],
    pass: &syntax::Pass,
) -> Result<Option<(u32, &'a Field)>> {
    let mut found =
        fields(sources).filter(|(_, field)| field.name.parse().as_ref() == Ok(semantic));
    let is_stated = pass.layout.names().any(|key| key.parse().as_ref() == Ok(semantic));
    match (found.next(), found.next()) {
        (_, Some(_)) if !is_stated => Err(pass.node.error(format!(
            "two fields are called {semantic}; choose with layout.{semantic}.slot"
        ))),
        (first, _) => Ok(first),
    }
}

fn fields<'a>(sources: &'a [VertexBuffer]) -> impl Iterator<Item = (u32, &'a Field)> {
    sources
        .iter()
        .flat_map(|source| source.records.layout.fields.iter().map(|field| (source.slot, field)))
}

fn unfed(shader: &Shader, input: &shaders::Varying, sources: &[VertexBuffer]) -> String {
    let names: Vec<_> = fields(sources).map(|(_, field)| field.name.as_str()).collect();
    let (semantic, has) =
        (&input.semantic, if names.is_empty() { "none".into() } else { names.join(", ") });
    let advice = match &input.name {
        Some(name) => format!("say which feeds `{name}` with vs.inputs.{name} = \"FIELD\""),
        None => format!(
            "add a field of that name, or feed it from another with layout.{semantic} = \"FIELD\""
        ),
    };
    format!(
        "{} reads {semantic}, which is not among the fields of the vertex buffers ({has}); {advice}",
        shader.name()
    )
}

fn stated_element(
    scope: &Scope,
    semantic: Semantic,
    table: &syntax::Element,
    sources: &[VertexBuffer],
) -> Result<InputElement> {
    let slot = scope.whole(&table.slot)?;
    let is_named = |field: &Field| match &table.field {
        Some(name) => field.name == **name,
        None => field.name.parse().as_ref() == Ok(&semantic),
    };
    let found = fields(sources)
        .find(|&(own, field)| slot.is_none_or(|slot| slot == own) && is_named(field));
    if let (Some(name), None) = (&table.field, found) {
        return Err(name.unknown("field", fields(sources).map(|(_, field)| &field.name)));
    }
    let format = table.format.or(found.and_then(|(_, field)| field.format));
    let offset = scope.whole(&table.offset)?.or(found.map(|(_, field)| field.offset as u32));
    let slot = slot.or(found.map(|(slot, _)| slot)).unwrap_or(0);
    match (format, offset) {
        _ if sources.iter().all(|source| source.slot != slot) => {
            Err(table.node.error(format!("there is no vertex buffer in slot {slot}")))
        }
        (Some(format), Some(offset @ ..MAX_STRIDE)) => {
            Ok(InputElement { semantic, format, slot, offset })
        }
        _ => Err(table.node.error(format!(
            "{semantic} needs a `field`, or a `format` and an `offset` below {MAX_STRIDE}"
        ))),
    }
}

fn call(
    scope: &Scope,
    pass: &syntax::Pass,
    draw: &Draw,
    sources: &[VertexBuffer],
    indices: Option<&[Option<u32>]>,
) -> Result<Call> {
    let at = pass.draw.as_ref().map_or(&pass.node, |table| &table.node);
    let stated = |key: fn(&syntax::Call) -> &Option<_>| {
        pass.draw.as_ref().map_or(Ok(None), |table| scope.whole::<u32>(key(table)))
    };
    let (first, first_instance) =
        (stated(|it| &it.first)?.unwrap_or(0), stated(|it| &it.first_instance)?.unwrap_or(0));
    let base_vertex =
        pass.draw.as_ref().map_or(Ok(0), |table| scope.whole_or(&table.base_vertex, 0))?;

    let held = |source: &VertexBuffer, is_instanced| match (source.stream.step_rate, is_instanced) {
        (None, false) => Some(source.available(&draw.layout)?.saturating_sub(first.into())),
        (Some(rate @ 1..), true) => Some(
            source.available(&draw.layout)?.saturating_sub(first_instance.into()) * u64::from(rate),
        ),
        _ => None,
    };
    let least = |is_instanced| sources.iter().filter_map(|source| held(source, is_instanced)).min();
    let all = indices
        .map(|list| (list.len() as u64).saturating_sub(first.into()))
        .or_else(|| least(false));
    let count = stated(|it| &it.count)?.map(u64::from).or(all);
    let count = count
        .ok_or_else(|| at.error("no buffer says how many vertices to draw; state `draw.count`"))?;
    let instances = stated(|it| &it.instances)?.map(u64::from).or_else(|| least(true)).unwrap_or(1);
    if count.max(1).saturating_mul(instances.max(1)) > limits::VERTICES {
        return Err(at.error(format!(
            "a draw may have {} vertices over all its instances",
            limits::VERTICES
        )));
    }
    let call = Call {
        count: count as u32,
        first,
        base_vertex,
        instances: instances as u32,
        first_instance,
    };

    let vertices = match indices {
        Some(list) => {
            vertices_indexed(list, &call, draw.topology).map_err(|cause| at.error(cause))?
        }
        None => u64::from(first) + count,
    };
    let is_fetched = |source: &&VertexBuffer| {
        count * instances > 0 && draw.layout.iter().any(|it| it.slot == source.slot)
    };
    for source in sources.iter().filter(is_fetched) {
        let steps = |rate| (instances - 1).checked_div(u64::from(rate)).unwrap_or(0);
        let needed = source
            .stream
            .step_rate
            .map_or(vertices, |rate| u64::from(first_instance) + steps(rate) + 1);
        if let Some(available) =
            source.available(&draw.layout).filter(|&available| available < needed)
        {
            return Err(source.name.error(format!(
                "`{}` is too short: it has {available} records, and the draw reads {needed}; add records, or \
                 check its `stride`, the indices and `draw`",
                source.name,
            )));
        }
    }
    Ok(call)
}

/// How many vertices the indices of a call reach.
fn vertices_indexed(
    indices: &[Option<u32>],
    call: &Call,
    topology: Topology,
) -> std::result::Result<u64, String> {
    use Topology::*;
    let (first, end) = (call.first as usize, call.first as usize + call.count as usize);
    let drawn = indices.get(first..end).ok_or_else(|| {
        format!("the index buffer is too short: it has {} indices, and the draw reads {end}; check `draw`", indices.len())
    })?;
    if drawn.contains(&None)
        && !matches!(topology, LineStrip | TriangleStrip | LineStripAdj | TriangleStripAdj)
    {
        return Err("an index with all bits set cuts a strip, but the topology is a list".into());
    }
    drawn.iter().flatten().try_fold(0, |reach, &index| {
        match u64::from(index).checked_add_signed(call.base_vertex.into()) {
            Some(vertex) => Ok(reach.max(vertex + 1)),
            None => Err(format!("`base_vertex` takes the index {index} below zero")),
        }
    })
}
