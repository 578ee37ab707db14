//! Arrays of words in private or shared memory: `x#`, `g#` and `icb`.

use super::writer::{Arg, Id, UINT, Writer};
use spirv::{Op, StorageClass};

/// An array of `length` elements, each of `width` words.
#[derive(Clone, Copy)]
pub struct Array {
    variable: Id,
    class: StorageClass,
    pub length: u32,
    pub width: u32,
}

impl Array {
    /// An array that starts at zero, so that reading it too early gives the same on every run.
    pub fn zeroed(w: &Writer, class: StorageClass, length: u32, width: u32) -> Self {
        let ty = w.array(UINT, length * width);
        let variable = w.variable(class, ty, Some(w.intern_typed(Op::ConstantNull, ty, &[])));
        Self { variable, class, length, width }
    }

    /// A table of constants, followed by an element of zeros for every index past them.
    pub fn table<const WIDTH: usize>(w: &Writer, elements: &[[u32; WIDTH]]) -> Self {
        let words = elements.as_flattened().iter().chain(&[0; WIDTH]);
        let constants: Vec<u32> = words.map(|word| word.id(w).0).collect();
        let (class, ty) = (StorageClass::Private, w.array(UINT, constants.len() as u32));
        let contents = w.intern_typed(Op::ConstantComposite, ty, &constants);
        let variable = w.variable(class, ty, Some(contents));
        Self { variable, class, length: elements.len() as u32 + 1, width: WIDTH as u32 }
    }

    /// The first word of an element. Robust access does not cover these arrays, so an index past
    /// the end gives the last.
    pub fn start(self, w: &Writer, index: Id) -> Id {
        w.uint(Op::IMul, w.umin(index, self.length - 1), self.width)
    }

    /// A pointer to a word, which must be in range.
    pub fn pointer(self, w: &Writer, word: Id) -> Id {
        w.chain(self.class, UINT, self.variable, &[word])
    }
}
