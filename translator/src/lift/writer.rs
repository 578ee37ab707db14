//! Writes SPIR-V words into one buffer for each section of the module.
//!
//! Every method takes `&self`, so that a lowering can be written as one nested expression.

use rustc_hash::FxHashMap;
use spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op as Glsl, Op, StorageClass,
};
use std::cell::{Cell, RefCell};

/// The name of every module's entry point.
pub const ENTRY: &str = "main";

/// A result id. The default stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub u32);

impl Id {
    pub const NONE: Self = Self(0);
}

// Nearly every module needs these, so they are always declared, under fixed ids.
const GLSL: Id = Id(1);
pub const VOID: Id = Id(2);
pub const PROCEDURE: Id = Id(3);
pub const BOOL: Id = Id(4);
pub const UINT: Id = Id(5);
pub const INT: Id = Id(9);
pub const FLOAT: Id = Id(13);
const FIRST_FREE: u32 = 17;

/// The type of `count` components of [`UINT`], [`INT`] or [`FLOAT`].
pub const fn vector(scalar: Id, count: usize) -> Id {
    Id(scalar.0 + count as u32 - 1)
}

pub const fn scalar_type(scalar: d3d11::Scalar) -> Id {
    match scalar {
        d3d11::Scalar::Float => FLOAT,
        d3d11::Scalar::Int => INT,
        d3d11::Scalar::Uint => UINT,
    }
}

/// An id, or a Rust number that stands for a constant of its type.
pub trait Arg: Copy {
    fn id(self, writer: &Writer) -> Id;
}

impl Arg for Id {
    #[inline]
    fn id(self, _: &Writer) -> Id {
        self
    }
}

impl Arg for u32 {
    #[inline]
    fn id(self, writer: &Writer) -> Id {
        writer.constant(UINT, self)
    }
}

impl Arg for f32 {
    #[inline]
    fn id(self, writer: &Writer) -> Id {
        writer.constant(FLOAT, self.to_bits())
    }
}

impl Arg for f64 {
    fn id(self, writer: &Writer) -> Id {
        let bits = self.to_bits();
        writer.intern_typed(Op::Constant, writer.double(), &[bits as u32, (bits >> 32) as u32])
    }
}

/// The first word of an instruction of `words` words in all.
#[inline]
pub const fn head(op: Op, words: usize) -> u32 {
    (words as u32) << 16 | op as u32
}

#[derive(Default)]
struct Section(RefCell<Vec<u32>>);

impl Section {
    fn with_capacity(words: usize) -> Self {
        Self(RefCell::new(Vec::with_capacity(words)))
    }

    /// Appends an instruction whose operands are `first` and then `rest`.
    #[inline(always)]
    fn push(&self, op: Op, first: &[u32], rest: &[u32]) {
        let mut words = self.0.borrow_mut();
        words.push(head(op, 1 + first.len() + rest.len()));
        words.extend_from_slice(first);
        words.extend_from_slice(rest);
    }

    #[inline(always)]
    fn extend(&self, instructions: &[u32]) {
        self.0.borrow_mut().extend_from_slice(instructions);
    }
}

fn string(text: &str) -> impl Iterator<Item = u32> {
    let byte = |at| text.as_bytes().get(at).copied().unwrap_or(0);
    (0..=text.len())
        .step_by(4)
        .map(move |at| u32::from_le_bytes([0, 1, 2, 3].map(|i| byte(at + i))))
}

fn push_with_string(words: &mut Vec<u32>, op: Op, before: &[u32], text: &str, after: &[u32]) {
    words.push(head(op, 2 + before.len() + text.len() / 4 + after.len()));
    words.extend_from_slice(before);
    words.extend(string(text));
    words.extend_from_slice(after);
}

/// The extension that brings a capability which is not in SPIR-V 1.6.
fn extension(capability: Capability) -> Option<&'static str> {
    match capability {
        Capability::StencilExportEXT => Some("SPV_EXT_shader_stencil_export"),
        Capability::FragmentFullyCoveredEXT => Some("SPV_EXT_fragment_fully_covered"),
        Capability::FragmentShaderPixelInterlockEXT => Some("SPV_EXT_fragment_shader_interlock"),
        _ => None,
    }
}

