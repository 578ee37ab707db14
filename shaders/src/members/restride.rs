//! Makes a module reach the elements of a structured buffer word by word, at other offsets.

use super::{
    Block, Term,
    cursor::{Cursor, compose},
};
use crate::{
    Cause,
    spirv::{Editor, Type, UINT, Unbound, Value, Variable, ids, operand_ids},
    validate,
};
use d3d11::{Descriptor, DescriptorKind};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, Word},
};
use rustc_hash::FxHashMap;

/// A buffer whose elements become arrays of words.
struct Buffer<'a> {
    variable: Variable,
    /// The type of its elements as the port declares them.
    element: Word,
    block: &'a Block,
}

/// What is wrong with a member that cannot be moved.
type Fault = &'static str;

/// The module with the words of `block` at their terms' offsets, in elements of `stride` bytes.
/// It is `None` unless one variable stands for the register, and holds just an array.
pub fn restride(
    module: &Unbound,
    descriptors: &[Descriptor],
    block: &Block,
    stride: u32,
) -> Result<Option<Unbound>, Cause> {
    let mut editor = Editor::parse(&module.words)?;
    let Some(buffer) = Buffer::find(&editor, module, descriptors, block) else { return Ok(None) };
    // The indices behind each pointer into it.
    let mut paths = FxHashMap::from_iter([(buffer.variable.id, Vec::new())]);
    let mut fault = None;
    editor.rewrite(|editor, _, instruction| {
        let Some(path) = operand_ids(&instruction).find_map(|it| paths.get(&it)) else {
            return editor.code.push(instruction);
        };
        match (instruction.class.opcode, instruction.result_id) {
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, Some(id)) => {
                let path = path.iter().copied().chain(operand_ids(&instruction).skip(1)).collect();
                paths.insert(id, path);
            }
            (Op::ArrayLength, _) if path.is_empty() => editor.code.push(instruction),
            _ => fault = fault.or(buffer.access(editor, instruction, path).err()),
        }
    });
    if let Some(what) = fault {
        return Err(Cause::Unsupported(format!("moving a member that is {what}")));
    }
    buffer.redeclare(&mut editor, stride);
    let words = editor.finish();
    validate(&words)?;
    Ok(Some(Unbound { words, ..module.clone() }))
}

impl<'a> Buffer<'a> {
    fn find(
        editor: &Editor,
        module: &Unbound,
        descriptors: &[Descriptor],
        block: &'a Block,
    ) -> Option<Self> {
        let own = descriptors.iter().filter(|it| it.register == block.register);
        let own = crate::bind::only(own.filter(|it| it.kind == DescriptorKind::StorageBuffer))?;
        let id = module.slots[own.binding as usize].variable;
        let variable = editor.variables().into_iter().find(|it| it.id == id)?;
        let Type::Struct(members) = editor.ty(variable.ty) else { return None };
        let &[array] = &members[..] else { return None };
        let Type::Array { element, .. } = editor.ty(array) else { return None };
        Some(Self { variable, element, block })
    }

    /// The index of the word that one of the port's has moved to.
    fn word(&self, offset: u32) -> Option<u32> {
        self.block.words.get(&offset).and_then(Term::word).map(|it| it.1 / 4)
    }

