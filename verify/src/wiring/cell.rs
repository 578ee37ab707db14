//! A number of a buffer, as an invocation finds it.

use super::{
    Result, Run,
    decode::{self, are_alike, overlap, word_at},
};
use casefile::{Component, Recipe, Term};
use d3d11::{BufferView, Draw, Stream};
use ir::{Builder, Lane, Value};
use shaders::Shader;

/// Which record of a buffer an invocation reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Record(usize),
    /// Its vertex's or its instance's, with bytes from the first record and between records.
    Stream {
        offset: usize,
        stride: usize,
        step_rate: Option<u32>,
    },
    /// That of a run-time index, which is in range.
    Element(Value),
}

/// A number of a buffer.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub buffer: &'a Recipe,
    pub place: Place,
    pub component: Component,
}

impl Place {
    pub fn of_stream(stream: &Stream) -> Self {
        Self::Stream {
            offset: stream.offset,
            stride: stream.stride as usize,
            step_rate: stream.step_rate,
        }
    }
}

impl<'a> Cell<'a> {
    /// The word at a byte offset of a buffer.
    pub fn word(buffer: &'a Recipe, offset: usize) -> Self {
        let stride = buffer.records.layout.stride;
        Self { buffer, place: Place::Record(offset / stride), component: word_at(offset % stride) }
    }

    /// A word of an element of a view, unless it is out of view. Constants have no `stride`.
    pub fn in_view(
        buffer: &'a Recipe,
        view: &BufferView,
        stride: Option<u32>,
        address: [u32; 2],
    ) -> Option<Self> {
        let [element, word] = address.map(|it| it as usize);
        let (start, word) = (element * stride.unwrap_or(4) as usize * 4, word * 4);
        let end = start + stride.map_or(word + 4, |stride| stride as usize * 4);
        let is_seen = start + word < end && end <= view.bytes.len();
        is_seen.then(|| Self::word(buffer, view.bytes.start + start + word))
    }

    /// The same for an address that is literal, or whose element is a whole record.
    pub fn loaded(
        builder: &Builder,
        buffer: &'a Recipe,
        view: &BufferView,
        stride: Option<u32>,
        [element, word]: [Value; 2],
    ) -> Option<Self> {
        let (records, word) = (&buffer.records, builder.literal(word)?);
        if let Some(element) = builder.literal(element) {
            return Self::in_view(buffer, view, stride, [element, word]);
        }
        let is_by_record = stride.is_some_and(|it| it as usize * 4 == records.layout.stride)
            && view.bytes == (0..records.bytes.len());
        let (place, component) = (Place::Element(element), word_at(word as usize * 4));
        (is_by_record && Some(word) < stride).then_some(Self { buffer, place, component })
    }

    /// An attribute as one vertex of one instance fetches it.
    pub fn of_vertex(self, draw: &Draw, vertex: u32, instance: u32) -> Self {
        let Place::Stream { offset, stride, step_rate } = self.place else { return self };
        let record = interpreter::fetched_record(draw, step_rate, vertex, instance);
        let bit = 8 * (offset + record as usize * stride) + self.component.first_bit;
        let size = 8 * self.buffer.records.layout.stride;
        let component = Component { first_bit: bit % size, ..self.component };
        Self { place: Place::Record(bit / size), component, ..self }
    }

    /// What a lane of a vertex shader's input is fetched from; `None` for a channel that its format lacks.
    pub fn attribute(
        run: &'a Run,
        side: usize,
        shader: &Shader,
        draw: &Draw,
        lane: Lane,
    ) -> Result<Option<Self>> {
        let unknown =
            || ir::Error::Unsupported(format!("the attribute at location {}", lane.location));
        let input = shader.interface().inputs.iter().find(|it| it.lanes().any(|own| own == lane));
        let input = input.ok_or_else(unknown)?;
        let element =
            draw.layout.iter().find(|it| it.semantic == input.semantic).ok_or_else(unknown)?;
        let [is_float, reads_float] =
            [element.format.scalar(), input.scalar].map(|it| it == d3d11::Scalar::Float);
        let stream = draw
            .streams
            .get(&element.slot)
            .filter(|_| is_float == reads_float)
            .ok_or_else(unknown)?;
        if !element.format.stored_channels()[usize::from(lane.component)] {
            return Ok(None);
        }
        let component =
            decode::channel_at(element.format, lane.component.into(), element.offset as usize);
        let buffer = run.sides[side].recipes.get(&stream.resource).ok_or_else(unknown)?;
        Ok(Some(Self {
            buffer,
            place: Place::of_stream(stream),
            component: component.ok_or_else(unknown)?,
        }))
    }

    /// Such as `particles.POSITION1.x as 16-bit unorm`.
    pub fn describe(self) -> String {
        let Some((field, at)) = self.field() else {
            return format!(
                "byte {} of a record of {}",
                self.component.first_bit / 8,
                self.buffer.name
            );
        };
        let is_plain = are_alike(field.components[at], self.component);
        let format = if is_plain { String::new() } else { format!(" as {}", self.component) };
        format!("{}.{}{format}", self.buffer.name, field.component_name(at))
    }

    /// The same bits, with the encoding of the field that they are a number of.
    pub fn as_field(self) -> Self {
        self.field().map_or(self, |(field, at)| Self { component: field.components[at], ..self })
    }

    /// The bytes of its record, if every invocation reads the same one.
    pub fn record(self) -> Option<&'a [u8]> {
        let Place::Record(nth) = self.place else { return None };
        self.buffer.records.iter().nth(nth).filter(|_| self.is_regular())
    }

    /// The last field that starts a number here, and which number of it.
    pub fn field(self) -> Option<(&'a casefile::Field, usize)> {
        let mut fields = self.buffer.records.layout.fields.iter().rev();
        let is_here = |it: &Component| {
            (it.first_bit, it.bits) == (self.component.first_bit, self.component.bits)
        };
        fields.find_map(|field| Some((field, field.components.iter().position(is_here)?)))
    }

    /// The term that gives just these bits; `Some(None)` if no term touches them.
    pub fn term(self) -> Option<Option<&'a (Component, Term)>> {
        let last = self.buffer.terms.iter().rfind(|it| overlap(it.0, self.component));
        let is_exact = |own: Component| {
            own.first_bit == self.component.first_bit && are_alike(own, self.component)
        };
        last.is_none_or(|it| is_exact(it.0)).then_some(last)
    }

    /// Whether no later term of its buffer overwrites this one.
    pub fn is_made_by(self, term: &Term) -> bool {
        self.term().flatten().is_some_and(|it| std::ptr::eq(&it.1, term))
    }

    /// Whether it lies within one record, and is read record by record.
    pub fn is_regular(self) -> bool {
        let (records, Component { first_bit, bits, .. }) = (&self.buffer.records, self.component);
        let size = records.layout.stride;
        first_bit + bits as usize <= size * 8
            && match self.place {
                Place::Record(nth) => nth < records.count(),
                Place::Stream { offset, stride, .. } => {
                    stride == size && offset.is_multiple_of(size)
                }
                Place::Element(_) => true,
            }
    }

    /// A number of the record that this one's is made from.
    pub fn in_parent(self, component: Component) -> Option<Self> {
        let buffer = self.buffer.parent.as_deref()?;
        let size = buffer.records.layout.stride;
        let place = match self.place {
            Place::Stream { offset, stride, step_rate } => {
                Place::Stream { offset: offset / stride * size, stride: size, step_rate }
            }
            place => place,
        };
        Some(Self { buffer, place, component })
    }
}
