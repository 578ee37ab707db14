//! The places in bytecode where the order of two values decides what happens.

use super::watcher::{Seen, Test};
use crate::pair::{
    inputs::{Inputs, Knob},
    plan::Plan,
};
use d3d11::{Register, RegisterClass, Scalar};
use interpreter::Step;
use std::collections::BTreeMap;
use translator::{Instruction, Opcode, Program, Role, ValueType};

/// Reports each pair of values whose order decides what a step does.
pub fn comparisons(
    step: &Step,
    cases: &BTreeMap<u32, Vec<(u32, u32)>>,
    mut report: impl FnMut(Seen),
) {
    use Opcode::*;
    let (test, right): (_, fn(u32, u32) -> u32) = match step.opcode {
        Eq | Ne | Ieq | Ine => (Test::Equality, |_, right| right),
        Lt | Ge | Ilt | Ige | Ult | Uge => (Test::Order, |_, right| right),
        Min | Max | Imin | Imax | Umin | Umax => (Test::Choice, |_, right| right),
        If | Breakc | Continuec | Retc | Callc | Discard | Movc | Swapc => {
            (Test::Equality, |_, _| 0)
        }
        RoundNe => (Test::Rounding, |left, _| (f32::from_bits(left).floor() + 0.5).to_bits()),
        RoundNi | RoundPi | RoundZ | Frc | Ftoi | Ftou => {
            (Test::Rounding, |left, _| f32::from_bits(left).round().to_bits())
        }
        Switch => {
            let selector = step.sources()[0].vector.bits[0];
            let cases = cases.get(&step.instruction).into_iter().flatten();
            return cases.for_each(|&(number, value)| {
                report(Seen::new(number * 4, Test::Equality, Scalar::Int, [selector, value]))
            });
        }
        _ => return,
    };
    let read_as = step.opcode.roles().iter().find_map(|role| match role {
        Role::Source(read_as) => Some(*read_as),
        _ => None,
    });
    let scalar = match read_as {
        Some(ValueType::Float) => Scalar::Float,
        Some(ValueType::Uint) => Scalar::Uint,
        _ => Scalar::Int,
    };
    let (first, last) = (&step.sources()[0], &step.sources()[step.sources().len() - 1]);
    for lane in first.mask.lanes() {
        let left = first.vector.bits[lane];
        report(Seen::new(
            step.instruction * 4 + lane as u32,
            test,
            scalar,
            [left, right(left, last.vector.bits[lane])],
        ));
    }
}

/// Reports each lane of a saturated result, which passes nothing on unless it lies between 0 and 1.
pub fn saturations(step: &Step, instruction: &Instruction, mut report: impl FnMut(Seen)) {
    use Opcode::*;
    let source = |nth: usize, lane: usize| step.sources()[nth].vector.floats()[lane];
    for lane in
        step.results().iter().filter(|_| instruction.saturate).flat_map(|it| it.mask.lanes())
    {
        let value = match step.opcode {
            Mov => source(0, lane),
            Add => source(0, lane) + source(1, lane),
            Mul => source(0, lane) * source(1, lane),
            Div => source(0, lane) / source(1, lane),
            Mad => source(0, lane) * source(1, lane) + source(2, lane),
            Dp2 | Dp3 | Dp4 => {
                step.sources()[0].mask.lanes().map(|it| source(0, it) * source(1, it)).sum()
            }
            _ => return,
        };
        let operands =
            [if 0.0 < value && value < 1.0 { 0.5 } else { value }, 0.5].map(f32::to_bits);
        report(Seen::new(step.instruction * 4 + lane as u32, Test::Clamp, Scalar::Float, operands));
    }
}

/// The test of a comparison sampler, as it is once the texture's knob has made all texels alike.
pub fn depth_test(step: &Step, program: &Program, plan: &Plan, inputs: &Inputs) -> Option<Seen> {
    use Opcode::*;
    let reference = match step.opcode.without_feedback() {
        SampleC | SampleCLz | Gather4C => 1,
        Gather4PoC => 2,
        _ => return None,
    };
    let (_, texture) = program.instructions[step.instruction as usize]
        .roles()
        .find(|(role, _)| *role == Role::Resource)?;
    let slot = program.slot_of(texture);
    let source = plan.source_at(Register::new(RegisterClass::Resource, slot))?;
    let operands =
        [step.sources()[reference].vector.bits[0], inputs.get(Knob { source, column: 0 })];
    let lane = step.results()[0].mask.lanes().next()?;
    Some(Seen::new(step.instruction * 4 + lane as u32, Test::Order, Scalar::Float, operands))
}
