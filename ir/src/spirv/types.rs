//! Types, and where the parts of a composite lie.

use super::{
    MAX_DEPTH, MAX_WORDS, Reader, malformed,
    parse::{Id, Instruction},
    unknown, unsupported, within,
};
use crate::Error;
use rspirv::spirv::{Decoration, Op as Spv};
use std::rc::Rc;

pub struct Type {
    pub id: Id,
    pub kind: Kind,
    /// When tightly packed. It saturates, and a run-time array has the most.
    pub words: u32,
    depth: usize,
}

pub enum Kind {
    Bool,
    Number,
    /// Two words, the low one first.
    Double,
    Vector(Rc<Type>, u32),
    /// Its column, and how many it has.
    Matrix(Rc<Type>, u32),
    /// The length is `None` in a run-time array.
    Array(Rc<Type>, Option<u32>),
    /// Each member with its first word when tightly packed.
    Struct(Vec<(Rc<Type>, u32)>),
    Pointer(Rc<Type>),
    /// `void`, or a function, image or sampler.
    Opaque,
}

impl Type {
    /// The words of a value of it.
    pub fn size(&self) -> Result<usize, Error> {
        within(self.words as usize, MAX_WORDS, "words in a value").map(|()| self.words as usize)
    }

    /// The element of a vector, matrix or array, and how many there are.
    pub fn elements(&self) -> Option<(&Rc<Self>, Option<u32>)> {
        match &self.kind {
            Kind::Vector(element, count) | Kind::Matrix(element, count) => {
                Some((element, Some(*count)))
            }
            Kind::Array(element, length) => Some((element, *length)),
            _ => None,
        }
    }

    /// How many members or elements it has.
    pub fn parts(&self) -> u32 {
        match &self.kind {
            Kind::Struct(members) => members.len() as u32,
            _ => self.elements().and_then(|it| it.1).unwrap_or(0),
        }
    }

    /// The words of a column, or of the whole if it is no matrix.
    pub fn rows(&self) -> usize {
        match &self.kind {
            Kind::Matrix(column, _) => column.words as usize,
            _ => self.words as usize,
        }
    }
}

/// A type as it lies in some memory.
#[derive(Clone)]
pub struct Placed {
    pub ty: Rc<Type>,
    pub packing: Packing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Tight,
    /// By decorations. Those of a member give the words between the columns of its matrices, and
    /// between the lanes of their columns.
    Explicit {
        column: Option<u32>,
        lane: u32,
    },
}

impl Packing {
    pub const BLOCK: Self = Self::Explicit { column: None, lane: 1 };
}

