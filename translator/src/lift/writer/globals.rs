//! Types, constants and variables.

use super::{Arg, Id, UINT, Writer, head};
use spirv::{Capability, Decoration, Op, StorageClass};

impl Writer {
    /// A constant of a 32-bit type, interned by its bits.
    #[inline]
    pub fn constant(&self, ty: Id, bits: u32) -> Id {
        self.intern_short(Op::Constant, ty.0, bits)
    }

    #[inline]
    pub fn pointer(&self, class: StorageClass, pointee: Id) -> Id {
        self.intern_short(Op::TypePointer, class as u32, pointee.0)
    }

    /// A constant or a pointer type. Most lookups are for these, whose operands fit in one key.
    fn intern_short(&self, op: Op, small: u32, word: u32) -> Id {
        let key = u64::from(small << 16 | op as u32) << 32 | u64::from(word);
        let known = self.short.borrow().get(&key).copied();
        known.unwrap_or_else(|| self.declare_short(key, op, small, word))
    }

    #[inline(never)]
    fn declare_short(&self, key: u64, op: Op, small: u32, word: u32) -> Id {
        let id = self.id();
        let [first, second] = if op == Op::Constant { [small, id.0] } else { [id.0, small] };
        self.globals.extend(&[head(op, 4), first, second, word]);
        self.short.borrow_mut().insert(key, id);
        id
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

    #[inline(always)]
    fn new_type(&self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(op, &[id.0], operands);
        id
    }

    pub fn double(&self) -> Id {
        self.require(Capability::Float64);
        self.intern_type(Op::TypeFloat, &[64])
    }

    pub fn array(&self, element: Id, length: u32) -> Id {
        self.intern_type(Op::TypeArray, &[element.0, length.id(self).0])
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

    #[inline]
    pub fn variable(&self, class: StorageClass, ty: Id, initial: Option<Id>) -> Id {
        let id = self.id();
        self.declare_variable(id, class, ty, initial);
        id
    }

    /// Declares a variable under an id that code may already use.
    #[inline]
    pub fn declare_variable(&self, id: Id, class: StorageClass, ty: Id, initial: Option<Id>) {
        let operands = [self.pointer(class, ty).0, id.0, class as u32];
        match initial {
            Some(value) => self.globals.push(Op::Variable, &operands, &[value.0]),
            None => self.globals.push(Op::Variable, &operands, &[]),
        }
        self.variables.extend(&[id.0]);
    }

    /// A private word that starts at zero.
    pub fn private_word(&self) -> Id {
        self.variable(StorageClass::Private, UINT, Some(0.id(self)))
    }
}
