//! Makes a module's loads from its blocks read their terms instead.

use super::{
    Block, Operation, Sizes, Term,
    cursor::{Cursor, compose},
};
use crate::{
    Cause,
    spirv::{Editor, Element, FLOAT, Type, UINT, Unbound, Value, ids, keep_variables, operand_ids},
    validate,
};
use d3d11::{Descriptor, DescriptorKind, Register, Scalar};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

/// The most words that a run-time index may choose among, where its array cannot stay an array.
const MAX_CHOICES: usize = 1024;

/// A part of a constant buffer, declared as an array of `count` elements of `vectors` vectors each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Window {
    register: Register,
    start: u32,
    vectors: u32,
    count: u32,
}

struct Redirect<'a> {
    /// The vectors that terms reach in each buffer.
    reach: Sizes,
    variables: FxHashMap<Window, Word>,
    descriptors: &'a mut Vec<Descriptor>,
    next_binding: u32,
    sizes: Sizes,
}

pub fn redirect(
    module: &Unbound,
    blocks: &[Block],
    descriptors: &mut Vec<Descriptor>,
) -> Result<(Unbound, Sizes), Cause> {
    let mut editor = Editor::parse(&module.words)?;
    descriptors.retain(|it| blocks.iter().all(|block| block.row != it.binding as usize));
    let mut reach = Sizes::new();
    for (register, offset) in blocks.iter().flat_map(|it| it.words.values()).flat_map(Term::words) {
        let vectors = reach.entry(register).or_default();
        *vectors = (offset / 16 + 1).max(*vectors);
    }
    let (variables, sizes, next_binding) =
        (FxHashMap::default(), Sizes::new(), module.slots.len() as u32);
    let mut redirect = Redirect { reach, variables, descriptors, next_binding, sizes };

    // The block, its type and the indices behind each pointer.
    let mut pointers = FxHashMap::default();
    for block in blocks {
        let variable = module.slots[block.row].variable;
        pointers.insert(variable, (block, editor.pointee(variable).unwrap_or(0), Vec::new()));
    }
    let mut fault = None;
    editor.rewrite(|editor, _, instruction| {
        let Some((block, ty, path)) = operand_ids(&instruction).find_map(|it| pointers.get(&it))
        else {
            return editor.code.push(instruction);
        };
        match (instruction.class.opcode, instruction.result_type.zip(instruction.result_id)) {
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, Some((_, id))) => {
                let path = path.iter().copied().chain(operand_ids(&instruction).skip(1)).collect();
                pointers.insert(id, (*block, *ty, path));
            }
            (Op::Load, Some((result, id))) => {
                let words = redirect.read(editor, block, Cursor::of(*ty), path, None);
                match words.and_then(|words| compose(editor, result, &mut words.into_iter())) {
                    Ok(value) => {
                        let copy =
                            Instruction::new(Op::CopyObject, Some(result), Some(id), ids(&[value]));
                        editor.code.push(copy);
                    }
                    Err(what) => fault = Some(what),
                }
            }
            _ => fault = Some("passed on by a pointer"),
        }
    });
    if let Some(what) = fault {
        return Err(Cause::Unsupported(format!("moving a member that is {what}")));
    }
    keep_variables(&mut editor, |id, _| !pointers.contains_key(&id));
    let words = editor.finish();
    if module.is_foreign {
        validate(&words)?;
    }
    Ok((Unbound { words, ..module.clone() }, redirect.sizes))
}

