//! Constants, variables and execution modes.

use super::{
    Object, Reader, Sharing,
    image::Handle,
    is_among, malformed,
    parse::{Id, Instruction, Parsed},
    pointer::{Pointer, Root},
    types::{Kind, Packing, Placed, Type},
    unsupported,
};
use crate::{Error, Memory};
use d3d11::{Descriptor, DescriptorKind, Module, RegisterClass};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, MemorySemantics, Op as Spv, StorageClass};
use std::{collections::BTreeSet, rc::Rc};

/// Above the 64 slots of Direct3D 11.1, and the variables that fit in its shared memory.
const MAX_MEMORIES: usize = 256;

/// The memories that a module might write.
pub fn writable(module: &Module, parsed: &Parsed) -> BTreeSet<Memory> {
    let is_shared = |it: &&Instruction| {
        it.op == Spv::Variable && it.words.get(2) == Some(&(StorageClass::Workgroup as u32))
    };
    let shared = (0..).zip(parsed.globals.iter().filter(is_shared));
    let views =
        module.descriptors.iter().filter(|it| it.register.class == RegisterClass::Unordered);
    let views = views.flat_map(memories);
    shared.map(|(at, _)| Memory::Shared(at)).chain(views).take(MAX_MEMORIES).collect()
}

fn memories(descriptor: &Descriptor) -> impl Iterator<Item = Memory> {
    let slots = 0..descriptor.count.min(MAX_MEMORIES as u32);
    slots.filter_map(|nth| Some(Handle::new(descriptor).nth(nth)?.memory()))
}

