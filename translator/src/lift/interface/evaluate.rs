//! `eval_*`: a pixel shader's input, interpolated at another place.

use super::InputSource;
use super::inputs::INPUTS;
use crate::lift::Lifter;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::{components_read, swizzled};
use crate::lift::values::Lanes;
use crate::lift::writer::{FLOAT, Id};
use crate::{Instruction, Mask, Opcode, OperandKind, ValueType};
use d3d11::Stage;
use spirv::{Capability, GlslStd450Op as Glsl, Op};

impl Lifter<'_> {
    pub fn evaluate(&mut self, ins: &Instruction) -> Result<Lanes> {
        self.expect_stage(Stage::Pixel)?;
        let input = &ins.operands[1];
        if input.kind != OperandKind::Input {
            return Err(Fault::Operand(input.kind));
        }
        self.w.require(Capability::InterpolationFunction);
        let place = match ins.opcode {
            Opcode::EvalSnapped => Some((Glsl::InterpolateAtOffset, self.snapped_offset(ins)?)),
            Opcode::EvalSampleIndex => Some((Glsl::InterpolateAtSample, self.sample_index(ins)?)),
            _ => None,
        };
        let mask = components_read(input, ins.operands[0].mask());
        let mut components = self.read_indexed(INPUTS, (input, 0), mask, |lifter, register| {
            Ok(lifter.interpolate(register, place, mask))
        })?;
        self.modify(input, ValueType::Float, mask, &mut components);
        Ok(swizzled(input, components))
    }

    /// Direct3D leaves a bad index undefined. lavapipe 22.3 would read past its table, and crash.
    fn sample_index(&mut self, ins: &Instruction) -> Result<Id> {
        const MOST_SAMPLES: u32 = 32;
        let last = self.options.samples.unwrap_or(MOST_SAMPLES).saturating_sub(1);
        Ok(self.w.umin(self.scalar_bits(ins, 2)?, last))
    }

    /// The low four bits of each lane are a signed number of sixteenths of a pixel.
    fn snapped_offset(&mut self, ins: &Instruction) -> Result<Id> {
        let (w, [x, y, ..]) = (self.w, self.source(ins, 2, Mask::first(2))?);
        let offset = [x, y].map(|lane| {
            let steps = w.extend_sign(self.values.bits(lane), 32 - 4);
            w.float(Op::FMul, w.unary(Op::ConvertSToF, FLOAT, steps), 1f32 / 16.0)
        });
        Ok(w.construct(FLOAT, &offset))
    }

    /// Some lanes of a register at `place`, or else at the centroid.
    fn interpolate(&mut self, register: u32, place: Option<(Glsl, Id)>, mask: Mask) -> Lanes {
        // What is not interpolated is the same everywhere.
        let mut lanes = self.load_register(INPUTS, register, None, mask);
        for position in 0..self.interface.inputs.ports.len() {
            let port = self.interface.inputs.ports[position];
            let wanted = Mask(port.mask.0 & mask.0);
            let is_read = port.register == register && wanted.0 != 0;
            if !is_read || self.is_flat(port) || matches!(port.source, InputSource::System(_)) {
                continue;
            }
            let value = match place {
                Some((op, at)) => self.w.glsl2(op, port.ty(), port.variable, at),
                None => self.w.glsl(Glsl::InterpolateAtCentroid, port.ty(), port.variable),
            };
            let interpolated = self.port_lanes(port, value, wanted);
            wanted.lanes().for_each(|lane| lanes[lane] = interpolated[lane]);
        }
        lanes
    }
}
