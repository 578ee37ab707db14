//! The variable, set and binding of each slot in use.

use super::{Slot, slot_count};
use crate::lift::Lifter;
use crate::lift::error::{Limit, Result};
use crate::lift::operands::Index;
use crate::lift::writer::{Arg, Id, UINT, Writer, vector};
use d3d11::{Descriptor, DescriptorKind as Kind, RegisterClass};
use spirv::{Capability, Decoration, Op, StorageClass};

/// Where the bindings of `cb#`, `s#`, `t#`, `u#` and counters start.
const CONSTANTS: u32 = 0;
const SAMPLERS: u32 = 16;
const RESOURCES: u32 = 32;
const UNORDERED: u32 = 160;
const COUNTERS: u32 = 224;
/// Where those of any other slot start.
const OTHERS: u32 = 288;

/// A descriptor whose variable is declared last, when a constant buffer's size is known.
struct Used {
    declared: usize,
    variable: Id,
    /// The type of one slot, but for a constant buffer.
    ty: Id,
    descriptor: Descriptor,
}

#[derive(Default)]
pub struct Descriptors {
    used: Vec<Used>,
    /// The type of every raw or structured buffer.
    words: Option<Id>,
}

/// A descriptor's variable, and which of its elements is meant if it is an array.
#[derive(Clone, Copy)]
pub struct Element {
    pub variable: Id,
    pub index: Option<Id>,
    pub non_uniform: bool,
}

/// A pointer to an image, a sampler or a storage block.
#[derive(Clone, Copy)]
pub struct Handle {
    pub pointer: Id,
    pub non_uniform: bool,
}