impl Reader<'_> {
    pub(super) fn read_globals(&mut self) -> Result<(), Error> {
        let parsed = self.parsed;
        let mut threads = None;
        for &instruction in &parsed.globals {
            if is_among(instruction.op, Spv::TypeVoid, Spv::TypeForwardPointer) {
                self.declare_type(instruction)?;
                continue;
            }
            self.execute(instruction)?;
            if let [_, id, ..] = *instruction.words
                && parsed.notes(id).built_in()? == Some(BuiltIn::WorkgroupSize)
            {
                threads = self.words(id)?.iter().map(|&it| self.literal(it)).collect();
            }
        }
        self.is_zeroing &= !self.header().shared.is_empty();
        self.header().clears_shared = self.is_zeroing;
        for mode in &parsed.modes {
            use ExecutionMode::*;
            let ([_, mode], operands) = mode.split()?;
            // A constant that is the built-in overrides the mode.
            match ExecutionMode::from_u32(mode).ok_or_else(|| unsupported("an execution mode"))? {
                LocalSize => threads = threads.or(Some(operands.to_vec())),
                LocalSizeId => {
                    let sizes = operands.iter().map(|&it| self.constant(it));
                    threads = threads.or(Some(sizes.collect::<Result<_, _>>()?));
                }
                OriginUpperLeft
                | EarlyFragmentTests
                | StencilRefReplacingEXT
                | DepthReplacing
                | DepthGreater
                | DepthLess
                | DepthUnchanged
                | DenormFlushToZero
                | SignedZeroInfNanPreserve
                | RoundingModeRTE => {}
                mode => return Err(unsupported(format_args!("the execution mode {mode:?}"))),
            }
        }
        if self.module.stage == d3d11::Stage::Compute {
            let threads = threads.and_then(|it| <[u32; 3]>::try_from(it).ok());
            let threads = threads.filter(|it| !it.contains(&0));
            self.header().threads = threads.ok_or_else(|| malformed("its groups have no size"))?;
        }
        Ok(())
    }

    pub(super) fn variable(
        &mut self,
        instruction: Instruction,
        id: Id,
        ty: &Type,
    ) -> Result<Object, Error> {
        use StorageClass::*;
        let (Kind::Pointer(ty), ([class], initial)) = (&ty.kind, instruction.split()?) else {
            return Err(malformed("a variable is no pointer"));
        };
        let root = match (StorageClass::from_u32(class), initial) {
            (Some(class @ (Function | Private | Output)), _) => {
                let first = self.allocate(ty.size()?)?;
                if class == Output {
                    self.declare_outputs(id, ty, first)?;
                }
                Root::Variables(first)
            }
            (Some(Input), []) => Root::Inputs(self.inputs(id, ty)?.into()),
            (Some(Workgroup), []) => {
                let memory = Memory::Shared(self.header().shared.len() as u32);
                let words = ty.size()? as u32;
                self.header().shared.push(words);
                self.share(memory, MemorySemantics::WORKGROUP_MEMORY, false);
                let stride = if let Kind::Array(element, _) = &ty.kind { element.words } else { 1 };
                Root::Memory { memory, stride: stride.max(1) }
            }
            (Some(UniformConstant | Uniform | StorageBuffer), []) => return self.resource(id, ty),
            (class, _) => {
                let class = class.ok_or_else(|| malformed("a storage class is unknown"))?;
                return Err(unsupported(format_args!("such a {class:?} variable")));
            }
        };
        let pointer = Pointer::new(root, Placed { ty: ty.clone(), packing: Packing::Tight });
        if let &[initial] = initial {
            self.store(&pointer, &self.words(initial)?)?;
        }
        Ok(Object::Pointer(pointer))
    }

    fn resource(&mut self, id: Id, ty: &Rc<Type>) -> Result<Object, Error> {
        let notes = self.parsed.notes(id);
        let address = [Decoration::DescriptorSet, Decoration::Binding].map(|it| notes.number(it));
        let mut descriptors = self.module.descriptors.iter();
        let descriptor = descriptors.find(|it| [it.set, it.binding].map(Some) == address);
        let descriptor =
            descriptor.ok_or_else(|| malformed(format_args!("nothing is bound to %{id}")))?;

        let block = ty.elements().map_or(ty, |it| it.0);
        let is_block = matches!(block.kind, Kind::Struct(_));
        let is_coherent = |at| self.parsed.member_notes(block.id, at).has(Decoration::Coherent);
        let is_coherent =
            notes.has(Decoration::Coherent) || is_block && (0..block.parts()).all(is_coherent);
        let class =
            if is_block { MemorySemantics::UNIFORM_MEMORY } else { MemorySemantics::IMAGE_MEMORY };
        memories(descriptor).for_each(|memory| self.share(memory, class, is_coherent));
        self.slot(Handle::new(descriptor), ty)
    }

    /// What a variable of a type stands for, or an element of an array of resources.
    pub(super) fn slot(&self, handle: Handle, ty: &Rc<Type>) -> Result<Object, Error> {
        let placed = Placed { ty: ty.clone(), packing: Packing::BLOCK };
        let root = match (&ty.kind, handle.memory()) {
            (Kind::Opaque, _) => return Ok(Object::Handle(handle)),
            (Kind::Array(..), _) => Root::Slots(handle),
            (_, Memory::View(register)) if register.class == RegisterClass::Constants => {
                Root::Constants(register)
            }
            (_, memory) => {
                let (first, start) = self.part(&placed, 0)?;
                let has_elements = (ty.parts(), start) == (1, 0)
                    && matches!(first.ty.kind, Kind::Array(_, None))
                    && handle.kind != DescriptorKind::Counter;
                let stride = if has_elements { self.element(&first)?.1.max(1) } else { 1 };
                Root::Memory { memory, stride }
            }
        };
        Ok(Object::Pointer(Pointer::new(root, placed)))
    }

    /// Notes how a variable shares a memory. A barrier has to suit every variable of it.
    fn share(&mut self, memory: Memory, class: MemorySemantics, is_coherent: bool) {
        let sharing = self.sharing.entry(memory).or_insert(Sharing { class, is_coherent });
        sharing.class |= class;
        sharing.is_coherent &= is_coherent;
    }
}
