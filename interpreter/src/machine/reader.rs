//! Finds and reads the operands of an instruction.

use super::ClassInstance;
use crate::{
    Read, Reason, Undefined, Vector,
    alu::float::flush,
    code::{
        Declarations, Destination, Handle, Index, Modifier, Place, RangeKind, SourceOperand, Target,
    },
    memory::{View, word_at},
};
use d3d11::Register;
use std::array;
use translator::{Mask, ValueType};

/// Reads the operands of one instruction for one lane.
pub struct Reader<'a, 'r> {
    pub declared: &'a Declarations,
    pub views: &'a [Vec<(u32, View)>],
    pub instances: &'a [ClassInstance],
    pub registers: &'r [Vector],
    pub instruction: u32,
    pub reads: &'r mut Vec<Read>,
}

/// A slot that an operand names.
pub struct Slot<'a> {
    pub register: Register,
    pub kind: RangeKind,
    /// `None` if nothing is bound.
    pub view: Option<&'a View>,
}

impl<'a> Reader<'a, '_> {
    fn undefined(&self, reason: Reason) -> Undefined {
        Undefined::new(reason, self.instruction)
    }

    /// `position` is the source's place among those of its instruction.
    #[inline(always)]
    pub fn source(&mut self, source: &SourceOperand, position: Option<usize>) -> Vector {
        let mut value = match source.place {
            Place::Register(register) => self.registers[register].swizzled(source.swizzle),
            Place::Immediate(bits) => Vector::from(bits).swizzled(source.swizzle),
            _ => self
                .indexed(source, position)
                .unwrap_or_else(Vector::poisoned)
                .swizzled(source.swizzle),
        };
        if let Some(modifier) = source.modifier {
            value.bits = modified(value.bits, modifier);
        }
        value
    }

    fn indexed(
        &mut self,
        source: &SourceOperand,
        position: Option<usize>,
    ) -> Result<Vector, Undefined> {
        Ok(match &source.place {
            Place::Constant { buffer, element } => {
                let (slot, element) = (self.slot(buffer)?, self.index(element)?);
                let offset = u64::from(element) * 16;
                let (register, words) = (slot.register, source.components);
                self.reads.push(Read { register, offset, words, source: position });
                self.constant(&slot, element)?.into()
            }
            Place::ImmediateConstant(index) => {
                let vector = self.declared.immediate_constants.get(self.index(index)? as usize);
                vector.copied().unwrap_or_default().into()
            }
            Place::ClassInstance(index) => {
                let instance = self.instances.get(self.index(index)? as usize);
                instance.map_or([0; 4], |instance| instance.data).into()
            }
            Place::CycleCounter => return Err(self.undefined(Reason::CycleCounter)),
            place => self.registers[self.register(place)?],
        })
    }

    /// Past the bound size it is zero, even where the shader declares more.
    fn constant(&self, slot: &Slot, element: u32) -> Result<[u32; 4], Undefined> {
        let Some(View::Buffer { bytes, span, .. }) = slot.view else { return Ok([0; 4]) };
        let rest = bytes[span.clone()].get(element as usize * 16..).unwrap_or_default();
        match slot.kind {
            RangeKind::Constants(size) if !rest.is_empty() && (1..=element).contains(&size) => {
                Err(self.undefined(Reason::UndeclaredConstant))
            }
            _ => Ok(array::from_fn(|c| word_at(rest, rest.len().min(4 * c)))),
        }
    }

    #[inline(always)]
    pub fn index(&mut self, index: &Index) -> Result<u32, Undefined> {
        index
            .relative
            .as_ref()
            .map_or(Ok(index.constant), |relative| self.add(index.constant, relative))
    }

    fn add(&mut self, constant: u32, relative: &SourceOperand) -> Result<u32, Undefined> {
        let value = self.source(relative, None);
        value.undefined_in(Mask(1)).map_or(Ok(constant.wrapping_add(value.bits[0])), Err)
    }

    #[inline(always)]
    fn register(&mut self, place: &Place) -> Result<usize, Undefined> {
        match *place {
            Place::Register(register) => Ok(register),
            Place::Array { first, length, ref index } => match self.index(index)? {
                nth if nth < length => Ok(first + nth as usize),
                _ => Err(self.undefined(Reason::RegisterIndex)),
            },
            _ => unreachable!("only registers are written or indexed as arrays"),
        }
    }

    #[inline(always)]
    pub fn destination(&mut self, destination: &Destination) -> Result<usize, Undefined> {
        self.register(&destination.place)
    }

    /// The slot of a constant buffer, resource, UAV or sampler operand.
    #[inline(always)]
    pub fn slot(&mut self, handle: &Handle) -> Result<Slot<'a>, Undefined> {
        let outside = self.undefined(Reason::BindingIndex);
        let (position, index) = match &handle.target {
            Target::Range(position, index) => (*position, self.index(index)?),
            Target::Linked(class, index) => {
                let index = self.index(index)?;
                (self.declared.find(*class, index).ok_or(outside)?, index)
            }
            Target::Shared(_) | Target::Rasterizer => return Err(outside),
        };
        let (range, views) = (&self.declared.ranges[position], &self.views[position]);
        if !(range.slots.first..=range.slots.last).contains(&index) {
            return Err(outside);
        }
        Ok(Slot {
            register: Register { class: range.class, space: range.slots.space, index },
            kind: range.kind,
            view: views.iter().find(|(slot, _)| *slot == index).map(|(_, view)| view),
        })
    }
}

#[inline(always)]
fn modified(bits: [u32; 4], Modifier { value_type, absolute, negate }: Modifier) -> [u32; 4] {
    let sign = |word: u32| word & !(u32::from(absolute) << 31) ^ (u32::from(negate) << 31);
    match value_type {
        ValueType::Float => bits.map(sign),
        // A modifier makes a move a float operation.
        ValueType::Bits | ValueType::Condition => bits.map(|word| sign(flush(word))),
        ValueType::Double => [bits[0], sign(bits[1]), bits[2], sign(bits[3])],
        ValueType::Int | ValueType::Uint => bits.map(|word| {
            let word = if absolute { word.cast_signed().unsigned_abs() } else { word };
            if negate { word.wrapping_neg() } else { word }
        }),
    }
}
