//! Functions and their instructions.

use super::{Arg, BOOL, FLOAT, GLSL, Id, PROCEDURE, UINT, VOID, Writer, head, vector};
use spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op, StorageClass};

impl Writer {
    /// Starts a function, and its first block.
    pub fn begin_function(&self, id: Id) {
        self.code.extend(&[head(Op::Function, 5), VOID.0, id.0, 0, PROCEDURE.0]);
        self.label(self.id());
    }

    /// Files the function that starts at a position, so that the one before it can go on.
    pub fn file_function(&self, start: usize) {
        let mut code = self.code.0.borrow_mut();
        self.functions.extend(&code[start..]);
        code.truncate(start);
    }

    /// Where the next word of code goes.
    pub fn position(&self) -> usize {
        self.code.0.borrow().len()
    }

    /// Replaces words of code.
    pub fn splice(&self, range: std::ops::Range<usize>, words: &[u32]) {
        self.code.0.borrow_mut().splice(range, words.iter().copied());
    }

    pub fn line(&self, line: usize) {
        if self.file.get() == Id::NONE {
            self.file.set(self.id());
        }
        self.emit(Op::Line, &[self.file.get().0, line as u32, 0]);
    }

    /// Whole instructions, ready made.
    #[inline(always)]
    pub fn words(&self, words: &[u32]) {
        self.code.extend(words);
    }

    /// An instruction without a result.
    #[inline]
    pub fn emit(&self, op: Op, operands: &[u32]) {
        self.code.push(op, operands, &[]);
    }

    /// An instruction with a result.
    #[inline(always)]
    pub fn result(&self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(op, &[ty.0, id.0], operands);
        id
    }

    pub fn label(&self, label: Id) {
        self.words(&[head(Op::Label, 2), label.0]);
    }

    pub fn branch(&self, label: Id) {
        self.words(&[head(Op::Branch, 2), label.0]);
    }

    #[inline]
    pub fn unary(&self, op: Op, ty: Id, a: impl Arg) -> Id {
        let (a, id) = (a.id(self), self.id());
        self.words(&[head(op, 4), ty.0, id.0, a.0]);
        id
    }

    #[inline]
    pub fn binary(&self, op: Op, ty: Id, a: impl Arg, b: impl Arg) -> Id {
        let (a, b, id) = (a.id(self), b.id(self), self.id());
        self.words(&[head(op, 5), ty.0, id.0, a.0, b.0]);
        id
    }

    /// Integer arithmetic or logic.
    #[inline]
    pub fn uint(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.binary(op, UINT, a, b)
    }

    /// A comparison.
    #[inline]
    pub fn test(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.binary(op, BOOL, a, b)
    }

    /// 32-bit float arithmetic, exactly as written.
    #[inline]
    pub fn float(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.exact(self.binary(op, FLOAT, a, b))
    }

    /// Forbids fusing or reordering the instruction that gave `result`.
    #[inline]
    pub fn exact(&self, result: Id) -> Id {
        let decoration = Decoration::NoContraction as u32;
        self.decorations.extend(&[head(Op::Decorate, 3), result.0, decoration]);
        result
    }

    #[inline]
    pub fn select(&self, ty: Id, test: Id, then: impl Arg, otherwise: impl Arg) -> Id {
        let (then, otherwise, id) = (then.id(self), otherwise.id(self), self.id());
        self.words(&[head(Op::Select, 6), ty.0, id.0, test.0, then.0, otherwise.0]);
        id
    }

    pub fn glsl(&self, op: Glsl, ty: Id, a: Id) -> Id {
        let id = self.id();
        self.words(&[head(Op::ExtInst, 6), ty.0, id.0, GLSL.0, op as u32, a.0]);
        id
    }

    #[inline]
    pub fn glsl2(&self, op: Glsl, ty: Id, a: impl Arg, b: impl Arg) -> Id {
        let (a, b, id) = (a.id(self), b.id(self), self.id());
        self.words(&[head(Op::ExtInst, 7), ty.0, id.0, GLSL.0, op as u32, a.0, b.0]);
        id
    }

    pub fn glsl3(&self, op: Glsl, ty: Id, [a, b, c]: [Id; 3]) -> Id {
        self.result(Op::ExtInst, ty, &[GLSL.0, op as u32, a.0, b.0, c.0])
    }

    #[inline]
    pub fn umin(&self, a: impl Arg, b: impl Arg) -> Id {
        self.glsl2(Glsl::UMin, UINT, a, b)
    }

    /// Replaces the top `unused` bits with copies of the bit below them.
    pub fn extend_sign(&self, bits: Id, unused: impl Arg) -> Id {
        self.uint(Op::ShiftRightArithmetic, self.uint(Op::ShiftLeftLogical, bits, unused), unused)
    }

    /// An instruction that asks about an image.
    pub fn query(&self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.require(Capability::ImageQuery);
        self.result(op, ty, operands)
    }

    #[inline]
    pub fn bitcast(&self, ty: Id, a: Id) -> Id {
        self.unary(Op::Bitcast, ty, a)
    }

    #[inline]
    pub fn extract(&self, ty: Id, composite: Id, index: usize) -> Id {
        let id = self.id();
        self.words(&[head(Op::CompositeExtract, 5), ty.0, id.0, composite.0, index as u32]);
        id
    }

    /// Component `index` of a value of `count` components, where one component is a scalar.
    pub fn component(&self, scalar: Id, value: Id, count: usize, index: usize) -> Id {
        if count == 1 { value } else { self.extract(scalar, value, index) }
    }

    /// A vector of these components, or the scalar if there is only one.
    pub fn construct(&self, scalar: Id, components: &[Id]) -> Id {
        if let [only] = components {
            return *only;
        }
        let id = self.id();
        let ty = vector(scalar, components.len());
        self.words(&[head(Op::CompositeConstruct, 3 + components.len()), ty.0, id.0]);
        self.code.0.borrow_mut().extend(components.iter().map(|component| component.0));
        id
    }

    #[inline]
    pub fn load(&self, ty: Id, pointer: Id) -> Id {
        self.unary(Op::Load, ty, pointer)
    }

    pub fn store(&self, pointer: Id, value: impl Arg) {
        self.words(&[head(Op::Store, 3), pointer.0, value.id(self).0]);
    }

    /// A pointer to a `pointee` inside what `base` points at.
    #[inline(always)]
    pub fn chain(&self, class: StorageClass, pointee: Id, base: Id, indices: &[Id]) -> Id {
        if indices.is_empty() {
            return base;
        }
        let (ty, id) = (self.pointer(class, pointee), self.id());
        self.words(&[head(Op::AccessChain, 4 + indices.len()), ty.0, id.0, base.0]);
        self.code.0.borrow_mut().extend(indices.iter().map(|index| index.0));
        id
    }
}
