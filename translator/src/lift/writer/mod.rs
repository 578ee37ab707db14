//! Writes SPIR-V words into one buffer for each section of the module.
//!
//! Every method takes `&self`, so that a lowering can be written as one nested expression.

mod code;
mod flush;
mod globals;

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op};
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
/// The entry point, which has the last fixed id.
pub const ENTRY_ID: Id = Id(17);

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

/// The words of a string, which ends with at least one zero.
fn string(text: &str) -> impl Iterator<Item = u32> {
    let (whole, rest) = text.as_bytes().as_chunks();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().copied().map(u32::from_le_bytes).chain([last])
}

#[inline(always)]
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
#[derive(Default)]
pub struct Writer {
    next: Cell<u32>,
    /// The `OpString` that lines refer to, once there is one.
    file: Cell<Id>,
    capabilities: RefCell<smallvec::SmallVec<[Capability; 12]>>,
    /// What precedes the decorations. It is written last.
    header: Section,
    modes: Section,
    decorations: Section,
    globals: Section,
    variables: Section,
    /// Finished functions other than the entry point.
    functions: Section,
    /// The function being written, after any that it has interrupted.
    code: Section,
    /// 32-bit constants and pointer types.
    short: RefCell<FxHashMap<u64, Id>>,
    /// Every other type and constant that is interned.
    others: RefCell<FxHashMap<(Op, Operands), Id>>,
}

impl Writer {
    /// Starts an empty module, with room for a program of this many instructions.
    pub fn begin(&mut self, instructions: usize) {
        let Self { next, file, capabilities, short, others, .. } = self;
        (*next, *file) = (Cell::new(ENTRY_ID.0 + 1), Cell::default());
        *capabilities.get_mut() = smallvec::smallvec![Capability::Shader];
        short.get_mut().clear();
        others.get_mut().clear();
        let Self { header, decorations, globals, functions, code, modes, variables, .. } = self;
        for section in [header, modes, decorations, globals, variables, functions, code] {
            section.0.get_mut().clear();
        }
        self.decorations.0.get_mut().reserve(10 * instructions);
        self.code.0.get_mut().reserve(64 * instructions);
    }

    #[inline]
    pub fn id(&self) -> Id {
        Id(self.next.replace(self.next.get() + 1))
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

    #[inline(always)]
    pub fn mode(&self, mode: ExecutionMode, literals: &[u32]) {
        self.modes.push(Op::ExecutionMode, &[ENTRY_ID.0, mode as u32], literals);
    }

    #[inline(always)]
    pub fn decorate(&self, target: Id, decoration: Decoration, literals: &[u32]) {
        self.decorations.push(Op::Decorate, &[target.0, decoration as u32], literals);
    }

    /// The module, whose entry point is the function being written.
    pub fn finish(&self, model: ExecutionModel) -> Vec<u32> {
        const VERSION_1_6: u32 = 0x0001_0600;
        let variables = self.variables.0.borrow();
        let words = &mut *self.header.0.borrow_mut();
        words.extend([spirv::MAGIC_NUMBER, VERSION_1_6, 0, self.next.get(), 0]);
        let capabilities = self.capabilities.borrow();
        for &capability in capabilities.iter() {
            words.extend([head(Op::Capability, 2), capability as u32]);
        }
        for name in capabilities.iter().copied().filter_map(extension) {
            push_with_string(words, Op::Extension, &[], name, &[]);
        }
        push_with_string(words, Op::ExtInstImport, &[GLSL.0], "GLSL.std.450", &[]);
        let (addressing, memory) = (spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
        words.extend([head(Op::MemoryModel, 3), addressing as u32, memory as u32]);
        let entry = [model as u32, ENTRY_ID.0];
        push_with_string(words, Op::EntryPoint, &entry, ENTRY, &variables);
        words.extend_from_slice(&self.modes.0.borrow());
        if self.file.get() != Id::NONE {
            push_with_string(words, Op::String, &[self.file.get().0], "dxbc", &[]);
        }
        let [decorations, globals, functions] =
            [&self.decorations, &self.globals, &self.functions].map(|section| section.0.borrow());
        let (vectors, mut code) = (FIXED_VECTORS.as_flattened(), self.code.0.borrow_mut());
        let parts = [&words[..], &decorations, FIXED_TYPES, vectors, &globals, &functions, &code];
        if code.len() < LONG_CODE {
            return parts.concat();
        }
        let front = parts[..parts.len() - 1].concat();
        code.splice(..0, front);
        std::mem::take(&mut code)
    }
}

/// Moving this many words up within their buffer costs less than the fresh pages of a copy.
const LONG_CODE: usize = 1 << 15;

#[rustfmt::skip]
const FIXED_TYPES: &[u32] = &[
    head(Op::TypeVoid, 2), VOID.0,
    head(Op::TypeFunction, 3), PROCEDURE.0, VOID.0,
    head(Op::TypeBool, 2), BOOL.0,
    head(Op::TypeInt, 4), UINT.0, 32, 0,
    head(Op::TypeInt, 4), INT.0, 32, 1,
    head(Op::TypeFloat, 3), FLOAT.0, 32,
];

#[rustfmt::skip]
const FIXED_VECTORS: &[[u32; 4]] = &[
    vector_type(UINT, 2), vector_type(UINT, 3), vector_type(UINT, 4),
    vector_type(INT, 2), vector_type(INT, 3), vector_type(INT, 4),
    vector_type(FLOAT, 2), vector_type(FLOAT, 3), vector_type(FLOAT, 4),
];

const fn vector_type(scalar: Id, count: usize) -> [u32; 4] {
    [head(Op::TypeVector, 4), vector(scalar, count).0, scalar.0, count as u32]
}
