//! Samples, derivatives, and questions about views.

use super::{Lanes, Reader, Result, bindings::Binding, malformed, memory::view_of, unsupported};
use crate::{Derivative, Grain, Input, Layout, Level, Op, Query, Sampling, Value};
use d3d11::{Register, Shape};
use translator::{InfoType, Instruction, Opcode, Operand, OperandKind};

/// The standard places of samples, in sixteenths of a pixel. Those of `n` samples start at entry `n`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

/// The sizes that a texture has, without its layers.
pub fn axes(shape: Shape) -> usize {
    match shape {
        Shape::D1 | Shape::D1Array => 1,
        Shape::D3 => 3,
        _ => 2,
    }
}

/// The coordinates that pick a layer: one or none.
pub fn layers(shape: Shape) -> usize {
    use Shape::*;
    usize::from(matches!(shape, D1Array | D2Array | D2MultisampledArray | CubeArray))
}

fn texture(binding: Binding) -> Result<(Register, Shape)> {
    match binding.layout {
        Some(Layout::Texels(shape)) => Ok((binding.register()?, shape)),
        _ => Err(malformed("needs a texture")),
    }
}

/// Whether the other pixels of a quad have it too, wherever they are in the program.
fn survives_varying_flow(operand: &Operand) -> bool {
    use OperandKind::*;
    let is_given = matches!(operand.kind, Input | ConstantBuffer | ImmediateConstantBuffer);
    operand.is_immediate() || is_given && operand.relatives.is_none()
}

