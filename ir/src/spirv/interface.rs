//! The words of inputs and outputs.

use super::{
    Reader, malformed,
    parse::{Id, Notes},
    types::{Kind, Type},
    unsupported,
};
use crate::{Error, Input, Interpolation, Lane, Op, Output, Point, Span, Value};
use d3d11::Stage;
use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl};
use std::collections::BTreeMap;

/// What one word of a variable is to the pipeline.
enum Port {
    /// A built-in, and a word of it.
    BuiltIn(BuiltIn, u8),
    User(Lane, Interpolation),
}

impl<'a> Reader<'a> {
    pub(super) fn inputs(&mut self, id: Id, ty: &Type) -> Result<Vec<Value>, Error> {
        let ports = self.ports(ty, &[self.parsed.notes(id)], &mut None)?;
        ports.into_iter().map(|port| self.input(port)).collect()
    }

    fn input(&mut self, port: Port) -> Result<Value, Error> {
        let is_per_sample =
            matches!(port, Port::BuiltIn(BuiltIn::FragCoord, _)) && self.parsed.is_per_sample();
        let mut input = |input| self.op(Op::Input(input), &[]);
        let (op, operands) = match port {
            Port::User(lane, interpolation) => {
                return Ok(input(Input::Varying(lane, interpolation)));
            }
            Port::BuiltIn(BuiltIn::FragCoord, axis @ (0 | 1)) if is_per_sample => {
                return Ok(input(Input::SamplePosition(axis)));
            }
            Port::BuiltIn(BuiltIn::FragCoord, 3) => (Op::Rcp, vec![input(Input::Position(3))]),
            Port::BuiltIn(BuiltIn::VertexIndex, 0) => {
                (Op::IAdd, vec![input(Input::VertexId), input(Input::BaseVertex)])
            }
            Port::BuiltIn(BuiltIn::InstanceIndex, 0) => {
                (Op::IAdd, vec![input(Input::InstanceId), input(Input::BaseInstance)])
            }
            Port::BuiltIn(built_in, word) => return Ok(input(system_input(built_in, word)?)),
        };
        Ok(self.op(op, &operands))
    }

    /// GLSL's `interpolateAt…`.
    pub(super) fn interpolate(&mut self, function: Glsl, ids: &[Id]) -> Result<Vec<Value>, Error> {
        let (point, input, operands) = match (function, ids) {
            (Glsl::InterpolateAtCentroid, &[input]) => (Point::Centroid, input, Vec::new()),
            (Glsl::InterpolateAtSample, &[input, sample]) => {
                (Point::NumberedSample, input, vec![self.scalar(sample)?])
            }
            (Glsl::InterpolateAtOffset, &[input, offset]) if self.words(offset)?.len() == 2 => {
                (Point::Offset, input, self.words(offset)?.to_vec())
            }
            _ => return Err(malformed("an interpolation has the wrong operands")),
        };
        let words = self.load(&self.pointer(input)?)?;
        let moved = |word: Value| {
            let Op::Input(Input::Varying(lane, interpolation)) = self[word].op else {
                return Err(unsupported("an interpolation of a computed input"));
            };
            let interpolation = match interpolation {
                Interpolation::Flat => return Ok(word),
                Interpolation::Perspective(_) => Interpolation::Perspective(point),
                Interpolation::Screen(_) => Interpolation::Screen(point),
            };
            Ok(self.op(Op::Input(Input::Varying(lane, interpolation)), &operands))
        };
        words.into_iter().map(moved).collect()
    }

    /// Notes which output each of a variable's words is.
    pub(super) fn declare_outputs(&mut self, id: Id, ty: &Type, first: u32) -> Result<(), Error> {
        let notes = self.parsed.notes(id);
        // The second source of dual-source blending is Direct3D's second target.
        let source = notes.number(Decoration::Index).unwrap_or(0);
        for (port, variable) in self.ports(ty, &[notes], &mut None)?.into_iter().zip(first..) {
            let output = match port {
                Port::User(lane, _) if self.module.stage == Stage::Pixel => {
                    let location = lane.location.saturating_add(source);
                    Some(Output::Target(Lane { location, ..lane }))
                }
                Port::User(lane, _) => Some(Output::Varying(lane)),
                Port::BuiltIn(BuiltIn::PointSize, 0) => None,
                Port::BuiltIn(built_in, word) => Some(system_output(built_in, word)?),
            };
            self.outputs.push((output, variable));
            self.output_spans.insert(variable, Span::Unknown);
        }
        Ok(())
    }

    /// What the outputs hold here.
    pub(super) fn final_outputs(&self) -> Result<BTreeMap<Output, (Value, Span)>, Error> {
        let mut outputs = BTreeMap::new();
        for &(output, variable) in self.outputs.iter().filter(|_| self.is_reached()) {
            let (value, span) = (self.get(variable), self.output_spans[&variable]);
            match (output, self[value].op) {
                (_, Op::Undefined) => {}
                (Some(output), _) if outputs.insert(output, (value, span)).is_none() => {}
                (Some(_), _) => return Err(malformed("two outputs have one place")),
                (None, op) if op == Op::Literal(1f32.to_bits()) => {}
                (None, _) => return Err(unsupported("a point size other than 1")),
            }
        }
        Ok(outputs)
    }

