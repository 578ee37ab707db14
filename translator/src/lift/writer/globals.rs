//! Types, constants and variables.

use super::{Arg, Id, UINT, Writer, head};
use spirv::{Capability, Decoration, Op, StorageClass};

impl Writer {
    /// A constant of a 32-bit type, interned by its bits.
    pub fn constant(&self, ty: Id, bits: u32) -> Id {
        *self.constants.borrow_mut().entry(u64::from(ty.0) << 32 | u64::from(bits)).or_insert_with(
            || {
                let id = self.id();
                self.globals.extend(&[head(Op::Constant, 4), ty.0, id.0, bits]);
                id
            },
        )
    }

    /// A type of two operands.
    fn intern_pair(&self, op: Op, a: u32, b: u32) -> Id {
        *self.pairs.borrow_mut().entry((op, a, b)).or_insert_with(|| self.new_type(op, &[a, b]))
    }

    /// A type that is declared once, however often it is asked for.
    pub fn intern_type(&self, op: Op, operands: &[u32]) -> Id {
        let mut others = self.others.borrow_mut();
        *others.entry((op, operands.into())).or_insert_with(|| self.new_type(op, operands))
    }

    /// A constant that is declared once, however often it is asked for.
    pub fn intern_typed(&self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let key = [ty.0].into_iter().chain(operands.iter().copied()).collect();
        *self.others.borrow_mut().entry((op, key)).or_insert_with(|| {
            let id = self.id();
            self.globals.push(op, &[ty.0, id.0], operands);
            id
        })
    }

    fn new_type(&self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(op, &[id.0], operands);
        id
    }

    pub fn double(&self) -> Id {
        self.require(Capability::Float64);
        self.intern_type(Op::TypeFloat, &[64])
    }

    pub fn pointer(&self, class: StorageClass, pointee: Id) -> Id {
        self.intern_pair(Op::TypePointer, class as u32, pointee.0)
    }

    pub fn array(&self, element: Id, length: u32) -> Id {
        self.intern_pair(Op::TypeArray, element.0, length.id(self).0)
    }

    /// A new buffer block that holds one array, which is unbounded if it has no length.
    pub fn block(&self, element: Id, stride: u32, length: Option<u32>) -> Id {
        let array = match length {
            Some(length) => self.new_type(Op::TypeArray, &[element.0, length.id(self).0]),
            None => self.new_type(Op::TypeRuntimeArray, &[element.0]),
        };
        self.decorate(array, Decoration::ArrayStride, &[stride]);
        let block = self.new_type(Op::TypeStruct, &[array.0]);
        self.decorate(block, Decoration::Block, &[]);
        self.decorations.push(Op::MemberDecorate, &[block.0, 0], &[Decoration::Offset as u32, 0]);
        block
    }

    pub fn variable(&self, class: StorageClass, ty: Id, initial: Option<Id>) -> Id {
        let id = self.id();
        self.declare_variable(id, class, ty, initial);
        id
    }

    /// Declares a variable under an id that code may already use.
    pub fn declare_variable(&self, id: Id, class: StorageClass, ty: Id, initial: Option<Id>) {
        let (pointer, initial) = (self.pointer(class, ty), initial.map(|value| value.0));
        self.globals.push(Op::Variable, &[pointer.0, id.0, class as u32], initial.as_slice());
        self.variables.extend(&[id.0]);
    }

    /// A private word that starts at zero.
    pub fn private_word(&self) -> Id {
        self.variable(StorageClass::Private, UINT, Some(0.id(self)))
    }
}
