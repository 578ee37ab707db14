//! Variables and constant buffers. A value of any type is its scalars in a row.

use crate::dataflow::{Operand, Origin};
use crate::spirv::{Editor, Target, Type, operand_ids, undecorated};
use d3d11::Scalar;
use diff::Value;
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::FxHashMap;
use std::ops::Range;
use translator::Mask;

/// A part of a variable.
#[derive(Clone)]
pub struct Pointer {
    pub variable: Word,
    /// The indices that lead to it.
    pub path: Vec<Operand>,
}

pub struct Memory<'a> {
    editor: &'a Editor,
    variables: FxHashMap<Word, Vec<Operand>>,
}

impl<'a> Memory<'a> {
    pub fn new(editor: &'a Editor) -> Self {
        Self { editor, variables: FxHashMap::default() }
    }

    pub fn words(&mut self, variable: Word) -> &mut Vec<Operand> {
        self.variables.entry(variable).or_default()
    }

    /// The words that a pointer points to; none if an index is out of bounds.
    pub fn at(&mut self, pointer: &Pointer) -> Option<&mut [Operand]> {
        let (editor, ty) = (self.editor, self.editor.pointee(pointer.variable)?);
        let range = part(editor, ty, pointer.path.iter().map(|it| it.value.bits))?;
        self.variables.entry(pointer.variable).or_insert_with(|| unknown(editor, ty)).get_mut(range)
    }
}

impl Pointer {
    /// The indices that were computed.
    pub fn indices(&self) -> Vec<Operand> {
        self.path.iter().filter(|it| it.origin != Origin::Literal).cloned().collect()
    }

    /// What it points to in the bytes of a constant buffer.
    pub fn read(&self, editor: &Editor, bytes: &[u8]) -> Vec<Operand> {
        let whole = Member {
            ty: editor.pointee(self.variable).unwrap_or_default(),
            offset: 0,
            steps: [4, 4],
            name: undecorated(editor.name(self.variable).unwrap_or_default()).into(),
        };
        let mut words = Vec::new();
        let member = self.path.iter().fold(whole, |it, index| it.part(editor, index.value.bits));
        member.read(editor, bytes, &mut words);
        words
    }
}

/// A part of a constant buffer.
struct Member {
    ty: Word,
    offset: usize,
    /// The bytes between the columns of a matrix, and between the lanes of a vector.
    steps: [usize; 2],
    name: String,
}

impl Member {
    fn part(&self, editor: &Editor, index: u32) -> Self {
        let stated = |target, which| editor.number(target, which).unwrap_or(0) as usize;
        let along = |step: usize| step.saturating_mul(index as usize);
        let mut steps = self.steps;
        let (ty, offset, name) = match editor.ty(self.ty) {
            Type::Struct(members) => {
                let member = Target::Member(self.ty, index);
                steps = [stated(member, Decoration::MatrixStride), 4];
                if editor.has(member, Decoration::RowMajor) {
                    steps.reverse();
                }
                let name = editor.name(member).map(|name| format!(".{name}")).unwrap_or_default();
                (members[index as usize], stated(member, Decoration::Offset), name)
            }
            Type::Array { element, .. } => {
                let stride = stated(Target::Id(self.ty), Decoration::ArrayStride);
                (element, along(stride), format!("[{index}]"))
            }
            Type::Matrix { column, .. } => (column, along(steps[0]), format!("[{index}]")),
            Type::Vector { lane, .. } => {
                (lane, along(steps[1]), format!(".{}", Mask(1 << (index % 4))))
            }
            _ => (self.ty, 0, String::new()),
        };
        let name = format!("{}{name}", self.name).trim_start_matches('.').to_owned();
        Self { ty, offset: self.offset.saturating_add(offset), steps, name }
    }

    fn read(&self, editor: &Editor, bytes: &[u8], words: &mut Vec<Operand>) {
        if let Type::Number { scalar, .. } = editor.ty(self.ty) {
            let word = bytes.get(self.offset..).and_then(<[u8]>::first_chunk);
            let value = Value { scalar, bits: word.copied().map_or(0, u32::from_le_bytes) };
            words.push(Operand::new(value, Origin::Named(self.name.as_str().into())));
        }
        for index in 0..editor.parts(self.ty).unwrap_or_default().len() {
            self.part(editor, index as u32).read(editor, bytes, words);
        }
    }
}

/// The type of the part of a composite that has an index.
fn part_type(editor: &Editor, ty: Word, index: u32) -> Option<Word> {
    match editor.ty(ty) {
        Type::Struct(members) => members.get(index as usize).copied(),
        Type::Vector { lane: part, .. }
        | Type::Matrix { column: part, .. }
        | Type::Array { element: part, .. } => Some(part),
        _ => None,
    }
}

/// The scalars of a value that some indices lead to.
pub fn part(
    editor: &Editor,
    mut ty: Word,
    path: impl IntoIterator<Item = u32>,
) -> Option<Range<usize>> {
    let mut start = 0;
    for index in path {
        let own = part_type(editor, ty, index)?;
        start += match editor.ty(ty) {
            Type::Struct(members) => {
                members[..index as usize].iter().map(|&it| editor.scalars(it)).sum()
            }
            _ => {
                Some(index as usize * editor.scalars(own)).filter(|&it| it < editor.scalars(ty))?
            }
        };
        ty = own;
    }
    Some(start..start + editor.scalars(ty))
}

/// A value of which only the type is known.
pub fn unknown(editor: &Editor, ty: Word) -> Vec<Operand> {
    let zero = |scalar| vec![Operand::new(Value { scalar, bits: 0 }, Origin::Unknown)];
    match editor.ty(ty) {
        Type::Bool => zero(Scalar::Uint),
        Type::Number { scalar, .. } => zero(scalar),
        _ => editor.parts(ty).iter().flatten().flat_map(|&part| unknown(editor, part)).collect(),
    }
}

/// A constant, or what stands in for an id that is none.
pub fn constant(editor: &Editor, id: Word) -> Vec<Operand> {
    let mut words = unknown(editor, editor.type_of(id).unwrap_or_default());
    let Some(global) = editor.global(id) else { return words };
    let bits = match global.class.opcode {
        Op::ConstantComposite | Op::SpecConstantComposite => {
            return operand_ids(global).flat_map(|part| constant(editor, part)).collect();
        }
        Op::ConstantTrue | Op::SpecConstantTrue => Some(u32::MAX),
        Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Some(0),
        _ => editor.literal(id),
    };
    for (word, bits) in words.iter_mut().filter_map(|word| Some((word, bits?))) {
        (word.value.bits, word.origin) = (bits, Origin::Literal);
    }
    words
}
