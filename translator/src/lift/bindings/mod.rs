//! Constant buffers, samplers and views: from an operand to its slot, and from that to a variable.
//!
//! A slot gets a descriptor only once an instruction uses it.

mod constants;
mod descriptors;
mod formats;
mod views;

pub use constants::CLASS_INSTANCES;
pub use views::{Image, View};

use super::Lifter;
use super::declarations::Shared;
use super::error::{Fault, Limit, Result};
use super::operands::Index;
use super::values::ZEROS;
use crate::{
    Declaration, Dimension, Instruction, Layout, Operand, OperandKind, Program, ReturnType, Slots,
};
use d3d11::{Register, RegisterClass};
use descriptors::Descriptors;

/// What the slots of a declaration hold.
#[derive(Clone, Copy, PartialEq)]
enum Object {
    /// A constant buffer of this many elements.
    Constants(u32),
    Sampler,
    Resource(Layout),
    Unordered(Layout),
}

impl Object {
    fn class(self) -> RegisterClass {
        match self {
            Self::Constants(_) => RegisterClass::Constants,
            Self::Sampler => RegisterClass::Sampler,
            Self::Resource(_) => RegisterClass::Resource,
            Self::Unordered(_) => RegisterClass::Unordered,
        }
    }
}

/// How many slots of a class Direct3D 11.1 has.
const fn slot_count(class: RegisterClass) -> u32 {
    match class {
        RegisterClass::Constants => 14,
        RegisterClass::Sampler => 16,
        RegisterClass::Resource => 128,
        RegisterClass::Unordered => 64,
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Declared {
    slots: Slots,
    object: Object,
}

impl Declared {
    /// The id of what no declaration names: the slots that a class instance may point at.
    const IMPLIED: u32 = u32::MAX;

    fn register(&self, index: u32) -> Register {
        Register { class: self.object.class(), space: self.slots.space, index }
    }
}

/// A slot of a declaration.
#[derive(Clone, Copy)]
pub struct Slot {
    /// A position in [`Bindings::declared`].
    declared: usize,
    number: Index,
    non_uniform: bool,
}

/// What an instruction's resource or sampler operand names.
#[derive(Clone, Copy)]
pub enum Target {
    Slot(Slot),
    Shared(Shared),
    Rasterizer,
}

pub struct Bindings {
    declared: Vec<Declared>,
    pub descriptors: Descriptors,
    formats: formats::Formats,
}

impl Bindings {
    pub fn new(program: &Program) -> Result<Self> {
        let mut declared = Vec::with_capacity(program.phases[0].declarations.len());
        for declaration in program.declarations() {
            let (slots, object) = match *declaration {
                Declaration::ConstantBuffer { slots, size, .. } => (slots, Object::Constants(size)),
                Declaration::Sampler { slots, .. } => (slots, Object::Sampler),
                Declaration::Resource { slots, layout } => (slots, Object::Resource(layout)),
                Declaration::Uav { slots, layout, .. } => (slots, Object::Unordered(layout)),
                _ => continue,
            };
            if slots.first > slots.last {
                return Err(Fault::Declaration("the end of a range of slots"));
            }
            declared.push(Declared { slots, object });
        }
        Limit::BINDINGS.check(declared.len())?;
        Ok(Self { declared, descriptors: Descriptors::default(), formats: Default::default() })
    }

    /// The register of a slot; that of the range's first if it is chosen at run time.
    pub fn register(&self, target: Target) -> Register {
        let Target::Slot(slot) = target else { unreachable!("a sampler or a view has a slot") };
        let declared = &self.declared[slot.declared];
        declared.register(match slot.number {
            Index::Fixed(number) => number,
            Index::Computed(_) => declared.slots.first,
        })
    }

    /// The position of a declaration that the program only implies.
    fn imply(&mut self, declared: Declared) -> Result<usize> {
        let known = self.declared.iter().position(|known| *known == declared);
        let position = known.unwrap_or_else(|| {
            self.declared.push(declared);
            self.declared.len() - 1
        });
        Limit::BINDINGS.check(position).map(|()| position)
    }
}

/// What an instruction says of its `t#` or `u#`.
fn stated_layout(ins: &Instruction) -> Result<Layout> {
    let (dimension, stride) = ins.dimension.ok_or(Fault::Resource("to state its dimension"))?;
    Ok(match dimension {
        Dimension::RawBuffer => Layout::Raw,
        Dimension::StructuredBuffer => Layout::Structured { stride: stride.into() },
        _ => {
            let return_types = ins.return_types.unwrap_or([ReturnType::Float; 4]);
            Layout::Typed { dimension, samples: 0, return_types }
        }
    })
}

impl Lifter<'_> {
    /// What the resource or sampler operand at `position` names.
    pub fn target(&mut self, ins: &Instruction, position: usize) -> Result<Target> {
        let (operand, role) = (&ins.operands[position], ins.opcode.roles()[position]);
        if !role.accepts(operand.kind) {
            return Err(Fault::Operand(operand.kind));
        }
        let slot = match operand.kind {
            OperandKind::Rasterizer => return Ok(Target::Rasterizer),
            OperandKind::Shared if operand.relatives.is_none() => {
                let register = operand.index(0);
                let shared = self.globals.shared.iter().find(|it| it.register == register);
                return Ok(Target::Shared(
                    *shared.ok_or(Fault::Undeclared(operand.kind, register))?,
                ));
            }
            OperandKind::Sampler => {
                self.slot(operand, RegisterClass::Sampler, || Ok(Object::Sampler))
            }
            OperandKind::Resource => self.slot(operand, RegisterClass::Resource, || {
                stated_layout(ins).map(Object::Resource)
            }),
            kind @ OperandKind::Uav => {
                self.slot(operand, RegisterClass::Unordered, || Err(Fault::Operand(kind)))
            }
            kind => Err(Fault::Operand(kind)),
        };
        slot.map(Target::Slot)
    }

    /// The slot that an operand names. A class instance may name any; `implied` says what is there.
    #[inline]
    fn slot(
        &mut self,
        operand: &Operand,
        class: RegisterClass,
        implied: impl FnOnce() -> Result<Object>,
    ) -> Result<Slot> {
        let has_ranges = self.program.model.has_ranges();
        let number = self.index(operand, usize::from(has_ranges))?;
        let declared = if operand.relative(0).is_none() {
            let id = operand.index(0);
            let mut all = self.bindings.declared.iter();
            let found = all.position(|it| it.slots.id == id && it.object.class() == class);
            found.ok_or(Fault::Undeclared(operand.kind, id))?
        } else if has_ranges {
            return Err(Fault::Operand(operand.kind));
        } else {
            let slots =
                Slots { id: Declared::IMPLIED, first: 0, last: slot_count(class) - 1, space: 0 };
            self.bindings.imply(Declared { slots, object: implied()? })?
        };
        let Slots { first, last, .. } = self.bindings.declared[declared].slots;
        let is_settled = first == last && matches!(number, Index::Computed(_));
        let number = if is_settled { Index::Fixed(first) } else { number };
        Ok(Slot { declared, number, non_uniform: operand.non_uniform })
    }

    /// The bound slots that `slot` may be, if code must choose among them.
    fn candidates(&self, slot: Slot) -> Result<Option<Vec<u32>>> {
        let (Index::Computed(_), Some(bound)) = (slot.number, &self.options.bound) else {
            return Ok(None);
        };
        let (all, own) = (&self.bindings.declared, self.bindings.declared[slot.declared]);
        let holds_another_layout = |register: &Register| {
            matches!(own.object, Object::Resource(_))
                && own.slots.id == Declared::IMPLIED
                && all.iter().any(|other| {
                    other.slots.id != Declared::IMPLIED
                        && other.register(other.slots.first) == *register
                        && other.object != own.object
                })
        };
        let within = bound.range(own.register(own.slots.first)..=own.register(own.slots.last));
        let numbers: Vec<_> =
            within.filter(|it| !holds_another_layout(it)).map(|it| it.index).collect();
        Limit::CHOICES.check(numbers.len())?;
        Ok(Some(numbers))
    }

    /// Lets `body` lift an instruction, once for each slot that `target` may be. Where the slot
    /// turns out to be empty, the results are zero.
    pub fn for_slot(
        &mut self,
        ins: &Instruction,
        target: Target,
        body: &mut dyn FnMut(&mut Self, Target) -> Result,
    ) -> Result {
        let Target::Slot(slot @ Slot { number: Index::Computed(selector), .. }) = target else {
            return body(self, target);
        };
        let Some(numbers) = self.candidates(slot)? else { return body(self, target) };
        self.choose(selector, &numbers, &mut |lifter, number| match number {
            Some(number) => {
                body(lifter, Target::Slot(Slot { number: Index::Fixed(number), ..slot }))
            }
            None => ins.destinations().try_for_each(|(_, operand)| lifter.write(operand, ZEROS)),
        })
    }
}