type Operands = smallvec::SmallVec<[u32; 8]>;

/// A module under construction.
pub struct Writer {
    next: Cell<u32>,
    /// The id of the entry point.
    pub entry: Id,
    /// The `OpString` that lines refer to, once there is one.
    file: Cell<Id>,
    capabilities: RefCell<smallvec::SmallVec<[Capability; 12]>>,
    modes: Section,
    decorations: Section,
    globals: Section,
    variables: Section,
    /// Finished functions other than the entry point.
    functions: Section,
    /// The function being written.
    code: Section,
    /// Declarations of two operands, which are most of them.
    pairs: RefCell<FxHashMap<(Op, u32, u32), Id>>,
    others: RefCell<FxHashMap<(Op, Operands), Id>>,
}

impl Writer {
    /// An empty module, with room for a program of this many instructions.
    pub fn new(instructions: usize) -> Self {
        let pairs = FxHashMap::with_capacity_and_hasher(56, Default::default());
        let writer = Self {
            next: Cell::new(FIRST_FREE + 1),
            entry: Id(FIRST_FREE),
            file: Cell::default(),
            capabilities: RefCell::default(),
            modes: Section::with_capacity(32),
            decorations: Section::with_capacity(128 + 8 * instructions),
            globals: Section::with_capacity(256),
            variables: Section::with_capacity(32),
            functions: Section::default(),
            code: Section::with_capacity(256 + 96 * instructions),
            pairs: RefCell::new(pairs),
            others: RefCell::default(),
        };
        writer.require(Capability::Shader);
        writer
    }

    #[inline]
    pub fn id(&self) -> Id {
        self.ids(1)
    }

    /// The first of `count` fresh ids in a row.
    #[inline]
    pub fn ids(&self, count: u32) -> Id {
        Id(self.next.replace(self.next.get() + count))
    }

    #[inline]
    pub fn id_count(&self) -> usize {
        self.next.get() as usize
    }

    pub fn variable_count(&self) -> usize {
        self.variables.0.borrow().len()
    }

    pub fn require(&self, capability: Capability) {
        let mut capabilities = self.capabilities.borrow_mut();
        if !capabilities.contains(&capability) {
            capabilities.push(capability);
        }
    }

    pub fn requires(&self, capability: Capability) -> bool {
        self.capabilities.borrow().contains(&capability)
    }

    pub fn mode(&self, mode: ExecutionMode, literals: &[u32]) {
        self.modes.push(Op::ExecutionMode, &[self.entry.0, mode as u32], literals);
    }

    pub fn decorate(&self, target: Id, decoration: Decoration, literals: &[u32]) {
        self.decorations.push(Op::Decorate, &[target.0, decoration as u32], literals);
    }

