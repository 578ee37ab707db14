//! A module's types, read and made.

use super::{Editor, Element, FLOAT, UINT, operand_ids};
use d3d11::{Format, Scalar};
use rspirv::{
    dr::Operand,
    spirv::{Dim, ImageFormat, Op, StorageClass, Word},
};

/// A type, whose parts are ids.
pub(crate) enum Type {
    Bool,
    Number {
        scalar: Scalar,
        bits: u32,
    },
    Vector {
        lane: Word,
        count: u32,
    },
    Matrix {
        column: Word,
        count: u32,
    },
    /// An array; `count` is `None` unless it is a plain constant.
    Array {
        element: Word,
        count: Option<u32>,
    },
    Struct(Vec<Word>),
    Image(Image),
    Sampler,
    SampledImage(Word),
    Other,
}

pub(crate) struct Image {
    pub texel: Word,
    pub dim: Dim,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: Option<Format>,
}

/// The DXGI format of a storage image's, which SPIR-V spells as `Rgba16f` or `Rg8Snorm`.
fn dxgi_format(format: ImageFormat) -> Option<Format> {
    match format {
        ImageFormat::R11fG11fB10f => return Some(Format::R11G11B10Float),
        ImageFormat::Rgb10A2 => return Some(Format::R10G10B10A2Unorm),
        ImageFormat::Rgb10a2ui => return Some(Format::R10G10B10A2Uint),
        _ => {}
    }
    let name = format!("{format:?}");
    let (channels, rest) = name.split_at(name.find(char::is_numeric)?);
    let (bits, encoding) = rest.split_at(rest.rfind(char::is_numeric)? + 1);
    let encoding = match encoding {
        "" => "UNORM",
        "f" => "FLOAT",
        "i" => "SINT",
        "ui" => "UINT",
        other => other,
    };
    let channels: String = channels.chars().map(|channel| format!("{channel}{bits}")).collect();
    format!("{channels}_{encoding}").parse().ok()
}

impl Editor {
    pub fn ty(&self, id: Word) -> Type {
        use Operand::{IdRef, LiteralBit32 as Literal};
        let Some(global) = self.global(id) else { return Type::Other };
        match (global.class.opcode, &global.operands[..]) {
            (Op::TypeBool, _) => Type::Bool,
            (Op::TypeFloat, &[Literal(bits), ..]) => Type::Number { scalar: Scalar::Float, bits },
            (Op::TypeInt, &[Literal(bits), Literal(0)]) => {
                Type::Number { scalar: Scalar::Uint, bits }
            }
            (Op::TypeInt, &[Literal(bits), _]) => Type::Number { scalar: Scalar::Int, bits },
            (Op::TypeVector, &[IdRef(lane), Literal(count)]) => Type::Vector { lane, count },
            (Op::TypeMatrix, &[IdRef(column), Literal(count)]) => Type::Matrix { column, count },
            (Op::TypeArray, &[IdRef(element), IdRef(length)]) => {
                Type::Array { element, count: self.literal(length) }
            }
            (Op::TypeRuntimeArray, &[IdRef(element)]) => Type::Array { element, count: None },
            (Op::TypeStruct, _) => Type::Struct(operand_ids(global).collect()),
            (Op::TypeSampler, _) => Type::Sampler,
            (Op::TypeSampledImage, &[IdRef(image)]) => Type::SampledImage(image),
            (
                Op::TypeImage,
                &[
                    IdRef(texel),
                    Operand::Dim(dim),
                    _,
                    Literal(array),
                    Literal(multi),
                    Literal(usage),
                    Operand::ImageFormat(format),
                    ..,
                ],
            ) => Type::Image(Image {
                texel,
                dim,
                arrayed: array == 1,
                multisampled: multi == 1,
                storage: usage == 2,
                format: dxgi_format(format),
            }),
            _ => Type::Other,
        }
    }

    /// The type and number of the lanes of a 32-bit scalar or vector.
    pub fn lanes(&self, id: Word) -> Option<(Scalar, u32)> {
        match self.ty(id) {
            Type::Number { scalar, bits: 32 } => Some((scalar, 1)),
            Type::Vector { lane, count } => Some((self.lanes(lane)?.0, count)),
            _ => None,
        }
    }

    /// The element of an array, or the type itself.
    pub fn element(&self, id: Word) -> Word {
        match self.ty(id) {
            Type::Array { element, .. } => element,
            _ => id,
        }
    }

    /// The types of the parts of a vector, matrix, sized array or structure.
    pub fn parts(&self, id: Word) -> Option<Vec<Word>> {
        match self.ty(id) {
            Type::Struct(members) => Some(members),
            Type::Vector { lane: part, count }
            | Type::Matrix { column: part, count }
            | Type::Array { element: part, count: Some(count) } => Some(vec![part; count as usize]),
            _ => None,
        }
    }

    /// How many numbers and Booleans a type has.
    pub fn scalars(&self, id: Word) -> usize {
        self.sizes.get(&id).copied().unwrap_or(0)
    }

    /// Notes the [`Self::scalars`] of a global, if it is a type. Its parts are declared before it.
    pub(super) fn measure(&mut self, id: Word) {
        let size = match self.ty(id) {
            Type::Bool | Type::Number { .. } => 1,
            Type::Struct(members) => {
                members.into_iter().map(|it| self.scalars(it)).fold(0, usize::saturating_add)
            }
            Type::Vector { lane: part, count }
            | Type::Matrix { column: part, count }
            | Type::Array { element: part, count: Some(count) } => {
                self.scalars(part).saturating_mul(count as usize)
            }
            _ => return,
        };
        self.sizes.insert(id, size);
    }

    pub fn vector_type(&mut self, element: Element, lanes: u32) -> Word {
        let scalar = match element {
            Element::Bool => self.intern(Op::TypeBool, None, Vec::new()),
            FLOAT => self.intern(Op::TypeFloat, None, vec![32u32.into()]),
            _ => self.intern(
                Op::TypeInt,
                None,
                vec![32u32.into(), u32::from(element != UINT).into()],
            ),
        };
        match lanes {
            1 => scalar,
            _ => self.intern(Op::TypeVector, None, vec![Operand::IdRef(scalar), lanes.into()]),
        }
    }

    pub fn array_type(&mut self, element: Word, count: u32) -> Word {
        let length = self.uint(count).id;
        // One that the module has may carry a stride, which an input must not.
        self.declare(Op::TypeArray, None, vec![Operand::IdRef(element), Operand::IdRef(length)])
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.intern(
            Op::TypePointer,
            None,
            vec![Operand::StorageClass(class), Operand::IdRef(pointee)],
        )
    }
}
