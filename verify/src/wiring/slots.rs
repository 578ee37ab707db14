//! Gives a port's resources the registers that the original has them in.

use super::{Bounds, Run};
use d3d11::{Binding, Format, Register, RegisterClass, Sampler};
use ir::{Access, Memory, Op};
use std::collections::BTreeMap;

/// The slots of one side of a stage.
pub struct Slots<'a> {
    run: &'a Run<'a>,
    bounds: Bounds<'a>,
    side: usize,
}

impl<'a> Slots<'a> {
    pub fn new(run: &'a Run, bounds: Bounds<'a>, side: usize) -> Self {
        Self { run, bounds, side }
    }

    /// The first of the original's registers that holds what this one does.
    pub fn register(&self, own: Register) -> Option<Register> {
        let binding = |side: usize, register: Register| {
            let unbound = (register.class == RegisterClass::Sampler).then(Sampler::default);
            self.bounds[side].bindings.get(&register).cloned().or(unbound.map(Binding::Sampler))
        };
        let wanted = match binding(self.side, own) {
            Some(binding) if self.side == 1 => self.run.as_original(&binding)?,
            Some(binding) => binding,
            None => return binding(0, own).is_none().then_some(own),
        };
        let declared = self.bounds[0].shader.interface().resources.iter().map(|it| it.register);
        let mut theirs = declared.chain(self.bounds[0].bindings.keys().copied());
        theirs.find(|it| it.class == own.class && binding(0, *it).as_ref() == Some(&wanted))
    }

    pub fn memory(&self, memory: Memory) -> Result<Memory, Register> {
        moved_memory(memory, |own| self.register(own).ok_or(own))
    }

    /// An operation in the original's registers, or else the register that has no place there.
    pub fn op(&self, op: Op) -> Result<Op, Register> {
        moved(op, |own| self.register(own).ok_or(own))
    }

    /// Whether two of its `u#` hold one resource, which its program takes to be two.
    pub fn has_aliases(&self) -> bool {
        let bindings = self.bounds[self.side].bindings.iter();
        let views = Vec::from_iter(bindings.filter(|it| it.0.class == RegisterClass::Unordered));
        (1..views.len()).any(|at| views[..at].iter().any(|it| it.1 == views[at].1))
    }

    /// The format of each of the original's typed `u#`.
    pub fn formats(&self) -> BTreeMap<Register, Format> {
        let format = |(&register, binding): (&Register, &Binding)| match binding {
            Binding::Buffer(view) => Some((register, view.format?)),
            Binding::Texture(view) => Some((register, view.format)),
            Binding::Sampler(_) => None,
        };
        let written =
            self.bounds[0].bindings.iter().filter(|it| it.0.class == RegisterClass::Unordered);
        written.filter_map(format).collect()
    }
}

fn moved_memory(
    memory: Memory,
    register: impl Fn(Register) -> Result<Register, Register>,
) -> Result<Memory, Register> {
    Ok(match memory {
        Memory::View(own) => Memory::View(register(own)?),
        Memory::Counter(own) => Memory::Counter(register(own)?),
        Memory::Shared(_) => memory,
    })
}

/// An operation with other registers in the place of its own.
pub fn moved(
    op: Op,
    register: impl Fn(Register) -> Result<Register, Register>,
) -> Result<Op, Register> {
    let memory = |own| moved_memory(own, &register);
    let access = |own: Access| memory(own.memory).map(|memory| Access { memory, ..own });
    Ok(match op {
        Op::Constant(own) => Op::Constant(register(own)?),
        Op::Sample(mut it) => {
            (it.texture, it.sampler) = (register(it.texture)?, register(it.sampler)?);
            Op::Sample(it)
        }
        Op::Query(own, query) => Op::Query(register(own)?, query),
        // What loads from it has the last word.
        Op::Initial(own) => Op::Initial(memory(own).unwrap_or(own)),
        Op::Load(own) => Op::Load(access(own)?),
        Op::Store(own) => Op::Store(access(own)?),
        Op::Atomic(own, atomic) => Op::Atomic(access(own)?, atomic),
        Op::Fence(own, fence) => Op::Fence(memory(own)?, fence),
        Op::Index(bounds) => {
            let moved =
                |own: ir::Extent| Some(ir::Extent { memory: memory(own.memory).ok()?, ..own });
            Op::Index(ir::Bounds { extent: bounds.extent.and_then(moved), ..bounds })
        }
        op => op,
    })
}