    /// Emits a load, a store or an atomic operation. Padding reads as zero, and is not stored.
    fn access(
        &self,
        editor: &mut Editor,
        mut instruction: Instruction,
        path: &[Word],
    ) -> Result<(), Fault> {
        let pointers = self.pointers(editor, path)?;
        match (instruction.class.opcode, instruction.result_type, &pointers[..]) {
            (Op::Load, Some(ty), _) => {
                let load = |it: Option<Word>| match it {
                    Some(pointer) => Value { id: editor.load(pointer), element: UINT, lanes: 1 },
                    None => editor.uint(0),
                };
                let words = Vec::from_iter(pointers.into_iter().map(load));
                let value = ids(&[compose(editor, ty, &mut words.into_iter())?]);
                let copy = Instruction::new(Op::CopyObject, Some(ty), instruction.result_id, value);
                editor.code.push(copy);
            }
            (Op::Store, ..) => {
                let mut words = Vec::new();
                for leaf in editor.leaves(instruction.operands[1].unwrap_id_ref()) {
                    let bits = editor.cast(leaf, UINT);
                    words.extend((0..bits.lanes).map(|lane| editor.lane(bits, lane)));
                }
                if words.len() != pointers.len() {
                    return Err("not of 32 bits");
                }
                for (pointer, word) in pointers.into_iter().zip(words) {
                    pointer.into_iter().for_each(|it| editor.store(it, word));
                }
            }
            (_, ty, &[Some(pointer)])
                if instruction.class.opname.starts_with("Atomic")
                    && ty == Some(editor.vector_type(UINT, 1)) =>
            {
                instruction.operands[0] = Operand::IdRef(pointer);
                editor.code.push(instruction);
            }
            _ => return Err("passed on by a pointer, or is an atomic other than an unsigned one"),
        }
        Ok(())
    }

    /// A pointer to each word of what a path leads to, unless that word has no place.
    fn pointers(&self, editor: &mut Editor, path: &[Word]) -> Result<Vec<Option<Word>>, Fault> {
        let &[member, element, ref inner @ ..] = path else {
            return Err("copied with its whole buffer");
        };
        let (mut cursor, mut shifts) = (Cursor::of(self.element), Vec::new());
        for &index in inner {
            let count = editor.parts(cursor.ty).map_or(0, |it| it.len() as u32);
            let at = editor.literal(index).filter(|&at| at < count);
            if at.is_none() {
                let step = self.step(editor, cursor, count).zip(editor.value(index));
                let (step, index) = step.ok_or("indexed at run time, and lies unevenly")?;
                let index = editor.cast(index, UINT);
                shifts.push(editor.binary_with(Op::IMul, index, step));
            }
            cursor = cursor.part(editor, at.unwrap_or(0));
        }
        let word = editor.vector_type(UINT, 1);
        let ty = editor.pointer_type(self.variable.class, word);
        let offsets = cursor.offsets(editor).into_iter();
        let pointer = |offset| {
            let first = editor.uint(self.word(offset)?);
            let word = shifts.iter().fold(first, |sum, &it| editor.binary(Op::IAdd, sum, it));
            Some(editor.emit(
                Op::AccessChain,
                ty,
                ids(&[self.variable.id, member, element, word.id]),
            ))
        };
        Ok(offsets.map(pointer).collect())
    }

    /// The words from each part of an array, a matrix or a vector to the next, if they are all alike.
    fn step(&self, editor: &Editor, whole: Cursor, count: u32) -> Option<u32> {
        let words = |at| whole.part(editor, at).offsets(editor).into_iter().map(|it| self.word(it));
        let step = words(1.min(count.checked_sub(1)?)).flatten().next()?;
        let step = step.checked_sub(words(0).flatten().next()?)?;
        let follows = |at: u32| words(at).eq(words(0).map(|it| Some(it? + at * step)));
        (1..count).all(follows).then_some(step)
    }

    /// Gives the variable a block of as many elements, which keeps what the old one said of access.
    fn redeclare(&self, editor: &mut Editor, stride: u32) {
        let (old, word) = (self.variable.ty, editor.vector_type(UINT, 1));
        let element = editor.array_type(word, stride / 4);
        editor.set_number(element, Decoration::ArrayStride, 4);
        let array = match editor.ty(Cursor::of(old).part(editor, 0).ty) {
            Type::Array { count: Some(count), .. } => editor.array_type(element, count),
            _ => editor.declare(Op::TypeRuntimeArray, None, ids(&[element])),
        };
        editor.set_number(array, Decoration::ArrayStride, stride);
        let ty = editor.declare(Op::TypeStruct, None, ids(&[array]));
        let notes = editor.module.annotations.iter();
        let mut notes =
            Vec::from_iter(notes.filter(|it| it.operands[0] == Operand::IdRef(old)).cloned());
        notes.iter_mut().for_each(|it| it.operands[0] = Operand::IdRef(ty));
        editor.module.annotations.extend(notes);
        editor.set_class(Variable { ty, ..self.variable }, self.variable.class);
    }
}
