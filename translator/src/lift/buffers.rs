//! The memory that a translation works in. Allocating it would slow a small shader
//! down, so each thread keeps it for the next.

use super::{registers::Registers, values::Forms, writer::Writer};
use std::cell::RefCell;

/// A longer program gets buffers of its own, so that a thread keeps only a few megabytes.
const MOST_INSTRUCTIONS: usize = 4096;

/// Each part is emptied when a translation begins.
#[derive(Default)]
pub struct Buffers {
    pub writer: Writer,
    pub registers: Registers,
    pub forms: Vec<Forms>,
}

thread_local!(static KEPT: RefCell<Buffers> = RefCell::default());

impl Buffers {
    /// What `translate` gives, in buffers for a program of this many instructions.
    pub fn lend<T>(instructions: usize, translate: impl FnOnce(&mut Self) -> T) -> T {
        match instructions {
            ..=MOST_INSTRUCTIONS => KEPT.with_borrow_mut(translate),
            _ => translate(&mut Self::default()),
        }
    }
}
