//! The constant buffers, views, samplers and shared memory that operands name.

use super::{Reader, Result, malformed, unsupported};
use crate::{Error, Header, Layout, Memory, Op, Value};
use d3d11::{Register, RegisterClass};
use std::collections::{BTreeMap, BTreeSet};
use translator::{Declaration, Dimension, Opcode, Operand, OperandKind, Program, Role, Slots};

/// The most slots of a range that is indexed at run time.
const MAX_CHOICES: u32 = 32;
const MAX_SHARED_WORDS: u32 = 8 << 10;
const MAX_THREADS: u32 = 1024;
/// The most memories that a shader writes. Direct3D has 64 `u#`, each with a counter.
const MAX_WRITTEN: usize = 1024;

/// What a shader declares, by the kind and the first index of the operands that name it.
pub struct Bindings {
    ranges: BTreeMap<(OperandKind, u32), Range>,
    shared: BTreeMap<u32, Binding>,
}

#[derive(Clone, Copy)]
struct Range {
    class: RegisterClass,
    slots: Slots,
    layout: Option<Layout>,
    is_coherent: bool,
}

/// One slot, or a `g#`.
#[derive(Clone, Copy)]
pub struct Binding {
    pub memory: Memory,
    /// `None` for a constant buffer and a sampler.
    pub layout: Option<Layout>,
    /// Whether an address is in bytes, with no element.
    pub is_raw: bool,
}

/// A stride that no structure has, which marks a raw buffer until a slot is picked.
const RAW: Layout = Layout::Words { stride: 0 };

impl Binding {
    fn new(memory: Memory, layout: Option<Layout>) -> Self {
        let is_raw = layout == Some(RAW);
        Self {
            memory,
            layout: if is_raw { Some(Layout::Words { stride: 1 }) } else { layout },
            is_raw,
        }
    }

    pub fn register(self) -> Result<Register> {
        match self.memory {
            Memory::View(register) => Ok(register),
            _ => Err(malformed("cannot use shared memory")),
        }
    }
}

impl Range {
    fn register(self, index: u32) -> Register {
        Register { class: self.class, space: self.slots.space, index }
    }

    fn slot(self, index: u32) -> Result<Binding> {
        match (self.slots.first..=self.slots.last).contains(&index) {
            true => Ok(Binding::new(Memory::View(self.register(index)), self.layout)),
            false => Err(malformed("names a slot outside its range")),
        }
    }

    fn choices(self) -> Result<std::ops::RangeInclusive<u32>> {
        match self.slots.last.wrapping_sub(self.slots.first) < MAX_CHOICES {
            true => Ok(self.slots.first..=self.slots.last),
            false => Err(unsupported("a run-time index into a long range of slots")),
        }
    }
}

fn structure(bytes: u32) -> Result<Layout> {
    match bytes > 0 && bytes.is_multiple_of(4) {
        true => Ok(Layout::Words { stride: bytes / 4 }),
        false => Err(Error::Malformed(format!("it declares a structure of {bytes} bytes"))),
    }
}

fn layout_of(declared: translator::Layout) -> Result<Layout> {
    match declared {
        translator::Layout::Raw => Ok(RAW),
        translator::Layout::Structured { stride } => structure(stride),
        translator::Layout::Typed { dimension: Dimension::Buffer, .. } => Ok(Layout::Typed),
        translator::Layout::Typed { dimension, .. } => dimension
            .shape()
            .map(Layout::Texels)
            .ok_or_else(|| Error::Malformed(format!("it declares a typed view as {dimension}"))),
    }
}