impl Reader<'_> {
    pub(super) fn ty(&self, id: Id) -> Result<Rc<Type>, Error> {
        self.types.get(&id).cloned().ok_or_else(|| malformed(format_args!("%{id} is not a type")))
    }

    pub(super) fn declare_type(&mut self, instruction: Instruction) -> Result<(), Error> {
        let ([id], operands) = instruction.split()?;
        let kind = match (instruction.op, operands) {
            (Spv::TypeBool, _) => Kind::Bool,
            (Spv::TypeInt, [32, _]) | (Spv::TypeFloat, [32]) => Kind::Number,
            (Spv::TypeFloat, [64]) => Kind::Double,
            (Spv::TypeInt | Spv::TypeFloat, [bits, ..]) => {
                return Err(unsupported(format_args!("a type of {bits} bits")));
            }
            (Spv::TypeVector, &[lane, count @ 2..=4]) if self.ty(lane)?.words == 1 => {
                Kind::Vector(self.ty(lane)?, count)
            }
            (Spv::TypeMatrix, &[column, count @ 2..=4])
                if matches!(self.ty(column)?.kind, Kind::Vector(..)) =>
            {
                Kind::Matrix(self.ty(column)?, count)
            }
            (Spv::TypeArray, &[element, length]) => match self.constant(length)? {
                0 => return Err(malformed("an array has no elements")),
                length => Kind::Array(self.ty(element)?, Some(length)),
            },
            (Spv::TypeRuntimeArray, &[element]) => Kind::Array(self.ty(element)?, None),
            (Spv::TypeStruct, ids) => {
                let (mut members, mut end) = (Vec::new(), 0u32);
                for &member in ids {
                    members.push((self.ty(member)?, end));
                    end = end.saturating_add(self.ty(member)?.words);
                }
                Kind::Struct(members)
            }
            (Spv::TypePointer, &[_, pointee]) => Kind::Pointer(self.ty(pointee)?),
            (Spv::TypeVoid | Spv::TypeFunction, _)
            | (Spv::TypeImage | Spv::TypeSampler | Spv::TypeSampledImage, _) => Kind::Opaque,
            (op, _) => return Err(unknown(op)),
        };
        let (words, inner) = match &kind {
            Kind::Bool | Kind::Number => (1, 0),
            Kind::Double => (2, 0),
            Kind::Opaque => (0, 0),
            Kind::Pointer(pointee) => (0, pointee.depth),
            Kind::Array(element, None) => (u32::MAX, element.depth),
            Kind::Vector(element, count)
            | Kind::Matrix(element, count)
            | Kind::Array(element, Some(count)) => {
                (element.words.saturating_mul(*count), element.depth)
            }
            Kind::Struct(members) => (
                members.last().map_or(0, |(last, start)| start.saturating_add(last.words)),
                members.iter().map(|it| it.0.depth).max().unwrap_or(0),
            ),
        };
        within(inner + 1, MAX_DEPTH, "nested types")?;
        self.types.insert(id, Rc::new(Type { id, kind, words, depth: inner + 1 }));
        Ok(())
    }

    /// The element of a vector, matrix or array, and the words from one to the next.
    pub(super) fn element(&self, whole: &Placed) -> Result<(Placed, u32), Error> {
        let (element, _) = whole.ty.elements().ok_or_else(|| malformed("a scalar is indexed"))?;
        let stride = match (whole.packing, &whole.ty.kind) {
            (Packing::Tight, _) => element.words,
            (Packing::Explicit { lane, .. }, Kind::Vector(..)) => lane,
            (Packing::Explicit { column, .. }, Kind::Matrix(..)) => {
                column.ok_or_else(|| malformed("a matrix in a block has no stride"))?
            }
            _ => in_words(self.parsed.notes(whole.ty.id).number(Decoration::ArrayStride))?,
        };
        Ok((Placed { ty: element.clone(), ..*whole }, stride))
    }

    /// A member or element, and its first word.
    pub(super) fn part(&self, whole: &Placed, at: u32) -> Result<(Placed, u32), Error> {
        let outside = || malformed("a constant index is outside its composite");
        let Kind::Struct(members) = &whole.ty.kind else {
            let (element, stride) = self.element(whole)?;
            let start = stride.checked_mul(at).filter(|_| at < whole.ty.parts());
            return Ok((element, start.ok_or_else(outside)?));
        };
        let (ty, start) = members.get(at as usize).ok_or_else(outside)?.clone();
        if whole.packing == Packing::Tight {
            return Ok((Placed { ty, packing: Packing::Tight }, start));
        }
        let notes = self.parsed.member_notes(whole.ty.id, at);
        let packing = match notes.number(Decoration::MatrixStride).filter(|_| holds_matrix(&ty)) {
            None => Packing::BLOCK,
            stride if notes.has(Decoration::RowMajor) => {
                Packing::Explicit { column: Some(1), lane: in_words(stride)? }
            }
            stride => Packing::Explicit { column: Some(in_words(stride)?), lane: 1 },
        };
        Ok((Placed { ty, packing }, in_words(notes.number(Decoration::Offset))?))
    }

    /// The offset of each word of a value, and whether it is a boolean.
    pub(super) fn leaves(&mut self, whole: &Placed) -> Result<Vec<(u32, bool)>, Error> {
        if whole.ty.size()? == 0 {
            return Ok(Vec::new());
        }
        if let Kind::Bool | Kind::Number | Kind::Double = whole.ty.kind {
            let is_bool = matches!(whole.ty.kind, Kind::Bool);
            return Ok((0..whole.ty.words).map(|word| (word, is_bool)).collect());
        }
        self.spend(whole.ty.parts() as usize)?;
        let mut leaves = Vec::new();
        for at in 0..whole.ty.parts() {
            let (part, start) = self.part(whole, at)?;
            for (offset, is_bool) in self.leaves(&part)? {
                leaves.push((further(start, offset)?, is_bool));
            }
        }
        Ok(leaves)
    }
}

/// The sum of two offsets in words, which stays below 4 GiB.
pub fn further(start: u32, offset: u32) -> Result<u32, Error> {
    let sum = start.checked_add(offset).filter(|&sum| sum < 1 << 30);
    sum.ok_or_else(|| unsupported("an offset of over 4 GiB"))
}

fn holds_matrix(ty: &Type) -> bool {
    match &ty.kind {
        Kind::Array(element, _) => holds_matrix(element),
        kind => matches!(kind, Kind::Matrix(..)),
    }
}

fn in_words(bytes: Option<u32>) -> Result<u32, Error> {
    let words = bytes.filter(|bytes| bytes % 4 == 0).map(|bytes| bytes / 4);
    words.ok_or_else(|| malformed("a block lacks an offset or a stride in whole words"))
}
