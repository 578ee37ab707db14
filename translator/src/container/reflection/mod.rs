//! Reflection: the names and types that the source gave to resources. Games often strip it.

mod parse;

pub(super) use parse::parse;

use crate::{Dimension, ReturnType, program::named};
use d3d11::{Register, RegisterClass};

named! {
    /// What kind of object a [`Binding`] is in the source.
    BindingKind {
        ConstantBuffer = 0 "cbuffer",
        TextureBuffer = 1 "tbuffer",
        Texture = 2 "texture",
        Sampler = 3 "sampler",
        TypedUav = 4 "typed UAV",
        Structured = 5 "StructuredBuffer",
        RwStructured = 6 "RWStructuredBuffer",
        ByteAddress = 7 "ByteAddressBuffer",
        RwByteAddress = 8 "RWByteAddressBuffer",
        Append = 9 "AppendStructuredBuffer",
        Consume = 10 "ConsumeStructuredBuffer",
        RwStructuredWithCounter = 11 "RWStructuredBuffer with counter",
    }
}

named! {
    /// What a [`Buffer`] describes.
    BufferKind {
        Constants = 0 "cbuffer",
        Texture = 1 "tbuffer",
        Interfaces = 2 "interfaces",
        Element = 3 "element of",
    }
}

named! {
    /// The form of a [`Type`].
    TypeClass {
        Scalar = 0 "scalar",
        Vector = 1 "vector",
        RowMajorMatrix = 2 "row_major",
        ColumnMajorMatrix = 3 "column_major",
        Object = 4 "object",
        Struct = 5 "struct",
        InterfaceClass = 6 "class",
        InterfacePointer = 7 "interface",
    }
}

named! {
    /// The components of a [`Type`]. All but doubles take 32 bits; `Void` stands for whatever is
    /// not a number.
    BaseType {
        Void = 0 "void",
        Bool = 1 "bool",
        Int = 2 "int",
        Float = 3 "float",
        Uint = 19 "uint",
        Double = 39 "double",
        Min8Float = 52 "min8float",
        Min10Float = 53 "min10float",
        Min16Float = 54 "min16float",
        Min12Int = 55 "min12int",
        Min16Int = 56 "min16int",
        Min16Uint = 57 "min16uint",
    }
}

/// The names and types of a shader's resources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reflection {
    /// The compiler that made it.
    pub creator: String,
    /// The resources.
    pub bindings: Vec<Binding>,
    /// The members of constant buffers, and the elements of structured buffers.
    pub buffers: Vec<Buffer>,
}

impl Reflection {
    /// The resource whose slots include this one.
    pub fn binding(&self, register: Register) -> Option<&Binding> {
        self.bindings.iter().find(|binding| {
            let first = binding.register;
            let step = register.index.checked_sub(first.index);
            (first.class, first.space) == (register.class, register.space)
                && step.is_some_and(|step| binding.count == 0 || step < binding.count)
        })
    }

    /// The members of the constant buffer in this slot, or the one `$Element` of a structured one.
    pub fn buffer(&self, register: Register) -> Option<&Buffer> {
        let name = &self.binding(register)?.name;
        let is_constants = register.class == RegisterClass::Constants;
        self.buffers.iter().find(|buffer| {
            buffer.name == *name && (buffer.kind == BufferKind::Constants) == is_constants
        })
    }
}

/// A named resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: BindingKind,
    /// Its first slot.
    pub register: Register,
    /// How many slots it takes, or 0 if it is unbounded.
    pub count: u32,
    /// Its dimension.
    pub dimension: Dimension,
    /// The type of a typed resource's components.
    pub return_type: Option<ReturnType>,
    /// How many components a typed resource has.
    pub components: u32,
}

/// The layout of a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// The name of its [`Binding`].
    pub name: String,
    /// What it describes.
    pub kind: BufferKind,
    /// Its size in bytes.
    pub size: u32,
    /// Its members.
    pub variables: Vec<Variable>,
}

/// A member of a [`Buffer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its offset in bytes.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Whether the shader reads it.
    pub used: bool,
    /// Its type.
    pub ty: Type,
    /// The bytes that the source initialises it with.
    pub default: Option<Vec<u8>>,
}

/// The type of a variable or a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// Its form.
    pub class: TypeClass,
    /// Its components.
    pub base: BaseType,
    /// The rows of a matrix, or 1.
    pub rows: u32,
    /// The columns of a matrix or the components of a vector, or 1.
    pub columns: u32,
    /// The length of an array, or 0 if it is not one.
    pub elements: u32,
    /// Its name in the source, from model 5.
    pub name: Option<String>,
    /// The members of a struct.
    pub members: Vec<Member>,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its offset in bytes within the struct.
    pub offset: u32,
    /// Its type.
    pub ty: Type,
}
