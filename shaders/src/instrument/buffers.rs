//! The buffers and variables that instruments keep words in.

use super::TOOL_SPACE;
use crate::spirv::{Editor, UINT, Value, ids};
use d3d11::{Descriptor, DescriptorKind, Register, RegisterClass};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};

impl Editor {
    /// A word for each invocation, which starts at zero.
    pub fn private_word(&mut self) -> Word {
        let (ty, zero) = (self.vector_type(UINT, 1), self.uint(0));
        self.variable(StorageClass::Private, ty, Some(zero.id))
    }

    /// A block with one member, bound to a register of the tool's own space.
    fn buffer(
        &mut self,
        class: StorageClass,
        member: Word,
        register: Register,
        kind: DescriptorKind,
    ) -> Word {
        debug_assert_eq!(register.space, TOOL_SPACE);
        let block = self.declare(Op::TypeStruct, None, ids(&[member]));
        self.decorate(block, Decoration::Block, None);
        let offset =
            vec![Operand::IdRef(block), 0u32.into(), Decoration::Offset.into(), 0u32.into()];
        self.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, offset));
        let variable = self.variable(class, block, None);
        let descriptors = &mut self.descriptors;
        let binding = descriptors.iter().map(|it| it.binding + 1).max().unwrap_or(0);
        descriptors.push(Descriptor { set: 0, binding, register, count: 1, kind });
        self.decorate(variable, Decoration::DescriptorSet, Some(0u32.into()));
        self.decorate(variable, Decoration::Binding, Some(binding.into()));
        variable
    }

    /// A constant buffer of `rows` vectors of words.
    pub fn uniform_rows(&mut self, register: Register, rows: u32) -> Word {
        let (row, length) = (self.vector_type(UINT, 4), self.uint(rows));
        let array = self.declare(Op::TypeArray, None, ids(&[row, length.id]));
        self.decorate(array, Decoration::ArrayStride, Some(16u32.into()));
        self.buffer(
            StorageClass::Uniform,
            array,
            register,
            DescriptorKind::UniformBuffer(rows * 16),
        )
    }

    /// A storage buffer of words.
    pub fn storage_words(&mut self, register: Register) -> Word {
        self.storage_rows(register, 1)
    }

    /// A storage buffer of vectors of `lanes` words.
    pub fn storage_rows(&mut self, register: Register, lanes: u32) -> Word {
        debug_assert_eq!(register.class, RegisterClass::Unordered);
        let extension = Instruction::new(
            Op::Extension,
            None,
            None,
            vec!["SPV_KHR_storage_buffer_storage_class".into()],
        );
        if self.version() < (1, 3) && !self.module.extensions.contains(&extension) {
            self.module.extensions.push(extension);
        }
        let row = self.vector_type(UINT, lanes);
        let array = self.declare(Op::TypeRuntimeArray, None, ids(&[row]));
        self.decorate(array, Decoration::ArrayStride, Some((4 * lanes).into()));
        self.buffer(StorageClass::StorageBuffer, array, register, DescriptorKind::StorageBuffer)
    }

    /// A pointer to a word of a block made by [`Self::uniform_rows`] or [`Self::storage_words`].
    pub fn word_pointer(&mut self, class: StorageClass, block: Word, path: &[Word]) -> Word {
        let word = self.vector_type(UINT, 1);
        let pointer = self.pointer_type(class, word);
        let chain = [&[block, self.uint(0).id], path].concat();
        self.emit(Op::AccessChain, pointer, ids(&chain))
    }

    pub fn load_word(&mut self, pointer: Word) -> Value {
        Value { id: self.load(pointer), element: UINT, lanes: 1 }
    }

    /// Stores the lanes of `value` in a storage buffer from word `base + offset` on.
    pub fn store_lanes(&mut self, buffer: Word, base: Value, offset: u32, value: Value) {
        let bits = self.cast(value, UINT);
        for lane in 0..bits.lanes {
            let index = self.binary_with(Op::IAdd, base, offset + lane);
            let pointer = self.word_pointer(StorageClass::StorageBuffer, buffer, &[index.id]);
            let word = self.lane(bits, lane);
            self.store(pointer, word);
        }
    }
}
