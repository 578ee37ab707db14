//! The rule for each opcode.

mod access;
mod atomic;
mod convert;
mod derivative;
mod double;
pub mod float;
mod fused;
mod integer;
mod memory;
mod query;
mod sample;
mod texel;

pub use derivative::Hoisted;

use super::Lifter;
use super::error::{Fault, Limit, Result};
use super::operands::each_lane;
use super::values::{Value, Values, ZEROS};
use crate::{Family, Instruction, Mask, Opcode};
use spirv::Op;

/// One lane of each source of an instruction, in order.
type Sources = [Value; 4];

impl Lifter<'_> {
    pub fn lift_instruction(&mut self, number: usize, ins: &Instruction) -> Result {
        self.begin_instruction(number, ins)?;
        if let Some(row) = self.hoisted.row(number) {
            let lanes = self.row(row, ins.operands[0].mask());
            return self.result_and_status(ins, lanes);
        }
        match ins.opcode {
            Opcode::Dp2 => self.dot(ins, 2),
            Opcode::Dp3 => self.dot(ins, 3),
            Opcode::Dp4 => self.dot(ins, 4),
            Opcode::Sincos => self.lanewise_pair(ins, float::sine_or_cosine),
            Opcode::Swapc => self.lanewise_pair(ins, swap),
            Opcode::Imul | Opcode::Umul | Opcode::Udiv | Opcode::Uaddc | Opcode::Usubb => {
                self.lanewise_pair(ins, integer::half)
            }
            Opcode::Mov => {
                let lanes = self.source(ins, 1, ins.operands[0].mask())?;
                self.result(ins, 0, lanes)
            }
            Opcode::CheckAccessFullyMapped => self.write_fully_mapped(ins, 0),
            opcode => match opcode.family() {
                Family::Float => self.lanewise(ins, float::arithmetic),
                Family::Integer => self.lanewise(ins, integer::arithmetic),
                Family::Bitwise => self.lanewise(ins, integer::bitwise),
                Family::Compare => self.lanewise(ins, compare),
                Family::Convert => self.lanewise(ins, convert::convert),
                Family::Move => self.lanewise(ins, select),
                Family::Double => self.lift_double(ins),
                Family::Derivative => self.derivative(ins).and_then(|to| self.result(ins, 0, to)),
                Family::Interpolate => self.evaluate(ins).and_then(|to| self.result(ins, 0, to)),
                Family::Sample | Family::Load | Family::Store | Family::Atomic | Family::Query => {
                    self.lift_access(ins)
                }
                Family::Flow => self.lift_flow(ins),
                Family::Geometry => self.lift_geometry(ins),
                Family::Sync => self.sync(ins.barrier),
                // Without a debug layer, Direct3D passes over these too.
                Family::Debug => Ok(()),
                Family::Phase | Family::Declaration => Err(Fault::NotExecutable),
            },
        }
    }

    #[inline]
    fn begin_instruction(&mut self, number: usize, ins: &Instruction) -> Result {
        self.at = Some(number);
        if ins.operands.len() != ins.opcode.roles().len() {
            return Err(Fault::OperandCount(ins.opcode.roles().len()));
        }
        if self.options.lines && !self.flow.ended {
            self.w.line(number);
        }
        Limit::IDS.check(self.w.id_count())
    }

    /// Reads some lanes of every source from `first` on, and regroups them by lane.
    #[inline(always)]
    fn gather(
        &mut self,
        ins: &Instruction,
        first: usize,
        mask: Mask,
        by_lane: &mut [Sources; 4],
    ) -> Result {
        let sources = ins.roles().skip(first).zip(0..4);
        for ((role, operand), source) in sources {
            self.read_each(operand, role, mask, |lane, value| by_lane[lane][source] = value)?;
        }
        Ok(())
    }

    fn lanewise(
        &mut self,
        ins: &Instruction,
        rule: fn(&mut Values, Opcode, Sources) -> Value,
    ) -> Result {
        let mask = ins.operands[0].mask();
        let mut sources = [ZEROS; 4];
        self.gather(ins, 1, mask, &mut sources)?;
        let lanes = each_lane(mask, |lane| rule(&mut self.values, ins.opcode, sources[lane]));
        self.result(ins, 0, lanes)
    }

    /// An instruction with two destinations. `rule` is told which of them it is computing.
    fn lanewise_pair(
        &mut self,
        ins: &Instruction,
        rule: fn(&mut Values, Opcode, usize, Sources) -> Value,
    ) -> Result {
        let mut sources = [ZEROS; 4];
        self.gather(ins, 2, ins.operands[0].mask() | ins.operands[1].mask(), &mut sources)?;
        for which in 0..2 {
            let mask = ins.operands[which].mask();
            let lanes =
                each_lane(mask, |lane| rule(&mut self.values, ins.opcode, which, sources[lane]));
            self.result(ins, which, lanes)?;
        }
        Ok(())
    }

    fn dot(&mut self, ins: &Instruction, length: usize) -> Result {
        let mut sources = [ZEROS; 4];
        self.gather(ins, 1, Mask::first(length), &mut sources)?;
        let sum = float::dot(&mut self.values, &sources[..length]);
        self.result(ins, 0, [sum; 4])
    }

    /// Nothing here is a tiled resource, so every access is to mapped memory.
    fn write_fully_mapped(&mut self, ins: &Instruction, position: usize) -> Result {
        let mapped = self.values.literal(u32::MAX);
        self.write(&ins.operands[position], [mapped; 4])
    }
}

fn compare(values: &mut Values, opcode: Opcode, [a, b, ..]: Sources) -> Value {
    let truth = match opcode {
        Opcode::Eq => float::compare(values, Op::FOrdEqual, a, b),
        Opcode::Ne => float::compare(values, Op::FUnordNotEqual, a, b),
        Opcode::Lt => float::compare(values, Op::FOrdLessThan, a, b),
        Opcode::Ge => float::compare(values, Op::FOrdGreaterThanEqual, a, b),
        _ => {
            let op = match opcode {
                Opcode::Ieq => Op::IEqual,
                Opcode::Ine => Op::INotEqual,
                Opcode::Ilt => Op::SLessThan,
                Opcode::Ige => Op::SGreaterThanEqual,
                Opcode::Ult => Op::ULessThan,
                Opcode::Uge => Op::UGreaterThanEqual,
                _ => unreachable!("{opcode} is no comparison"),
            };
            values.w.test(op, values.bits(a), values.bits(b))
        }
    };
    values.mask(truth)
}

fn select(values: &mut Values, _: Opcode, [condition, then, otherwise, _]: Sources) -> Value {
    let truth = values.truth(condition);
    values.select(truth, then, otherwise)
}

fn swap(values: &mut Values, opcode: Opcode, which: usize, [test, a, b, _]: Sources) -> Value {
    select(values, opcode, if which == 0 { [test, b, a, test] } else { [test, a, b, test] })
}
