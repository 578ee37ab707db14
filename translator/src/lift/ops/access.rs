//! What all instructions that use a resource share: finding their slots, and writing their results.

use crate::lift::Lifter;
use crate::lift::bindings::{Target, View};
use crate::lift::error::Result;
use crate::lift::operands::{components_read, swizzled};
use crate::lift::values::Lanes;
use crate::{Family, Instruction, Mask, Opcode, Role};

/// An instruction that uses a resource, with the view that it names.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub ins: &'a Instruction,
    /// The opcode without any tiled-resource feedback.
    pub opcode: Opcode,
    pub view: View,
    /// The positions of the first source and of the view.
    pub first_source: usize,
    pub view_at: usize,
}

impl Access<'_> {
    /// The components of the view's element that reach the destination.
    pub fn components(&self) -> Mask {
        components_read(&self.ins.operands[self.view_at], self.ins.operands[0].mask())
    }

    /// The lanes of the destination, given those components.
    pub fn swizzled(&self, components: Lanes) -> Lanes {
        swizzled(&self.ins.operands[self.view_at], components)
    }
}

fn position_of(ins: &Instruction, wanted: fn(&Role) -> bool) -> Option<usize> {
    ins.opcode.roles().iter().position(wanted)
}

pub fn view_position(ins: &Instruction) -> usize {
    position_of(ins, |role| matches!(role, Role::Resource | Role::Memory))
        .expect("an instruction of these families names a resource")
}

impl Lifter<'_> {
    pub(super) fn lift_access(&mut self, ins: &Instruction) -> Result {
        let view = self.target(ins, view_position(ins))?;
        let sampler = position_of(ins, |role| *role == Role::Sampler);
        let sampler = sampler.map(|position| self.target(ins, position)).transpose()?;
        self.for_slot(ins, view, &mut |lifter, view| match sampler {
            None => lifter.access_slots(ins, view, None),
            Some(sampler) => lifter.for_slot(ins, sampler, &mut |lifter, sampler| {
                lifter.access_slots(ins, view, Some(sampler))
            }),
        })
    }

    pub(super) fn access<'i>(&mut self, ins: &'i Instruction, view: Target) -> Result<Access<'i>> {
        Ok(Access {
            ins,
            opcode: ins.opcode.without_feedback(),
            view: self.view(view)?,
            first_source: position_of(ins, |role| matches!(role, Role::Source(_))).unwrap_or(0),
            view_at: view_position(ins),
        })
    }

    fn access_slots(&mut self, ins: &Instruction, view: Target, sampler: Option<Target>) -> Result {
        if matches!(ins.opcode, Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume) {
            return self.count(ins, view);
        }
        let access = self.access(ins, view)?;
        let lanes = match (access.opcode, sampler) {
            (_, Some(sampler)) => self.sample(access, sampler)?,
            (Opcode::Ld | Opcode::LdMs | Opcode::LdUavTyped, _) => self.load_texel(access)?,
            (Opcode::LdRaw | Opcode::LdStructured, _) => self.load_words(access)?,
            (Opcode::StoreUavTyped, _) => return self.store_texel(access),
            (Opcode::StoreRaw | Opcode::StoreStructured, _) => return self.store_words(access),
            (opcode, _) if opcode.family() == Family::Atomic => return self.atomic(access),
            _ => self.query(access)?,
        };
        self.result_and_status(ins, lanes)
    }

    /// Writes the result of a read, and the status that its tiled form has too.
    pub(super) fn result_and_status(&mut self, ins: &Instruction, lanes: Lanes) -> Result {
        self.result(ins, 0, lanes)?;
        let is_plain = ins.opcode.without_feedback() == ins.opcode;
        if is_plain { Ok(()) } else { self.write_fully_mapped(ins, 1) }
    }
}
