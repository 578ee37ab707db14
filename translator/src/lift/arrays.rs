//! Arrays of words in private or shared memory: `x#`, `g#` and `icb`.

use super::Lifter;
use super::error::{Fault, Result};
use super::operands::{Index, each_lane};
use super::values::Lanes;
use super::writer::{Arg, Id, UINT, Writer};
use crate::{Mask, Operand};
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

impl Lifter<'_> {
    /// The array of an `x#`, and the first word of the element.
    fn indexable_temp(&mut self, operand: &Operand) -> Result<(Array, Index)> {
        let register = operand.index(0);
        let declared = self.locals.indexable_temps.iter().find(|(of, _)| *of == register);
        let &(_, array) = declared.ok_or(Fault::Undeclared(operand.kind, register))?;
        let start = match self.index(operand, 1)? {
            Index::Fixed(index) if index < array.length => Index::Fixed(index * array.width),
            Index::Fixed(index) => return Err(Fault::OutOfRange(operand.kind, index)),
            Index::Computed(index) => Index::Computed(array.start(self.w, index)),
        };
        Ok((array, start))
    }

    pub fn read_indexable_temp(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        let (array, start) = self.indexable_temp(operand)?;
        Ok(self.load_element(array, start, mask))
    }

    fn word_of(&self, array: Array, start: Index, lane: usize) -> Id {
        array.pointer(self.w, start.offset(self.w, lane as u32).id(self.w))
    }

    /// Components of the element that starts at a word. Those that it lacks are zero.
    pub fn load_element(&mut self, array: Array, start: Index, mask: Mask) -> Lanes {
        each_lane(Mask(mask.0 & Mask::first(array.width as usize).0), |lane| {
            self.values.untyped(self.w.load(UINT, self.word_of(array, start, lane)))
        })
    }

    #[inline(never)]
    pub fn read_immediate_constants(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        let (w, elements) = (self.w, self.globals.immediate_constants);
        Ok(match self.index(operand, 0)? {
            Index::Fixed(index) => {
                let element = elements.get(index as usize).unwrap_or(&[0; 4]);
                each_lane(mask, |lane| self.values.literal(element[lane]))
            }
            Index::Computed(index) => {
                // Drivers take far less time to compile a table for each component than one for all.
                let index = w.umin(index, elements.len() as u32);
                each_lane(mask, |lane| {
                    let table = self.immediate_tables[lane].get_or_insert_with(|| {
                        Array::table(w, &Vec::from_iter(elements.iter().map(|it| [it[lane]])))
                    });
                    self.values.untyped(w.load(UINT, table.pointer(w, index)))
                })
            }
        })
    }

    #[inline(never)]
    pub fn write_indexable_temp(&mut self, operand: &Operand, lanes: Lanes) -> Result {
        let (array, start) = self.indexable_temp(operand)?;
        for lane in operand.mask().lanes().filter(|&lane| lane < array.width as usize) {
            self.w.store(self.word_of(array, start, lane), self.values.bits(lanes[lane]));
        }
        Ok(())
    }
}
