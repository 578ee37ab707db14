//! Follows an access chain through the layout of a buffer's type.

use crate::spirv::{Editor, Element, Target, Type, Value, ids};
use rspirv::spirv::{Decoration, Op, Word};

/// A value in a block.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub ty: Word,
    pub offset: u32,
    /// The innermost member of a structure, which says how a matrix is laid out.
    owner: Option<Target>,
    /// Bytes from one lane of a vector to the next.
    lane_stride: u32,
}

impl Cursor {
    /// A value that starts at byte 0.
    pub fn of(ty: Word) -> Self {
        Self { ty, offset: 0, owner: None, lane_stride: 4 }
    }

    pub fn part(self, editor: &Editor, at: u32) -> Self {
        let next = |ty, stride: u32| Self { ty, offset: self.offset + at * stride, ..self };
        match editor.ty(self.ty) {
            Type::Struct(members) => {
                let owner = Target::Member(self.ty, at);
                let offset = self.offset + editor.number(owner, Decoration::Offset).unwrap_or(0);
                Self { ty: members[at as usize], offset, owner: Some(owner), ..self }
            }
            Type::Array { element, .. } => {
                next(element, editor.number(self.ty, Decoration::ArrayStride).unwrap_or(0))
            }
            Type::Matrix { column, .. } => {
                let stride = self.owner.and_then(|it| editor.number(it, Decoration::MatrixStride));
                match self.owner.is_some_and(|it| editor.has(it, Decoration::RowMajor)) {
                    true => Self { lane_stride: stride.unwrap_or(16), ..next(column, 4) },
                    false => next(column, stride.unwrap_or(16)),
                }
            }
            Type::Vector { lane, .. } => next(lane, self.lane_stride),
            _ => self,
        }
    }

    /// The byte offset of each scalar, in the order of the type.
    pub fn offsets(self, editor: &Editor) -> Vec<u32> {
        let Some(parts) = editor.parts(self.ty) else { return vec![self.offset] };
        (0..parts.len() as u32).flat_map(|at| self.part(editor, at).offsets(editor)).collect()
    }
}

/// A value of any type from its words.
pub fn compose(
    editor: &mut Editor,
    ty: Word,
    words: &mut impl Iterator<Item = Value>,
) -> Result<Word, &'static str> {
    if let Some(parts) = editor.parts(ty) {
        let parts = parts.into_iter().map(|part| compose(editor, part, words));
        let parts: Vec<_> = parts.collect::<Result<_, _>>()?;
        return Ok(editor.emit(Op::CompositeConstruct, ty, ids(&parts)));
    }
    let ((scalar, _), word) = editor.lanes(ty).zip(words.next()).ok_or("not of 32 bits")?;
    Ok(editor.cast(word, Element::Number(scalar)).id)
}
