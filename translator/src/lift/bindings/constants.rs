//! Reads of constant buffers, and of the table of class instances.

use super::descriptors::Handle;
use super::{Declared, Object, Slot};
use crate::lift::Lifter;
use crate::lift::error::Result;
use crate::lift::operands::{Index, each_lane};
use crate::lift::values::{Lanes, ZEROS};
use crate::lift::writer::{Arg, Id, UINT, vector};
use crate::{Mask, Operand, Slots};
use d3d11::{DescriptorKind, Register, RegisterClass};
use spirv::{Op, StorageClass};

/// The most elements that a constant buffer can have.
const ELEMENTS: u32 = 4096;
const INTERFACE_SLOTS: u32 = 256;

/// The constant buffer that binds class instances to a shader's interfaces.
///
/// Each interface slot has two elements of four integers. The first is what `this` reads: the
/// instance's constant buffer, its offset there, its first texture and its first sampler. The x of
/// the second is the position of its class's function table in `dcl_interface`.
pub const CLASS_INSTANCES: Register =
    Register { class: RegisterClass::Constants, space: 0x7FFE_0000, index: 0 };

impl Lifter<'_> {
    pub fn read_constants(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        let slot = self.slot(operand, RegisterClass::Constants, || Ok(Object::Constants(0)))?;
        let element = self.index(operand, 1 + usize::from(self.program.model.has_ranges()))?;
        if let (Index::Fixed(number), Index::Fixed(index)) = (slot.number, element) {
            let row = self.registers.row_for([slot.declared as u32, number, index]);
            return self
                .cached(row, mask, |lifter, mask| lifter.load_constants(slot, element, mask));
        }
        match self.candidates(slot)? {
            None => self.load_constants(slot, element, mask),
            Some(numbers) => self.pick(slot.number, numbers, mask, |lifter, number| {
                lifter.load_constants(Slot { number: Index::Fixed(number), ..slot }, element, mask)
            }),
        }
    }

    fn load_constants(&mut self, slot: Slot, element: Index, mask: Mask) -> Result<Lanes> {
        let (w, ty) = (self.w, vector(UINT, 4));
        let size = match (self.bindings.declared[slot.declared].object, element) {
            (_, Index::Fixed(ELEMENTS..)) => return Ok(ZEROS),
            // What is read is what is bound, even past the declared size.
            (Object::Constants(size), Index::Fixed(index)) => size.clamp(index + 1, ELEMENTS),
            (Object::Constants(size @ 1..ELEMENTS), _) => size,
            _ => ELEMENTS,
        };
        let buffer = self.element(slot, DescriptorKind::UniformBuffer(16 * size), Id::NONE)?;
        // Robust access gives zeros past the end, provided that the byte offset does not wrap.
        let path = [buffer.index.unwrap_or_default(), 0.id(w), element.at_most(w, ELEMENTS)];
        let path = &path[usize::from(buffer.index.is_none())..];
        let pointer = w.chain(StorageClass::Uniform, ty, buffer.variable, path);
        let loaded =
            w.load(ty, Handle { pointer, non_uniform: buffer.non_uniform }.derived(w, pointer));
        Ok(each_lane(mask, |lane| self.values.untyped(w.extract(UINT, loaded, lane))))
    }

    /// One of the two elements that describe the class instance in an interface slot.
    fn read_instance(&mut self, interface: Index, half: u32, mask: Mask) -> Result<Lanes> {
        let Register { space, index, .. } = CLASS_INSTANCES;
        let slots = Slots { id: Declared::IMPLIED, first: index, last: index, space };
        let object = Object::Constants(2 * INTERFACE_SLOTS);
        let declared = self.bindings.imply(Declared { slots, object })?;
        let first = self.w.uint(Op::IMul, interface.at_most(self.w, INTERFACE_SLOTS - 1), 2);
        let slot = Slot { declared, number: Index::Fixed(index), non_uniform: false };
        self.load_constants(slot, Index::Computed(first).offset(self.w, half), mask)
    }

    pub fn read_this(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        let interface = self.index(operand, 0)?;
        self.read_instance(interface, 0, mask)
    }

    /// Which of an interface's function tables the instance in its slot has.
    pub fn instance_table(&mut self, interface: Index) -> Result<Id> {
        let [position, ..] = self.read_instance(interface, 1, Mask(1))?;
        Ok(self.values.bits(position))
    }
}
