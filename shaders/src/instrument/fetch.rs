//! Makes a pixel shader fetch its read-only storage buffers as texel buffers of words.
//!
//! lavapipe 22 gives helper pixels zero for every load from a storage buffer. A texture coordinate
//! that depends on one then has wild derivatives along each triangle's edge. Fetches are not masked.

use crate::spirv::{Editor, Element, Target, Type, UINT, Value, ids, keep_variables, operand_ids};
use d3d11::{DescriptorKind, Register, RegisterClass, Scalar};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A place in a buffer.
#[derive(Clone, Copy)]
struct Pointer {
    /// The variable of the texel buffer.
    buffer: Word,
    /// The word that it starts at.
    address: Value,
    /// The type that it points to.
    ty: Word,
    /// The words between the columns of a matrix, and between the lanes of a vector.
    steps: [u32; 2],
}

/// The storage buffers whose contents could reach a derivative, with their descriptors' indices.
pub fn affected_buffers(editor: &Editor) -> Vec<(Word, usize)> {
    let takes_derivative = |it: &Instruction| {
        ["ImplicitLod", "QueryLod", "DPd", "Fwidth"]
            .iter()
            .any(|part| it.class.opname.contains(part))
    };
    if !editor.instructions().any(takes_derivative) {
        return Vec::new();
    }
    let affected = editor.variables().into_iter().filter_map(|variable| {
        let set = editor.number(variable.id, Decoration::DescriptorSet)?;
        let binding = editor.number(variable.id, Decoration::Binding)?;
        let index = editor.descriptors.iter().position(|it| {
            (it.set, it.binding, it.count, it.kind)
                == (set, binding, 1, DescriptorKind::StorageBuffer)
                && it.register.class != RegisterClass::Unordered
        })?;
        (holds_words(editor, variable.ty) && is_only_loaded(editor, variable.id))
            .then_some((variable.id, index))
    });
    affected.collect()
}

fn holds_words(editor: &Editor, ty: Word) -> bool {
    match editor.ty(ty) {
        Type::Struct(members) => members.iter().all(|&member| holds_words(editor, member)),
        Type::Array { element: part, .. } | Type::Matrix { column: part, .. } => {
            holds_words(editor, part)
        }
        _ => editor.lanes(ty).is_some(),
    }
}

fn is_only_loaded(editor: &Editor, variable: Word) -> bool {
    let mut pointers = FxHashSet::from_iter([variable]);
    editor.instructions().all(|it| match it.class.opcode {
        _ if !operand_ids(it).any(|id| pointers.contains(&id)) => true,
        Op::AccessChain | Op::InBoundsAccessChain => {
            pointers.extend(it.result_id);
            operand_ids(it).skip(1).all(|index| editor.value(index).is_some())
        }
        op => matches!(op, Op::Load | Op::ArrayLength),
    })
}

/// Replaces some [`affected_buffers`], and returns their registers. Views of them must be `R32_UINT`.
pub fn fetch(editor: &mut Editor, buffers: &[(Word, usize)]) -> Vec<Register> {
    let mut pointers = FxHashMap::default();
    let mut registers = Vec::new();
    for &(variable, index) in buffers {
        let ty = editor.pointee(variable).unwrap_or_default();
        let buffer = texel_buffer(editor, index);
        pointers.insert(variable, Pointer { buffer, address: editor.uint(0), ty, steps: [1, 1] });
        registers.push(editor.descriptors[index].register);
    }
    editor.rewrite(|editor, _, instruction| {
        let base = operand_ids(&instruction).next().and_then(|id| pointers.get(&id).copied());
        let (Some(base), Some(id)) = (base, instruction.result_id) else {
            return editor.code.push(instruction);
        };
        let result = match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Load, _) => base.load(editor),
            (Op::ArrayLength, &[_, Operand::LiteralBit32(member)]) => {
                base.length(editor, member).id
            }
            _ => {
                let pointer = operand_ids(&instruction)
                    .skip(1)
                    .fold(base, |it, index| it.part(editor, index));
                pointers.insert(id, pointer);
                pointer.address.id
            }
        };
        // The id stays defined, since names and decorations may speak of it.
        editor.code.push(Instruction::new(
            Op::CopyObject,
            editor.type_of(result),
            Some(id),
            ids(&[result]),
        ));
    });
    keep_variables(editor, |id, _| !pointers.contains_key(&id));
    registers
}