impl Handle {
    /// Marks what was made from the handle, where it may differ between invocations.
    pub fn derived(self, w: &Writer, id: Id) -> Id {
        if self.non_uniform {
            w.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// A pointer to a word of a storage block.
    pub fn word(self, w: &Writer, word: Id) -> Id {
        self.derived(w, w.chain(StorageClass::StorageBuffer, UINT, self.pointer, &[0.id(w), word]))
    }
}

fn storage_class(kind: Kind) -> StorageClass {
    match kind {
        Kind::UniformBuffer(_) => StorageClass::Uniform,
        Kind::StorageBuffer | Kind::Counter => StorageClass::StorageBuffer,
        _ => StorageClass::UniformConstant,
    }
}

/// What it takes to index an array of descriptors: at run time, and differently in each invocation.
fn indexing(kind: Kind) -> [Capability; 2] {
    use Capability::*;
    match kind {
        Kind::UniformBuffer(_) => {
            [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
        }
        Kind::StorageBuffer | Kind::Counter => {
            [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
        }
        Kind::UniformTexelBuffer(_) => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        Kind::StorageTexelBuffer(_) => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        Kind::StorageImage(..) => {
            [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing]
        }
        _ => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
    }
}

impl Descriptors {
    pub fn words_block(&mut self, w: &Writer) -> Id {
        *self.words.get_or_insert_with(|| w.block(UINT, 4, None))
    }

    /// The variable of a descriptor like `wanted`, which is added if it is new.
    fn variable(&mut self, w: &Writer, declared: usize, ty: Id, wanted: Descriptor) -> Result<Id> {
        let is_same = |used: &&mut Used| {
            used.declared == declared
                && used.ty == ty
                && used.descriptor.register == wanted.register
                && (used.descriptor.kind == Kind::Counter) == (wanted.kind == Kind::Counter)
        };
        if let Some(used) = self.used.iter_mut().find(is_same) {
            if let (Kind::UniformBuffer(size), Kind::UniformBuffer(needed)) =
                (&mut used.descriptor.kind, wanted.kind)
            {
                *size = needed.max(*size);
            }
            return Ok(used.variable);
        }
        let (variable, binding) = (w.id(), self.binding(&wanted));
        self.used.push(Used {
            declared,
            variable,
            ty,
            descriptor: Descriptor { binding, ..wanted },
        });
        Limit::BINDINGS.check(self.used.len()).map(|()| variable)
    }

    fn binding(&self, descriptor: &Descriptor) -> u32 {
        let register = descriptor.register;
        let start = match register.class {
            RegisterClass::Constants => CONSTANTS,
            RegisterClass::Sampler => SAMPLERS,
            RegisterClass::Resource => RESOURCES,
            RegisterClass::Unordered if descriptor.kind == Kind::Counter => COUNTERS,
            RegisterClass::Unordered => UNORDERED,
        };
        let in_set =
            || self.used.iter().map(|used| &used.descriptor).filter(|it| it.set == descriptor.set);
        let own = (register.index < slot_count(register.class)).then(|| start + register.index);
        own.filter(|&own| in_set().all(|other| other.binding != own)).unwrap_or_else(|| {
            OTHERS + in_set().filter(|other| other.binding >= OTHERS).count() as u32
        })
    }

    /// Declares every variable.
    pub fn finish(&mut self, w: &Writer) -> Vec<Descriptor> {
        let declare = |Used { variable, ty, descriptor, .. }| {
            let one = match descriptor.kind {
                Kind::UniformBuffer(bytes) => w.block(vector(UINT, 4), 16, Some(bytes / 16)),
                _ => ty,
            };
            let ty = match descriptor.count {
                0 => {
                    w.require(Capability::RuntimeDescriptorArray);
                    w.intern_type(Op::TypeRuntimeArray, &[one.0])
                }
                1 => one,
                count => w.array(one, count),
            };
            w.declare_variable(variable, storage_class(descriptor.kind), ty, None);
            w.decorate(variable, Decoration::DescriptorSet, &[descriptor.set]);
            w.decorate(variable, Decoration::Binding, &[descriptor.binding]);
            match (descriptor.register.class, descriptor.kind) {
                (RegisterClass::Unordered, _) => w.decorate(variable, Decoration::Coherent, &[]),
                (_, Kind::StorageBuffer) => w.decorate(variable, Decoration::NonWritable, &[]),
                _ => {}
            }
            descriptor
        };
        self.used.drain(..).map(declare).collect()
    }
}

impl Lifter<'_> {
    /// A range is one array of descriptors, unless the options say which slots are bound.
    pub(super) fn element(&mut self, slot: Slot, kind: Kind, ty: Id) -> Result<Element> {
        let (w, declared) = (self.w, self.bindings.declared[slot.declared]);
        let (first, last) = (declared.slots.first, declared.slots.last);
        let is_array = first != last && self.options.bound.is_none();
        let (number, count, index) = match slot.number {
            // FXC lets a constant index run past its range, to the slots that follow.
            Index::Fixed(number) if !is_array || !(first..=last).contains(&number) => {
                (number, 1, None)
            }
            number => {
                let count = if last == u32::MAX { 0 } else { last - first + 1 };
                (first, count, Some(number.offset(w, first.wrapping_neg())))
            }
        };
        let computed = matches!(index, Some(Index::Computed(_)));
        let (non_uniform, [dynamic, varying]) = (computed && slot.non_uniform, indexing(kind));
        if computed {
            w.require(if non_uniform { varying } else { dynamic });
        }
        if non_uniform {
            w.require(Capability::ShaderNonUniform);
        }
        let register = declared.register(number);
        let wanted = Descriptor { set: register.space, binding: 0, register, count, kind };
        let variable = self.bindings.descriptors.variable(w, slot.declared, ty, wanted)?;
        Ok(Element { variable, index: index.map(|index| index.id(w)), non_uniform })
    }

    pub(super) fn handle(&mut self, slot: Slot, kind: Kind, ty: Id) -> Result<Handle> {
        let Element { variable, index, non_uniform } = self.element(slot, kind, ty)?;
        let pointer = self.w.chain(storage_class(kind), ty, variable, index.as_slice());
        let handle = Handle { pointer, non_uniform };
        handle.derived(self.w, pointer);
        Ok(handle)
    }
}
