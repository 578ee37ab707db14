//! Reads of a texture through a sampler.

use super::{Lowerer, textures::call};
use crate::{
    Language::{Glsl, Hlsl, Wgsl},
    Result,
    graph::{Id, Kind},
    resources::has_layers,
    tree::{Expr, Scalar, Type},
    write,
};
use d3d11::Shape;
use ir::{Level, Op, Sampling};

/// The operands of a sample, by what they are for. Each is empty if it says nothing.
struct Parts<'a> {
    place: &'a [Id],
    layer: &'a [Id],
    /// A bias or a level, or else both gradients.
    steering: &'a [Id],
    lowest: &'a [Id],
    reference: &'a [Id],
    offset: &'a [Id],
}

/// HLSL's method for a sample that has no bias.
pub fn method(sampling: Sampling) -> String {
    let compare = if sampling.compares { "Cmp" } else { "" };
    match sampling.level {
        Level::Query => "CalculateLevelOfDetail".to_owned(),
        Level::Gather(channel) => {
            format!("Gather{compare}{}", ["", "Green", "Blue", "Alpha"][usize::from(channel % 4)])
        }
        Level::Implicit => format!("Sample{compare}"),
        Level::Explicit if sampling.compares => "SampleCmpLevelZero".to_owned(),
        Level::Explicit => "SampleLevel".to_owned(),
        Level::Gradients => format!("Sample{compare}Grad"),
    }
}