/// Turns a descriptor into a texel buffer, and declares its variable.
fn texel_buffer(editor: &mut Editor, descriptor: usize) -> Word {
    editor.require(Capability::SampledBuffer);
    editor.require(Capability::ImageQuery);
    let [no, sampled] = [0, 1].map(Operand::LiteralBit32);
    let word = Operand::IdRef(editor.vector_type(UINT, 1));
    let operands = vec![
        word,
        Dim::DimBuffer.into(),
        no.clone(),
        no.clone(),
        no,
        sampled,
        ImageFormat::Unknown.into(),
    ];
    let ty = editor.intern(Op::TypeImage, None, operands);
    let variable = editor.variable(StorageClass::UniformConstant, ty, None);
    let descriptor = &mut editor.descriptors[descriptor];
    descriptor.kind = DescriptorKind::UniformTexelBuffer(Scalar::Uint);
    let (set, binding) = (descriptor.set, descriptor.binding);
    editor.set_number(variable, Decoration::DescriptorSet, set);
    editor.set_number(variable, Decoration::Binding, binding);
    variable
}

/// What a decoration states in bytes, as words.
fn words(editor: &Editor, target: impl Into<Target>, decoration: Decoration) -> u32 {
    editor.number(target, decoration).unwrap_or(0) / 4
}

impl Pointer {
    /// One step of an access chain.
    fn part(self, editor: &mut Editor, index: Word) -> Self {
        let (ty, step) = match editor.ty(self.ty) {
            Type::Struct(members) => {
                let number = editor.literal(index).unwrap_or(0);
                let member = Target::Member(self.ty, number);
                let stride = words(editor, member, Decoration::MatrixStride);
                let steps = if editor.has(member, Decoration::RowMajor) {
                    [1, stride]
                } else {
                    [stride, 1]
                };
                let offset = words(editor, member, Decoration::Offset);
                let address = editor.binary_with(Op::IAdd, self.address, offset);
                return Self { address, ty: members[number as usize], steps, ..self };
            }
            Type::Array { element, .. } => {
                (element, words(editor, self.ty, Decoration::ArrayStride))
            }
            Type::Matrix { column, .. } => (column, self.steps[0]),
            Type::Vector { lane, .. } => (lane, self.steps[1]),
            _ => return self,
        };
        // Integer arithmetic takes operands of either sign.
        let offset = editor.binary_with(Op::IMul, Value { id: index, ..self.address }, step);
        Self { address: editor.binary(Op::IAdd, self.address, offset), ty, ..self }
    }

    fn load(self, editor: &mut Editor) -> Word {
        if let Type::Number { scalar, .. } = editor.ty(self.ty) {
            let (image, ty) = (editor.load(self.buffer), editor.vector_type(UINT, 4));
            let id = editor.emit(Op::ImageFetch, ty, ids(&[image, self.address.id]));
            let word = editor.lane(Value { id, element: UINT, lanes: 4 }, 0);
            return editor.cast(word, Element::Number(scalar)).id;
        }
        let count = editor.parts(self.ty).unwrap_or_default().len() as u32;
        let part = |index| {
            let index = editor.uint(index).id;
            self.part(editor, index).load(editor)
        };
        let parts: Vec<_> = (0..count).map(part).collect();
        editor.emit(Op::CompositeConstruct, self.ty, ids(&parts))
    }

    /// The length of the array that ends a block.
    fn length(self, editor: &mut Editor, member: u32) -> Value {
        let member = editor.uint(member).id;
        let array = self.part(editor, member);
        let (image, ty) = (editor.load(self.buffer), editor.vector_type(UINT, 1));
        let size =
            Value { id: editor.emit(Op::ImageQuerySize, ty, ids(&[image])), ..array.address };
        let is_short = editor.test(Op::ULessThan, size, array.address);
        let end = editor.select(is_short, array.address, size);
        let rest = editor.binary(Op::ISub, end, array.address);
        let stride = words(editor, array.ty, Decoration::ArrayStride);
        editor.binary_with(Op::UDiv, rest, stride)
    }
}