    /// `notes` are those of the variable and of each member on the way. `location` is the next free one.
    fn ports(
        &mut self,
        ty: &Type,
        notes: &[Notes<'a>],
        location: &mut Option<u32>,
    ) -> Result<Vec<Port>, Error> {
        let (words, own) = (ty.size()?, notes[notes.len() - 1]);
        self.spend(words)?;
        if let Some(built_in) = own.built_in()? {
            let port = |word| Port::BuiltIn(built_in, u8::try_from(word).unwrap_or(u8::MAX));
            return Ok((0..words).map(port).collect());
        }
        if notes.len() == 1 && location.is_none() {
            *location = own.number(Decoration::Location);
        }
        let mut ports = Vec::new();
        match &ty.kind {
            _ if words == 0 => {}
            Kind::Struct(members) => {
                for (at, (member, _)) in (0..).zip(members) {
                    let own = self.parsed.member_notes(ty.id, at);
                    *location = own.number(Decoration::Location).or(*location);
                    ports.extend(self.ports(member, &[notes, &[own]].concat(), location)?);
                }
            }
            &Kind::Matrix(ref element, count) | &Kind::Array(ref element, Some(count)) => {
                for _ in 0..count {
                    ports.extend(self.ports(element, notes, location)?);
                }
            }
            _ => {
                let first = own.number(Decoration::Component).unwrap_or(0);
                let at = location.filter(|_| first as usize + words <= 4);
                let at = at.ok_or_else(|| malformed("an input or output has no place"))?;
                *location = at.checked_add(1);
                let interpolation = self.interpolation(notes);
                let lane = |word| Lane { location: at, component: first as u8 + word as u8 };
                ports.extend((0..words).map(|word| Port::User(lane(word), interpolation)));
            }
        }
        Ok(ports)
    }

    fn interpolation(&self, notes: &[Notes]) -> Interpolation {
        let has = |decoration| notes.iter().any(|it| it.has(decoration));
        let point = match (has(Decoration::Sample), has(Decoration::Centroid)) {
            (true, _) => Point::Sample,
            (_, true) => Point::Centroid,
            _ => Point::Centre,
        };
        if self.module.stage != Stage::Pixel || has(Decoration::Flat) {
            Interpolation::Flat
        } else if has(Decoration::NoPerspective) {
            Interpolation::Screen(point)
        } else {
            Interpolation::Perspective(point)
        }
    }
}

fn system_input(built_in: BuiltIn, word: u8) -> Result<Input, Error> {
    Ok(match (built_in, word) {
        (BuiltIn::FragCoord, 0..3) => Input::Position(word),
        (BuiltIn::FrontFacing, 0) => Input::IsFrontFace,
        (BuiltIn::PrimitiveId, 0) => Input::PrimitiveId,
        (BuiltIn::SampleId, 0) => Input::SampleIndex,
        (BuiltIn::SampleMask, 0) => Input::Coverage,
        (BuiltIn::ClipDistance, 0..8) => Input::ClipDistance(word),
        (BuiltIn::CullDistance, 0..8) => Input::CullDistance(word),
        (BuiltIn::Layer, 0) => Input::Layer,
        (BuiltIn::ViewportIndex, 0) => Input::Viewport,
        (BuiltIn::BaseVertex, 0) => Input::BaseVertex,
        (BuiltIn::BaseInstance, 0) => Input::BaseInstance,
        (BuiltIn::GlobalInvocationId, 0..3) => Input::ThreadId(word),
        (BuiltIn::WorkgroupId, 0..3) => Input::GroupId(word),
        (BuiltIn::LocalInvocationId, 0..3) => Input::LocalId(word),
        (BuiltIn::LocalInvocationIndex, 0) => Input::LocalIndex,
        (BuiltIn::NumWorkgroups, 0..3) => Input::GroupCount(word),
        _ => return Err(unsupported(format_args!("the input {built_in:?}"))),
    })
}

fn system_output(built_in: BuiltIn, word: u8) -> Result<Output, Error> {
    Ok(match (built_in, word) {
        (BuiltIn::Position, 0..4) => Output::Position(word),
        (BuiltIn::ClipDistance, 0..8) => Output::ClipDistance(word),
        (BuiltIn::CullDistance, 0..8) => Output::CullDistance(word),
        (BuiltIn::Layer, 0) => Output::Layer,
        (BuiltIn::ViewportIndex, 0) => Output::Viewport,
        (BuiltIn::FragDepth, 0) => Output::Depth,
        (BuiltIn::SampleMask, 0) => Output::Coverage,
        (BuiltIn::FragStencilRefEXT, 0) => Output::StencilRef,
        _ => return Err(unsupported(format_args!("the output {built_in:?}"))),
    })
}