impl Redirect<'_> {
    /// The words of the value that `path` leads to. `element` is the index into an array's window.
    fn read(
        &mut self,
        editor: &mut Editor,
        block: &Block,
        cursor: Cursor,
        path: &[Word],
        element: Option<(Window, Word)>,
    ) -> Result<Vec<Value>, &'static str> {
        let Some((&index, rest)) = path.split_first() else {
            let term = |offset| block.words.get(&offset).unwrap_or(&Term::Literal(0));
            let offsets = cursor.offsets(editor).into_iter();
            return Ok(offsets.map(|offset| self.emit(editor, term(offset), element)).collect());
        };
        let count = editor.parts(cursor.ty).map_or(0, |it| it.len() as u32);
        if let Some(at) = editor.literal(index).filter(|&at| at < count) {
            return self.read(editor, block, cursor.part(editor, at), rest, element);
        }
        if let Some(window) = window(editor, block, cursor, count).filter(|_| element.is_none()) {
            return self.read(editor, block, cursor.part(editor, 0), rest, Some((window, index)));
        }
        let index = editor.value(index).filter(|_| editor.scalars(cursor.ty) <= MAX_CHOICES);
        let index = index.ok_or("a large array whose elements lie unevenly")?;
        let mut words = self.read(editor, block, cursor.part(editor, 0), rest, element)?;
        for at in 1..count {
            let others = self.read(editor, block, cursor.part(editor, at), rest, element)?;
            let is_it = editor.test_with(Op::IEqual, index, at);
            for (word, other) in words.iter_mut().zip(others) {
                *word = editor.select(is_it, other, *word);
            }
        }
        Ok(words)
    }

    /// The bits of a term.
    fn emit(&mut self, editor: &mut Editor, term: &Term, element: Option<(Window, Word)>) -> Value {
        const INT: Element = Element::Number(Scalar::Int);
        let (operation, operands) = match *term {
            Term::Literal(bits) => return editor.uint(bits),
            Term::Word(register, offset) => return self.load(editor, register, offset, element),
            Term::Apply(operation, ref operands) => (operation, operands),
        };
        let (op, from, to) = match operation {
            Operation::Add => (Op::FAdd, FLOAT, FLOAT),
            Operation::Subtract => (Op::FSub, FLOAT, FLOAT),
            Operation::Multiply => (Op::FMul, FLOAT, FLOAT),
            Operation::Divide => (Op::FDiv, FLOAT, FLOAT),
            Operation::Sqrt => (Op::ExtInst, FLOAT, FLOAT),
            Operation::FromInt => (Op::ConvertSToF, INT, FLOAT),
            Operation::FromUint => (Op::ConvertUToF, UINT, FLOAT),
            Operation::ToInt => (Op::ConvertFToS, FLOAT, INT),
            Operation::ToUint => (Op::ConvertFToU, FLOAT, UINT),
        };
        let operand = |term| {
            let bits = self.emit(editor, term, element);
            editor.cast(bits, from)
        };
        let operands: Vec<_> = operands.iter().map(operand).collect();
        let result = match operation {
            Operation::Sqrt => editor.glsl(GlslStd450Op::Sqrt, operands[0]),
            _ => editor.apply(op, to, &operands),
        };
        editor.cast(result, UINT)
    }

    fn load(
        &mut self,
        editor: &mut Editor,
        register: Register,
        offset: u32,
        element: Option<(Window, Word)>,
    ) -> Value {
        let (window, index) = element.unwrap_or_else(|| {
            let whole = Window { register, start: 0, vectors: 1, count: self.reach[&register] };
            (whole, editor.uint(offset / 16).id)
        });
        let vector = (offset - window.start) / 16 % window.vectors;
        let [member, vector, lane] = [0, vector, offset / 4 % 4].map(|it| editor.uint(it).id);
        let variable = self.variable(editor, window);
        let word = editor.vector_type(UINT, 1);
        let ty = editor.pointer_type(StorageClass::Uniform, word);
        let pointer =
            editor.emit(Op::AccessChain, ty, ids(&[variable, member, index, vector, lane]));
        Value { id: editor.load(pointer), element: UINT, lanes: 1 }
    }

    fn variable(&mut self, editor: &mut Editor, window: Window) -> Word {
        let Window { register, start, vectors, count } = window;
        *self.variables.entry(window).or_insert_with(|| {
            let mut ty = editor.vector_type(UINT, 4);
            for (length, stride) in [(vectors, 16), (count, 16 * vectors)] {
                ty = editor.array_type(ty, length);
                editor.set_number(ty, Decoration::ArrayStride, stride);
            }
            let block = editor.declare(Op::TypeStruct, None, ids(&[ty]));
            editor.decorate(block, Decoration::Block, None);
            let offset =
                vec![Operand::IdRef(block), 0u32.into(), Decoration::Offset.into(), start.into()];
            editor.module.annotations.push(Instruction::new(
                Op::MemberDecorate,
                None,
                None,
                offset,
            ));
            let (id, binding) =
                (editor.variable(StorageClass::Uniform, block, None), self.next_binding);
            self.next_binding += 1;
            editor.set_name(id, register.to_string());
            editor.set_number(id, Decoration::DescriptorSet, 0);
            editor.set_number(id, Decoration::Binding, binding);
            let size = start + 16 * vectors * count;
            let kind = DescriptorKind::UniformBuffer(size);
            self.descriptors.push(Descriptor { set: 0, binding, register, count: 1, kind });
            let known = self.sizes.entry(register).or_default();
            *known = size.max(*known);
            id
        })
    }
}

/// Where an array lies, if each of its elements is a whole number of vectors after the one before.
/// It then stays an array of the same length, so that an index past its end is still a fault.
fn window(editor: &Editor, block: &Block, array: Cursor, count: u32) -> Option<Window> {
    let Type::Array { count: Some(2..), .. } = editor.ty(array.ty) else { return None };
    let own_stride = editor.number(array.ty, Decoration::ArrayStride)?;
    let terms = array.part(editor, 0).offsets(editor).into_iter();
    let terms = terms.filter_map(|offset| Some((offset, block.words.get(&offset)?)));
    let first: Vec<_> = terms.map(|(at, term)| Some((at, term.word()?))).collect::<Option<_>>()?;
    let &(own, (register, lowest)) = first.iter().min_by_key(|it| it.1)?;
    let stride = block.words.get(&(own + own_stride))?.word()?.1.checked_sub(lowest)?;
    let start = lowest & !15;
    let is_even = |&(own, (buffer, offset)): &(u32, (Register, u32))| {
        let follows = |at| {
            let term = block.words.get(&(own + at * own_stride));
            term.is_none_or(|it| *it == Term::Word(register, offset + at * stride))
        };
        buffer == register && offset - start < stride && (1..count).all(follows)
    };
    (stride % 16 == 0 && first.iter().all(is_even)).then_some(Window {
        register,
        start,
        vectors: stride / 16,
        count,
    })
}