impl Lowerer<'_> {
    /// A vector for each group of operands that is not empty.
    fn arguments(&mut self, floats: &[&[Id]], offset: &[Id]) -> Result<Vec<Expr>> {
        let mut arguments = floats
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| self.floats(it))
            .collect::<Result<Vec<_>>>()?;
        arguments.iter().take(1).for_each(|it| self.suggest(it, Some("uv")));
        if !offset.is_empty() {
            arguments.push(self.vector(offset, Scalar::Int)?);
        }
        Ok(arguments)
    }

    pub(super) fn sample(&mut self, sampling: Sampling, operands: &[Id]) -> Result<Expr> {
        let (place, rest) = operands.split_at(sampling.axes());
        let (layer, rest) = rest.split_at(has_layers(sampling.shape).into());
        let (rest, offset) = rest.split_at(rest.len() - sampling.offsets());
        let (rest, reference) = rest.split_at(rest.len() - usize::from(sampling.compares));
        let (steering, lowest) = rest.split_at(rest.len() - usize::from(sampling.clamps));
        let unless_zero = |ids| {
            Some(ids)
                .filter(|it: &&[Id]| it.iter().any(|&it| self.graph.literal(it) != Some(0)))
                .unwrap_or_default()
        };
        let is_implied = sampling.level == Level::Implicit || sampling.compares;
        let steering = if is_implied { unless_zero(steering) } else { steering };
        let layer = if sampling.level == Level::Query { &[] } else { layer };
        let parts =
            Parts { place, layer, steering, lowest, reference, offset: unless_zero(offset) };
        let ty = match sampling.level {
            Level::Query => Scalar::Float.times(2),
            Level::Gather(_) if sampling.compares => Scalar::Float.times(4),
            _ if sampling.compares => Scalar::Float.times(1),
            _ => self.view(sampling.texture).scalar.times(4),
        };
        if self.language != Hlsl
            && sampling.compares
            && matches!(sampling.level, Level::Gather(1..))
        {
            return self.language.lacks("comparing gather of a channel other than red");
        }
        let sampler = &self.module.resources.samplers[&sampling.sampler].0;
        match self.language {
            Hlsl => self.hlsl_sample(sampling, sampler, parts, ty),
            Wgsl => self.wgsl_sample(sampling, sampler, parts, ty),
            Glsl => self.glsl_sample(sampling, sampler, parts, ty),
        }
    }

    fn hlsl_sample(
        &mut self,
        sampling: Sampling,
        sampler: &str,
        parts: Parts,
        ty: Type,
    ) -> Result<Expr> {
        let texture = &self.view(sampling.texture).name;
        let (first, second) = parts.steering.split_at(parts.steering.len() / 2);
        let mut arguments = self.arguments(
            &[&[parts.place, parts.layer].concat(), first, second, parts.reference],
            parts.offset,
        )?;
        let method = method(sampling);
        let has_own_offset =
            !parts.offset.is_empty() && !arguments.last().is_some_and(Expr::is_literal);
        let variant = match sampling.level {
            Level::Query => {
                let level = |variant| {
                    let head = format!("{texture}.{method}{variant}({sampler}");
                    call(ty.scalar.times(1), head, arguments.clone())
                };
                return Ok(Expr::construct(["", "Unclamped"].map(level).into()));
            }
            Level::Gather(0) if has_own_offset => "Red",
            Level::Implicit if !parts.steering.is_empty() => "Bias",
            _ => "",
        };
        // A clamp and a status come last, so all arguments before them must be given.
        let status = self.status.take();
        if sampling.clamps || status.is_some() {
            if parts.offset.is_empty() && sampling.offsets() > 0 {
                arguments.push(Expr::literal(Scalar::Int.times(sampling.offsets()), 0));
            }
            if sampling.clamps {
                arguments.push(self.floats(parts.lowest)?);
            } else if matches!(sampling.level, Level::Implicit | Level::Gradients) {
                arguments.push(Expr::literal(Scalar::Float.times(1), 0));
            }
            arguments.extend(status);
        }
        Ok(call(ty, format!("{texture}.{method}{variant}({sampler}"), arguments))
    }

    fn wgsl_sample(
        &mut self,
        sampling: Sampling,
        sampler: &str,
        parts: Parts,
        ty: Type,
    ) -> Result<Expr> {
        let view = self.view(sampling.texture);
        let texture = view
            .depth_name
            .as_ref()
            .filter(|_| sampling.compares && view.is_read)
            .unwrap_or(&view.name);
        let function = match (sampling.level, sampling.compares) {
            (Level::Query, _) => return Wgsl.lacks("query of the level of detail"),
            _ if parts.offset.iter().any(|&it| {
                self.graph.literal(it).is_none_or(|it| !(-8..8).contains(&it.cast_signed()))
            }) =>
            {
                return Wgsl.lacks("gather with a long or computed offset");
            }
            (Level::Implicit, false)
                if parts.steering.is_empty()
                    && (parts.place.len() > 1 || parts.offset.is_empty()) =>
            {
                "Sample("
            }
            _ if parts.place.len() == 1 => return Wgsl.lacks("such sample of a 1D texture"),
            (Level::Gather(_), true) => "GatherCompare(",
            (Level::Gather(channel), _) => &format!("Gather({channel}, "),
            (Level::Implicit, true) => "SampleCompare(",
            (_, true) => "SampleCompareLevel(",
            (Level::Implicit, _) => "SampleBias(",
            (Level::Explicit, _) => "SampleLevel(",
            (Level::Gradients, _) => "SampleGrad(",
        };
        let (first, second) = parts.steering.split_at(parts.steering.len() / 2);
        let mut arguments =
            self.arguments(&[parts.place, first, second, parts.reference], parts.offset)?;
        if let &[layer] = parts.layer {
            let int = Scalar::Int.times(1);
            let layer = match (self.graph[layer].kind, &self.graph[layer].operands[..]) {
                (Kind::Op(Op::Literal(bits)), _) => Expr::literal(
                    int,
                    (f32::from_bits(bits).round_ties_even() as i32).cast_unsigned(),
                ),
                (Kind::Op(Op::FromUint), whole) => self.vector(whole, Scalar::Uint)?,
                (Kind::Op(Op::FromInt), whole) => self.vector(whole, Scalar::Int)?,
                _ => Expr::text(int, "i32(round($0))", [self.floats(&[layer])?]),
            };
            arguments.insert(1, layer);
        }
        Ok(call(ty, format!("texture{function}{texture}, {sampler}"), arguments))
    }

    fn glsl_sample(
        &mut self,
        sampling: Sampling,
        sampler: &str,
        parts: Parts,
        ty: Type,
    ) -> Result<Expr> {
        let view = self.view(sampling.texture);
        let combined_type = write::glsl::opaque_type("sampler", view)
            + if sampling.compares { "Shadow" } else { "" };
        let is_gather = matches!(sampling.level, Level::Gather(_));
        let (mut place, mut reference) = ([parts.place, parts.layer].concat(), parts.reference);
        // The reference is the last coordinate if there is room, and at least the third.
        if !reference.is_empty() && !is_gather && place.len() < 4 {
            place.resize(place.len().max(2), place[0]);
            place.append(&mut std::mem::take(&mut reference).to_vec());
        }
        let (first, second) = parts.steering.split_at(parts.steering.len() / 2);
        let is_biased = sampling.level == Level::Implicit;
        let mut arguments = self.arguments(
            &[&place, reference, first, if is_biased { &[] } else { second }],
            parts.offset,
        )?;
        let (zero, offset) = (
            |width| Expr::literal(Scalar::Float.times(width), 0),
            if parts.offset.is_empty() { "" } else { "Offset" },
        );
        let function = match (sampling.level, sampling.shape) {
            (Level::Query, _) => "textureQueryLod",
            (Level::Gather(channel), _) => {
                arguments.extend(
                    (channel > 0).then(|| Expr::literal(Scalar::Int.times(1), channel.into())),
                );
                "textureGather"
            }
            (Level::Implicit, _) => {
                arguments.extend(self.arguments(&[second], &[])?);
                "texture"
            }
            (Level::Explicit, Shape::D2Array | Shape::Cube | Shape::CubeArray)
                if sampling.compares =>
            {
                let mut arguments =
                    self.arguments(&[&[parts.place, parts.layer].concat(), parts.reference], &[])?;
                // The operands of the SPIR-V instruction: a mask for `Lod` and `ConstOffset`, and then those.
                arguments.extend([
                    Expr::literal(
                        Scalar::Int.times(1),
                        if parts.offset.is_empty() { 2 } else { 10 },
                    ),
                    zero(1),
                ]);
                arguments.extend(self.arguments(&[], parts.offset)?);
                let function = self.helpers.glsl_compare_at_level(
                    &combined_type,
                    arguments[0].ty,
                    !parts.offset.is_empty(),
                );
                return Ok(call(
                    ty,
                    format!("{function}({combined_type}({}, {sampler})", view.name),
                    arguments,
                ));
            }
            (Level::Explicit, _) => {
                arguments.splice(1..1, sampling.compares.then(|| zero(1)));
                "textureLod"
            }
            (Level::Gradients, _) => "textureGrad",
        };
        Ok(call(
            ty,
            format!("{function}{offset}({combined_type}({}, {sampler})", view.name),
            arguments,
        ))
    }
}
