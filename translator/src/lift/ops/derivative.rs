//! Screen-space derivatives, and the instructions that must take them before any branch.

use super::access::view_position;
use crate::lift::Lifter;
use crate::lift::error::Result;
use crate::lift::operands::each_lane;
use crate::lift::registers::Row;
use crate::lift::values::Lanes;
use crate::lift::writer::FLOAT;
use crate::{Family, Instruction, Opcode, OperandKind, Role};
use d3d11::Stage;
use rustc_hash::FxHashMap;
use spirv::{Capability, Op};

/// The results of instructions that ran at the start of the shader, by instruction number.
#[derive(Default)]
pub struct Hoisted(FxHashMap<usize, Row>);

impl Hoisted {
    #[inline]
    pub fn row(&self, number: usize) -> Option<Row> {
        if self.0.is_empty() { None } else { self.0.get(&number).copied() }
    }
}

impl Lifter<'_> {
    pub(super) fn derivative(&mut self, ins: &Instruction) -> Result<Lanes> {
        self.expect_stage(Stage::Pixel)?;
        let op = match ins.opcode {
            Opcode::DerivRtx => Op::DPdx,
            Opcode::DerivRty => Op::DPdy,
            Opcode::DerivRtxCoarse => Op::DPdxCoarse,
            Opcode::DerivRtyCoarse => Op::DPdyCoarse,
            Opcode::DerivRtxFine => Op::DPdxFine,
            _ => Op::DPdyFine,
        };
        if !matches!(op, Op::DPdx | Op::DPdy) {
            self.w.require(Capability::DerivativeControl);
        }
        let mask = ins.operands[0].mask();
        let source = self.source(ins, 1, mask)?;
        Ok(each_lane(mask, |lane| {
            let difference = self.w.unary(op, FLOAT, self.values.operand(source[lane]));
            self.values.computed(difference)
        }))
    }

    /// Direct3D defines the derivatives of inputs and constants even where a pixel's neighbours
    /// have branched away. Vulkan does not, so such instructions run first, while all are together.
    pub fn hoist_derivatives(&mut self) -> Result {
        let (mut depth, mut some_have_left) = (0i32, false);
        for (number, ins) in self.program.instructions.iter().enumerate() {
            match ins.opcode {
                Opcode::If | Opcode::Loop | Opcode::Switch => depth += 1,
                Opcode::Endif | Opcode::Endloop | Opcode::Endswitch => depth -= 1,
                Opcode::Ret | Opcode::Retc => some_have_left = true,
                _ if (depth > 0 || some_have_left) && can_hoist(ins) => self.hoist(number, ins)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn hoist(&mut self, number: usize, ins: &Instruction) -> Result {
        self.begin_instruction(number, ins)?;
        let lanes = if ins.opcode.family() == Family::Derivative {
            self.derivative(ins)?
        } else {
            let at = view_position(ins);
            let (view, sampler) = (self.target(ins, at)?, self.target(ins, at + 1)?);
            let access = self.access(ins, view)?;
            self.sample(access, sampler)?
        };
        let row = self.registers.spare_row();
        self.set_row(row, ins.operands[0].mask(), lanes);
        self.hoisted.0.insert(number, row);
        Ok(())
    }
}

fn can_hoist(ins: &Instruction) -> bool {
    use Opcode::{Lod, Sample, SampleB, SampleC};
    use OperandKind::{ConstantBuffer, Immediate32, Input, Resource, Sampler};
    let derives = ins.opcode.family() == Family::Derivative
        || matches!(ins.opcode.without_feedback(), Sample | SampleB | SampleC | Lod);
    let mut read = ins.roles().filter(|(role, _)| !matches!(role, Role::Destination(_)));
    derives
        && read.all(|(_, operand)| {
            operand.relatives.is_none()
                && matches!(operand.kind, Input | Immediate32 | ConstantBuffer | Resource | Sampler)
        })
}
