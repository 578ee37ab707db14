//! Raw and structured access to buffers and shared memory, and `sync`.

use super::access::Access;
use crate::lift::Lifter;
use crate::lift::bindings::View;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::{Index, each_lane};
use crate::lift::values::{Lanes, Value};
use crate::lift::writer::{Arg, Id, UINT};
use crate::{Barrier, Opcode};
use d3d11::Stage;
use spirv::{MemoryAccess, MemorySemantics as Semantics, Op, Scope};

/// A word past the end of any buffer, yet far from where a byte offset wraps back into range.
const BEYOND: u32 = 1 << 29;

impl Lifter<'_> {
    /// The word at a byte offset.
    fn word_at(&mut self, bytes: Value) -> Index {
        match self.values.as_literal(bytes) {
            Some(bytes) => Index::Fixed((bytes / 4).min(BEYOND)),
            None => {
                let word = self.w.uint(Op::ShiftRightLogical, self.values.bits(bytes), 2);
                Index::Computed(self.w.umin(word, BEYOND))
            }
        }
    }

    /// The word at an address: a byte offset, or a structure's index and a byte offset within it.
    pub(super) fn address(&mut self, view: View, first: Value, second: Value) -> Result<Index> {
        let Some(stride) = view.stride()? else { return Ok(self.word_at(first)) };
        let w = self.w;
        let start = w.uint(Op::IMul, w.umin(self.values.bits(first), BEYOND / stride), stride);
        Ok(match self.word_at(second) {
            Index::Fixed(word) => Index::Computed(start).offset(w, word),
            Index::Computed(word) => Index::Computed(w.uint(Op::IAdd, start, word)),
        })
    }

    fn accessed_address(&mut self, access: Access) -> Result<Index> {
        let structured = matches!(access.opcode, Opcode::LdStructured | Opcode::StoreStructured);
        if access.view.stride()?.is_some() != structured {
            let needed = if structured { "a structured buffer" } else { "a raw buffer" };
            return Err(Fault::Resource(needed));
        }
        let first = self.scalar(access.ins, access.first_source)?;
        let second = self.scalar(access.ins, access.first_source + usize::from(structured))?;
        self.address(access.view, first, second)
    }

    pub(super) fn word_pointer(&self, view: View, word: Index) -> Id {
        match view {
            View::Shared(shared) => {
                shared.words.pointer(self.w, word.at_most(self.w, shared.words.length - 1))
            }
            View::Buffer(buffer) => buffer.handle.word(self.w, word.id(self.w)),
            View::Image(_) | View::Rasterizer => unreachable!("only words have an address"),
        }
    }

    pub(super) fn load_words(&mut self, access: Access) -> Result<Lanes> {
        let (w, start) = (self.w, self.accessed_address(access)?);
        // Otherwise a load past the end may give what was just stored there, and dropped.
        let volatile = matches!(access.view, View::Buffer(buffer) if buffer.writable);
        let flags = if volatile { MemoryAccess::VOLATILE } else { MemoryAccess::NONE };
        Ok(access.swizzled(each_lane(access.components(), |lane| {
            let pointer = self.word_pointer(access.view, start.offset(w, lane as u32));
            self.values.untyped(w.result(Op::Load, UINT, &[pointer.0, flags.bits()]))
        })))
    }

    pub(super) fn store_words(&mut self, access: Access) -> Result {
        let (ins, start) = (access.ins, self.accessed_address(access)?);
        let mask = ins.operands[0].mask();
        let data = self.source(ins, ins.operands.len() - 1, mask)?;
        for lane in mask.lanes() {
            let pointer = self.word_pointer(access.view, start.offset(self.w, lane as u32));
            self.w.store(pointer, self.values.bits(data[lane]));
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, barrier: Barrier) -> Result {
        if barrier.threads || barrier.shared {
            self.expect_stage(Stage::Compute)?;
        }
        let mut semantics = Semantics::empty();
        if barrier.shared {
            semantics |= Semantics::ACQUIRE_RELEASE | Semantics::WORKGROUP_MEMORY;
        }
        if barrier.uav_group || barrier.uav_global {
            semantics |=
                Semantics::ACQUIRE_RELEASE | Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY;
        }
        let within_group = self.program.stage == Stage::Compute && !barrier.uav_global;
        let scope = if within_group { Scope::Workgroup } else { Scope::Device };
        let operands =
            [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|word| word.id(self.w).0);
        if barrier.threads {
            self.w.emit(Op::ControlBarrier, &operands);
        } else if !semantics.is_empty() {
            self.w.emit(Op::MemoryBarrier, &operands[1..]);
        }
        Ok(())
    }
}
