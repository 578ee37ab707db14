//! What a shader asks of the pipeline that its results on one driver need not show.

mod dxbc;
mod spirv;

pub(crate) use spirv::covers_group_memory;

use d3d11::Register;
use std::{cmp::Ordering, collections::BTreeSet};

/// How a shader orders its work and takes derivatives, whatever its language.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// How it uses its `u#` and its group's memory. An array counts as its first register.
    pub accesses: BTreeSet<(Memory, Access)>,
    /// Whether threads ever wait for each other in a way that orders the group's memory.
    pub orders_group_memory: bool,
    /// Whether it uses subgroups, which tie its results to the driver's layout of threads.
    pub uses_subgroups: bool,
    /// Whether depth and stencil are tested and written before it runs.
    pub tests_early: bool,
    /// How it promises that the depth which it writes compares with the rasteriser's, if not equal.
    pub depth_promise: Option<Ordering>,
    /// Whether it asks a texture for its number of samples.
    pub counts_samples: bool,
    /// Whether an index could leave an array, with a result that its language leaves open.
    pub may_stray: bool,
    /// Whether it may discard its pixel.
    pub discards: bool,
    /// Whether it emits vertices to a stream other than the first, which only stream output takes.
    pub has_side_streams: bool,
    /// The kinds of derivative that it takes explicitly.
    pub derivatives: BTreeSet<Derivative>,
}

/// Memory that several invocations can write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    /// A `u#`.
    View(Register),
    /// The hidden counter of a `u#`.
    Counter(Register),
    /// Any that a thread group shares.
    Group,
}

/// A use of [`Memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// A load, even an atomic one.
    Read,
    /// A store, even an atomic one.
    Write,
    /// Both in one step.
    Atomic,
}

/// Which pixels of a quad a derivative is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Derivative {
    /// The same pair for the whole quad.
    Coarse,
    /// Those of each pixel's own row or column.
    Fine,
    /// The driver chooses.
    Either,
}

impl Effects {
    /// Whether it uses some memory in some way.
    pub fn does(&self, access: Access, memory: Memory) -> bool {
        self.accesses.contains(&(memory, access))
    }

    /// The memory that it both reads and writes, through which one thread can hear from another.
    pub fn channels(&self) -> impl Iterator<Item = Memory> {
        let is_channel = |&&(memory, access): &&(Memory, Access)| match access {
            Access::Read => self.does(Access::Write, memory),
            Access::Write => false,
            Access::Atomic => true,
        };
        self.accesses.iter().filter(is_channel).map(|&(memory, _)| memory)
    }
}