impl Bindings {
    /// It also fills in the header's threads and shared memory.
    pub fn new(code: &Program, header: &mut Header) -> Result<Self> {
        let (mut ranges, mut shared) = (BTreeMap::new(), BTreeMap::new());
        for declaration in code.declarations() {
            let mut bind = |kind, class, slots: Slots, layout, is_coherent| {
                ranges.entry((kind, slots.id)).or_insert(Range {
                    class,
                    slots,
                    layout,
                    is_coherent,
                });
            };
            let mut share = |register, layout, bytes: u32| {
                let memory = Memory::Shared(header.shared.len() as u32);
                shared.entry(register).or_insert(Binding::new(memory, Some(layout)));
                header.shared.push(bytes / 4);
            };
            match *declaration {
                Declaration::ConstantBuffer { slots, .. } => {
                    bind(OperandKind::ConstantBuffer, RegisterClass::Constants, slots, None, false);
                }
                Declaration::Sampler { slots, .. } => {
                    bind(OperandKind::Sampler, RegisterClass::Sampler, slots, None, false);
                }
                Declaration::Resource { slots, layout } => {
                    let layout = Some(layout_of(layout)?);
                    bind(OperandKind::Resource, RegisterClass::Resource, slots, layout, false);
                }
                Declaration::Uav { slots, layout, flags } => {
                    let (layout, is_coherent) = (Some(layout_of(layout)?), flags.globally_coherent);
                    bind(OperandKind::Uav, RegisterClass::Unordered, slots, layout, is_coherent);
                }
                Declaration::SharedRaw { register, bytes } => share(register, RAW, bytes),
                Declaration::SharedStructured { register, stride, count } => {
                    share(register, structure(stride)?, stride.saturating_mul(count));
                }
                Declaration::ThreadGroup(size) => header.threads = size,
                _ => {}
            }
        }
        let words = header.shared.iter().copied().fold(0, u32::saturating_add);
        let threads = header.threads.into_iter().fold(1, u32::saturating_mul);
        let too_large = |what, limit| Err(Error::TooLarge { what, limit: limit as usize });
        match threads {
            0 => Err(Error::Malformed("its group has no threads".to_owned())),
            _ if threads > MAX_THREADS => too_large("threads in a group", MAX_THREADS),
            _ if words > MAX_SHARED_WORDS => too_large("words of shared memory", MAX_SHARED_WORDS),
            _ => Ok(Self { ranges, shared }),
        }
    }

    /// The memories that some instruction writes. One that names none is refused when it is read.
    pub fn written(&self, code: &Program) -> Result<Vec<Memory>> {
        let mut written = BTreeSet::new();
        for instruction in &code.instructions {
            let Some((_, operand)) = instruction.roles().find(|it| it.0 == Role::Memory) else {
                continue;
            };
            let Some(range) = self.ranges.get(&(operand.kind, operand.index(0))) else {
                written.extend(self.shared.get(&operand.index(0)).map(|it| it.memory));
                continue;
            };
            let memory = match instruction.opcode {
                Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume => Memory::Counter,
                _ => Memory::View,
            };
            let slots = match operand.relative(1) {
                Some(_) => range.choices()?,
                None => code.slot_of(operand)..=code.slot_of(operand),
            };
            written.extend(slots.map(|slot| memory(range.register(slot))));
        }
        match written.len() {
            ..=MAX_WRITTEN => Ok(written.into_iter().collect()),
            _ => Err(Error::TooLarge { what: "memories that it writes", limit: MAX_WRITTEN }),
        }
    }

    /// The `u#` that are globally coherent.
    pub fn coherent(&self) -> Vec<Slots> {
        self.ranges.values().filter(|it| it.is_coherent).map(|it| it.slots).collect()
    }
}

impl Reader<'_> {
    /// What `read` gives for the slot that an operand names. It also gets the condition for that slot.
    pub(super) fn with_slot<const N: usize>(
        &mut self,
        operand: &Operand,
        mut read: impl FnMut(&mut Self, Binding, Value) -> Result<[Value; N]>,
    ) -> Result<[Value; N]> {
        let undeclared = || malformed("uses a slot that is not declared");
        let (always, has_ranges) = (self.flow.truth(true), self.code.model.has_ranges());
        if operand.relative(0).is_some() {
            return Err(unsupported("class linkage"));
        }
        if operand.kind == OperandKind::Shared {
            let binding = *self.bindings.shared.get(&operand.index(0)).ok_or_else(undeclared)?;
            return read(self, binding, always);
        }
        let key = (operand.kind, operand.index(0));
        let range = *self.bindings.ranges.get(&key).ok_or_else(undeclared)?;
        if !has_ranges || operand.relative(1).is_none() {
            return read(self, range.slot(self.code.slot_of(operand))?, always);
        }
        let index = self.index(operand, 1, 0)?;
        let mut chosen = [self.undefined(); N];
        for slot in range.choices()?.rev() {
            self.spend(N)?;
            let is_chosen = self.flow.with(Op::IEqual, index, slot);
            let values = read(self, range.slot(slot)?, is_chosen)?;
            for (rest, value) in chosen.iter_mut().zip(values) {
                *rest = self.flow.op(Op::Select, &[is_chosen, value, *rest]);
            }
        }
        Ok(chosen)
    }
}