    /// The module, whose entry point is the function being written.
    pub fn finish(&self, model: ExecutionModel) -> Vec<u32> {
        const VERSION_1_6: u32 = 0x0001_0600;
        let sections = [&self.decorations, &self.globals, &self.functions, &self.code];
        let variables = self.variables.0.borrow();
        let body: usize = sections.iter().map(|section| section.0.borrow().len()).sum();
        let mut words = Vec::with_capacity(256 + variables.len() + body);
        words.extend([spirv::MAGIC_NUMBER, VERSION_1_6, 0, self.next.get(), 0]);
        let capabilities = self.capabilities.borrow();
        for &capability in capabilities.iter() {
            words.extend([head(Op::Capability, 2), capability as u32]);
        }
        for name in capabilities.iter().copied().filter_map(extension) {
            push_with_string(&mut words, Op::Extension, &[], name, &[]);
        }
        push_with_string(&mut words, Op::ExtInstImport, &[GLSL.0], "GLSL.std.450", &[]);
        let (addressing, memory) = (spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        words.extend([head(Op::MemoryModel, 3), addressing as u32, memory as u32]);
        let entry = [model as u32, self.entry.0];
        push_with_string(&mut words, Op::EntryPoint, &entry, ENTRY, &variables);
        words.extend_from_slice(&self.modes.0.borrow());
        if self.file.get() != Id::NONE {
            push_with_string(&mut words, Op::String, &[self.file.get().0], "dxbc", &[]);
        }
        words.extend_from_slice(&self.decorations.0.borrow());
        push_fixed_types(&mut words);
        for section in [&self.globals, &self.functions, &self.code] {
            words.extend_from_slice(&section.0.borrow());
        }
        words
    }
}

fn push_fixed_types(words: &mut Vec<u32>) {
    words.extend([head(Op::TypeVoid, 2), VOID.0]);
    words.extend([head(Op::TypeFunction, 3), PROCEDURE.0, VOID.0]);
    words.extend([head(Op::TypeBool, 2), BOOL.0]);
    words.extend([head(Op::TypeInt, 4), UINT.0, 32, 0]);
    words.extend([head(Op::TypeInt, 4), INT.0, 32, 1]);
    words.extend([head(Op::TypeFloat, 3), FLOAT.0, 32]);
    for scalar in [UINT, INT, FLOAT] {
        for count in 2..=4 {
            words.extend([
                head(Op::TypeVector, 4),
                vector(scalar, count).0,
                scalar.0,
                count as u32,
            ]);
        }
    }
}

/// Types, constants and variables.
impl Writer {
    /// A constant of a 32-bit type, interned by its bits.
    pub fn constant(&self, ty: Id, bits: u32) -> Id {
        *self.pairs.borrow_mut().entry((Op::Constant, ty.0, bits)).or_insert_with(|| {
            let id = self.id();
            self.globals.extend(&[head(Op::Constant, 4), ty.0, id.0, bits]);
            id
        })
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

/// Functions and their instructions.
impl Writer {
    /// Starts a function, and its first block.
    pub fn begin_function(&self, id: Id) {
        self.code.extend(&[head(Op::Function, 5), VOID.0, id.0, 0, PROCEDURE.0]);
        self.label(self.id());
    }

    /// Sets the function being written aside, so that another can be written.
    pub fn suspend(&self) -> Vec<u32> {
        self.code.0.take()
    }

    /// Files the function just written, and goes on with one that was set aside.
    pub fn resume(&self, suspended: Vec<u32>) {
        self.functions.extend(&self.code.0.replace(suspended));
    }

    /// How many words the function being written has.
    pub fn position(&self) -> usize {
        self.code.0.borrow().len()
    }

    /// Replaces words of the function being written.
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
    pub fn uint(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.binary(op, UINT, a, b)
    }

    /// A comparison.
    pub fn test(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.binary(op, BOOL, a, b)
    }

    /// 32-bit float arithmetic, exactly as written.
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

    pub fn glsl2(&self, op: Glsl, ty: Id, a: impl Arg, b: impl Arg) -> Id {
        let (a, b, id) = (a.id(self), b.id(self), self.id());
        self.words(&[head(Op::ExtInst, 7), ty.0, id.0, GLSL.0, op as u32, a.0, b.0]);
        id
    }

    pub fn glsl3(&self, op: Glsl, ty: Id, [a, b, c]: [Id; 3]) -> Id {
        self.result(Op::ExtInst, ty, &[GLSL.0, op as u32, a.0, b.0, c.0])
    }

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

    pub fn bitcast(&self, ty: Id, a: Id) -> Id {
        self.unary(Op::Bitcast, ty, a)
    }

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

    pub fn load(&self, ty: Id, pointer: Id) -> Id {
        self.unary(Op::Load, ty, pointer)
    }

    pub fn store(&self, pointer: Id, value: impl Arg) {
        self.words(&[head(Op::Store, 3), pointer.0, value.id(self).0]);
    }

    /// A pointer to a `pointee` inside what `base` points at.
    #[inline]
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