impl Reader<'_> {
    pub(super) fn derivative(&mut self, instruction: &Instruction) -> Result<Lanes> {
        use Opcode::*;
        self.expect_pixel_stage()?;
        let axis = u8::from(matches!(instruction.opcode, DerivRty | DerivRtyCoarse | DerivRtyFine));
        let grain = match instruction.opcode {
            DerivRtxCoarse | DerivRtyCoarse => Grain::Coarse,
            DerivRtxFine | DerivRtyFine => Grain::Fine,
            _ => Grain::Either,
        };
        self.each_lane(instruction, |reader, lane| {
            let source = reader.source(instruction, 1, lane)?;
            let change = reader.flow.op(Op::Derivative(Derivative { axis, grain }), &[source]);
            Ok(reader.across_quad(instruction, change))
        })
    }

    fn across_quad(&mut self, instruction: &Instruction, result: Value) -> Value {
        match survives_varying_flow(&instruction.operands[1]) {
            true => result,
            false => self.flow.among_neighbours(result, false),
        }
    }

    /// `sample*`, `gather4*` and `lod`, with any `lowest` level of detail.
    pub(super) fn sample(
        &mut self,
        instruction: &Instruction,
        lowest: Option<Value>,
    ) -> Result<Lanes> {
        use Opcode::*;
        let (position, view) = view_of(instruction);
        let sampler = &instruction.operands[position + 1];
        let level = match instruction.opcode {
            Sample | SampleB | SampleC => Level::Implicit,
            SampleL | SampleCLz => Level::Explicit,
            SampleD => Level::Gradients,
            Lod => Level::Query,
            _ => Level::Gather(sampler.swizzle().get(0) as u8),
        };
        let compares = matches!(instruction.opcode, SampleC | SampleCLz | Gather4C | Gather4PoC);
        self.with_slot(view, |reader, binding, _| {
            let (texture, shape) = texture(binding)?;
            let is_multisampled =
                matches!(shape, Shape::D2Multisampled | Shape::D2MultisampledArray);
            if is_multisampled || view.kind != OperandKind::Resource {
                return Err(malformed("samples a view that can only be loaded from"));
            }
            reader.with_slot(sampler, |reader, sampler, _| {
                let (sampler, clamps) = (sampler.register()?, lowest.is_some());
                let sampling = Sampling { texture, sampler, shape, level, compares, clamps };
                let operands = reader.sample_operands(instruction, sampling, lowest)?;
                reader.sampled(instruction, sampling, &operands)
            })
        })
    }

    fn sampled(
        &mut self,
        instruction: &Instruction,
        sampling: Sampling,
        operands: &[Value],
    ) -> Result<Lanes> {
        let op = Op::Sample(sampling);
        if op.reads_neighbours() {
            self.expect_pixel_stage()?;
        }
        let (texel, swizzle) = (self.flow.op(op, operands), view_of(instruction).1.swizzle());
        self.each_lane(instruction, |reader, lane| {
            let channel = match (sampling.level, swizzle.get(lane)) {
                (Level::Query, 2..) => return Ok(reader.flow.word(0)),
                (Level::Implicit | Level::Explicit, 1..) if sampling.compares => {
                    return Err(unsupported("a channel other than x of a comparing sample"));
                }
                (_, channel) => reader.flow.op(Op::Channel(channel as u8), &[texel]),
            };
            Ok(if op.reads_neighbours() {
                reader.across_quad(instruction, channel)
            } else {
                channel
            })
        })
    }

    fn sample_operands(
        &mut self,
        instruction: &Instruction,
        sampling: Sampling,
        lowest: Option<Value>,
    ) -> Result<Vec<Value>> {
        use Opcode::*;
        let (axes, last, zero) =
            (sampling.axes(), instruction.operands.len() - 1, self.flow.word(0));
        let mut operands = self.sources(instruction, 1, axes + layers(sampling.shape))?;
        match instruction.opcode {
            Lod => operands[axes..].fill(zero),
            Sample | SampleC | SampleCLz => operands.push(zero),
            SampleB | SampleL => operands.push(self.source(instruction, last, 0)?),
            SampleD => {
                operands.extend(self.sources(instruction, last - 1, axes)?);
                operands.extend(self.sources(instruction, last, axes)?);
            }
            _ => {}
        }
        operands.extend(lowest);
        if sampling.compares {
            operands.push(self.source(instruction, last, 0)?);
        }
        let immediate = instruction.offset.unwrap_or_default();
        for (axis, offset) in immediate.into_iter().enumerate().take(sampling.offsets()) {
            operands.push(match instruction.opcode {
                Gather4Po | Gather4PoC => {
                    let word = self.source(instruction, 2, axis)?;
                    self.sign_extended(word, 6)
                }
                _ => self.flow.word(i32::from(offset).cast_unsigned()),
            });
        }
        Ok(operands)
    }

    /// `resinfo`, `bufinfo`, `sampleinfo` and `samplepos`.
    pub(super) fn query(&mut self, instruction: &Instruction) -> Result<Lanes> {
        let (_, view) = view_of(instruction);
        let answer = match instruction.opcode {
            Opcode::Resinfo => {
                self.with_slot(view, |it, binding, _| it.sizes(instruction, binding))?
            }
            Opcode::Bufinfo => {
                self.with_slot(view, |it, binding, _| Ok([it.length(binding)?; 4]))?
            }
            _ => {
                let [count] = match view.kind {
                    OperandKind::Rasterizer => [self.flow.op(Op::Input(Input::SampleCount), &[])],
                    _ => self.with_slot(view, |reader, binding, _| {
                        Ok([reader.flow.op(Op::Query(texture(binding)?.0, Query::Samples), &[])])
                    })?,
                };
                self.about_samples(instruction, count)?
            }
        };
        Ok(view.swizzle().components().map(|component| answer[component]))
    }

    fn sizes(&mut self, instruction: &Instruction, binding: Binding) -> Result<Lanes> {
        let ((view, shape), mip) = (texture(binding)?, self.source(instruction, 1, 0)?);
        Ok([0, 1, 2, 3].map(|axis| {
            let size = match axis {
                3 => self.flow.op(Op::Query(view, Query::Mips), &[]),
                _ if axis >= axes(shape) + layers(shape) => self.flow.word(0),
                _ => self.flow.op(Op::Query(view, Query::Size(axis as u8)), &[mip]),
            };
            let float = self.flow.op(Op::FromUint, &[size]);
            match instruction.info_type {
                InfoType::Uint => size,
                InfoType::Reciprocal if axis < axes(shape) => self.flow.op(Op::Rcp, &[float]),
                _ => float,
            }
        }))
    }

    /// In elements, or for a raw buffer in bytes.
    fn length(&mut self, binding: Binding) -> Result<Value> {
        let view = binding.register()?;
        let words = self.flow.op(Op::Query(view, Query::Words), &[]);
        match binding.layout {
            Some(Layout::Typed) => Ok(self.flow.op(Op::Query(view, Query::Elements), &[])),
            Some(Layout::Words { .. }) if binding.is_raw => Ok(self.flow.with(Op::Shl, words, 2)),
            Some(Layout::Words { stride }) => Ok(self.flow.with(Op::UDiv, words, stride)),
            _ => Err(malformed("needs a buffer")),
        }
    }

    fn about_samples(&mut self, instruction: &Instruction, count: Value) -> Result<Lanes> {
        let mut answer = [self.flow.word(0); 4];
        if instruction.opcode == Opcode::SampleInfo {
            let is_uint = instruction.info_type == InfoType::Uint;
            answer[0] = if is_uint { count } else { self.flow.op(Op::FromUint, &[count]) };
            return Ok(answer);
        }
        let sample = self.source(instruction, 2, 0)?;
        let [exists, entry] = [Op::ULess, Op::IAdd].map(|op| self.flow.op(op, &[sample, count]));
        for axis in 0..2 {
            let bits = |nth: usize| (f32::from(SAMPLE_POSITIONS[nth][axis]) / 16.0).to_bits();
            let position = self.look_up(entry, SAMPLE_POSITIONS.len() as u32, bits)?;
            answer[axis] = self.flow.op(Op::Select, &[exists, position, answer[axis]]);
        }
        Ok(answer)
    }
}
