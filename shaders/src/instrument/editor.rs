//! Adds declarations and straight-line code to a valid SPIR-V module.

use super::{InstrumentError, TOOL_SPACE};
use d3d11::{Descriptor, DescriptorKind, Module, Register, RegisterClass, Scalar};
use rspirv::{
    binary::Assemble,
    dr::{self, Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, GlslStd450Op, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

/// The element of a scalar or vector that instruments understand: a Boolean or 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Bool,
    Number(Scalar),
}

pub const FLOAT: Element = Element::Number(Scalar::Float);
pub const UINT: Element = Element::Number(Scalar::Uint);

/// A scalar or vector in the code.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub id: Word,
    pub element: Element,
    pub lanes: u32,
}

pub struct Editor {
    pub module: dr::Module,
    /// The function that the entry point names.
    pub entry: Word,
    /// Code emitted and not yet placed in a block.
    pub code: Vec<Instruction>,
    described: Module,
    next_id: Word,
    /// Where each type, constant and global variable stands in the module.
    globals: FxHashMap<Word, usize>,
    interned: FxHashMap<(Op, Option<Word>, Vec<Operand>), Word>,
    types: FxHashMap<Word, Word>,
    /// Results whose decorations belong to another id now.
    moved: FxHashMap<Word, Word>,
}

pub fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

impl Editor {
    pub fn new(described: &Module) -> Result<Self, InstrumentError> {
        let module =
            dr::load_words(&described.words).map_err(|error| InstrumentError(error.to_string()))?;
        let (Some(header), Some(entry)) = (&module.header, module.entry_points.first()) else {
            return Err(InstrumentError("it has no entry point".into()));
        };
        let declared = || {
            module
                .types_global_values
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((it.result_id?, at, it)))
        };
        // Structures and arrays of one shape may differ in their layout decorations.
        let shareable = |it: &Instruction| {
            !matches!(
                it.class.opcode,
                Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::Variable
            )
        };
        Ok(Self {
            entry: entry.operands[1].unwrap_id_ref(),
            code: Vec::new(),
            described: Module { words: Vec::new(), ..described.clone() },
            next_id: header.bound,
            globals: declared().map(|(id, at, _)| (id, at)).collect(),
            interned: declared()
                .filter(|(.., it)| shareable(it))
                .map(|(id, _, it)| ((it.class.opcode, it.result_type, it.operands.clone()), id))
                .collect(),
            types: module
                .all_inst_iter()
                .filter_map(|it| it.result_id.zip(it.result_type))
                .collect(),
            moved: FxHashMap::default(),
            module,
        })
    }

    pub fn finish(mut self) -> Module {
        for annotation in &mut self.module.annotations {
            if let Some(target) = annotation.operands[0].id_ref_any_mut() {
                *target = self.moved.get(target).copied().unwrap_or(*target);
            }
        }
        if let Some(header) = &mut self.module.header {
            header.bound = self.next_id;
        }
        Module { words: self.module.assemble(), ..self.described }
    }

    pub fn stage(&self) -> d3d11::Stage {
        self.described.stage
    }

    pub fn id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The type, constant or global variable with this id.
    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id).map(|&at| &self.module.types_global_values[at])
    }

    pub fn type_of(&self, id: Word) -> Option<Word> {
        self.types.get(&id).copied()
    }

    /// The type that a pointer points to.
    pub fn pointee(&self, pointer: Word) -> Option<Word> {
        self.global(self.type_of(pointer)?)?.operands.get(1)?.id_ref_any()
    }

    /// The result `id`, if it is a scalar or vector that instruments understand.
    pub fn value(&self, id: Word) -> Option<Value> {
        let mut ty = self.global(self.type_of(id)?)?;
        let mut lanes = 1;
        if let (Op::TypeVector, &[Operand::IdRef(element), Operand::LiteralBit32(count)]) =
            (ty.class.opcode, &ty.operands[..])
        {
            (ty, lanes) = (self.global(element)?, count);
        }
        let element = match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeBool, _) => Element::Bool,
            (Op::TypeFloat, [Operand::LiteralBit32(32)]) => FLOAT,
            (Op::TypeInt, [Operand::LiteralBit32(32), Operand::LiteralBit32(0)]) => UINT,
            (Op::TypeInt, [Operand::LiteralBit32(32), _]) => Element::Number(Scalar::Int),
            _ => return None,
        };
        Some(Value { id, element, lanes })
    }

    /// The types of the parts of a vector, matrix, sized array or structure.
    pub fn parts(&self, ty: Word) -> Option<Vec<Word>> {
        let ty = self.global(ty)?;
        let count = match (ty.class.opcode, ty.operands.get(1)) {
            (Op::TypeStruct, _) => return ty.operands.iter().map(Operand::id_ref_any).collect(),
            (Op::TypeVector | Op::TypeMatrix, Some(&Operand::LiteralBit32(count))) => count,
            (Op::TypeArray, Some(&Operand::IdRef(length))) => self.literal(length)?,
            _ => return None,
        };
        Some(vec![ty.operands[0].id_ref_any()?; count as usize])
    }

    /// The bits of a 32-bit constant.
    pub fn literal(&self, id: Word) -> Option<u32> {
        let constant = self
            .global(id)
            .filter(|it| matches!(it.class.opcode, Op::Constant | Op::SpecConstant))?;
        match constant.operands[..] {
            [Operand::LiteralBit32(bits)] => Some(bits),
            _ => None,
        }
    }

    /// The argument of a decoration on `id`, or on its member.
    pub fn decoration(
        &self,
        id: Word,
        member: Option<u32>,
        wanted: Decoration,
    ) -> Option<&Operand> {
        self.module.annotations.iter().find_map(|annotation| {
            let rest = match (&annotation.operands[..], member) {
                ([Operand::IdRef(target), rest @ ..], None) if *target == id => rest,
                (
                    [Operand::IdRef(target), Operand::LiteralBit32(index), rest @ ..],
                    Some(member),
                ) if *target == id && *index == member => rest,
                _ => return None,
            };
            rest.get(1).filter(|_| rest[0] == Operand::Decoration(wanted))
        })
    }

    /// The function of `GLSL.std.450` that an instruction calls.
    pub fn glsl_function(&self, instruction: &Instruction) -> Option<GlslStd450Op> {
        let [Operand::IdRef(set), Operand::LiteralExtInstInteger(number), ..] =
            instruction.operands[..]
        else {
            return None;
        };
        let import = self.module.ext_inst_imports.iter().find(|it| it.result_id == Some(set))?;
        GlslStd450Op::from_u32(number)
            .filter(|_| import.operands[0].unwrap_literal_string() == "GLSL.std.450")
    }

    fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.globals.insert(id, self.module.types_global_values.len());
        self.types.extend(ty.map(|ty| (id, ty)));
        self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands);
        self.interned.get(&key).copied().unwrap_or_else(|| {
            let id = self.declare(op, ty, key.2.clone());
            self.interned.insert(key, id);
            id
        })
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

    fn pointer_type(&mut self, class: StorageClass, to: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(to)])
    }

    /// A constant with one word for each lane.
    pub fn constant(&mut self, element: Element, words: &[u32]) -> Value {
        let scalar = Some(self.vector_type(element, 1));
        let parts: Vec<_> = words
            .iter()
            .map(|&word| self.intern(Op::Constant, scalar, vec![word.into()]))
            .collect();
        let lanes = parts.len() as u32;
        let ty = self.vector_type(element, lanes);
        let id = if lanes == 1 {
            parts[0]
        } else {
            self.intern(Op::ConstantComposite, Some(ty), ids(&parts))
        };
        Value { id, element, lanes }
    }

    pub fn uint(&mut self, word: u32) -> Value {
        self.constant(UINT, &[word])
    }

    pub fn require(&mut self, capability: Capability) {
        let instruction = Instruction::new(Op::Capability, None, None, vec![capability.into()]);
        if !self.module.capabilities.contains(&instruction) {
            self.module.capabilities.push(instruction);
        }
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, argument: Option<Operand>) {
        let operands =
            [Operand::IdRef(id), decoration.into()].into_iter().chain(argument).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    fn version(&self) -> (u8, u8) {
        self.module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version)
    }

    fn variable(&mut self, class: StorageClass, ty: Word, initial: Option<Word>) -> Word {
        let pointer = self.pointer_type(class, ty);
        let operands = [class.into()].into_iter().chain(initial.map(Operand::IdRef)).collect();
        let id = self.declare(Op::Variable, Some(pointer), operands);
        // From SPIR-V 1.4 on, an entry point lists every global that it uses.
        if class == StorageClass::Input || self.version() >= (1, 4) {
            self.module.entry_points[0].operands.push(Operand::IdRef(id));
        }
        id
    }

    /// A word for each invocation, which starts at zero.
    pub fn private_word(&mut self) -> Word {
        let (ty, zero) = (self.vector_type(UINT, 1), self.uint(0));
        self.variable(StorageClass::Private, ty, Some(zero.id))
    }

    /// The variables of one storage class that the entry point lists.
    pub fn interface(&self, class: StorageClass) -> Vec<Word> {
        let listed =
            self.module.entry_points[0].operands[3..].iter().filter_map(Operand::id_ref_any);
        listed
            .filter(|&id| self.global(id).is_some_and(|it| it.operands[0] == class.into()))
            .collect()
    }

    /// Loads a built-in input, which is declared if the shader does not use it.
    pub fn built_in(&mut self, built_in: BuiltIn, element: Element, lanes: u32) -> Value {
        let declared = self
            .interface(StorageClass::Input)
            .into_iter()
            .find(|&id| self.decoration(id, None, Decoration::BuiltIn) == Some(&built_in.into()));
        let variable = declared.unwrap_or_else(|| {
            let ty = self.vector_type(element, lanes);
            let id = self.variable(StorageClass::Input, ty, None);
            self.decorate(id, Decoration::BuiltIn, Some(built_in.into()));
            id
        });
        let loaded = self.load(variable);
        self.cast(
            Value {
                id: loaded,
                element: self.value(loaded).map_or(element, |it| it.element),
                lanes,
            },
            element,
        )
    }

    /// A block with one member, bound to a register of the tool's own space.
    fn block(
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
        let descriptors = &mut self.described.descriptors;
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
        self.block(StorageClass::Uniform, array, register, DescriptorKind::UniformBuffer(rows * 16))
    }

    /// A storage buffer of words.
    pub fn storage_words(&mut self, register: Register) -> Word {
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
        let word = self.vector_type(UINT, 1);
        let array = self.declare(Op::TypeRuntimeArray, None, ids(&[word]));
        self.decorate(array, Decoration::ArrayStride, Some(4u32.into()));
        self.block(StorageClass::StorageBuffer, array, register, DescriptorKind::StorageBuffer)
    }

    /// A pointer to a word of a block made by [`Self::uniform_rows`] or [`Self::storage_words`].
    pub fn word_pointer(&mut self, class: StorageClass, block: Word, path: &[Word]) -> Word {
        let word = self.vector_type(UINT, 1);
        let pointer = self.pointer_type(class, word);
        let chain = [&[block, self.uint(0).id], path].concat();
        self.emit(Op::AccessChain, pointer, ids(&chain))
    }

    pub fn emit(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.types.insert(id, ty);
        self.code.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// Emits an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.code.push(Instruction::new(op, None, None, operands));
    }

    /// Emits `instruction` under a new id, and gives its old id to what `change` makes of it.
    pub fn intercept(
        &mut self,
        instruction: Instruction,
        change: impl FnOnce(&mut Self, Word) -> Word,
    ) {
        let (Some(ty), Some(id)) = (instruction.result_type, instruction.result_id) else {
            return self.code.push(instruction);
        };
        let raw = self.emit(instruction.class.opcode, ty, instruction.operands);
        self.moved.insert(id, raw);
        let changed = change(self, raw);
        self.code.push(Instruction::new(Op::CopyObject, Some(ty), Some(id), ids(&[changed])));
    }

    /// Replaces each instruction of each function by what `each` emits for it. `each` also gets
    /// the id of the function.
    pub fn rewrite(&mut self, mut each: impl FnMut(&mut Self, Word, Instruction)) {
        let mut functions = std::mem::take(&mut self.module.functions);
        for function in &mut functions {
            let id = function.def_id().unwrap_or_default();
            for block in &mut function.blocks {
                for instruction in std::mem::take(&mut block.instructions) {
                    each(self, id, instruction);
                }
                block.instructions = std::mem::take(&mut self.code);
            }
        }
        self.module.functions = functions;
    }

    /// Moves the emitted code to the start of a function, where it dominates all the rest.
    pub fn prepend(&mut self, function: Word) {
        let code = std::mem::take(&mut self.code);
        let function = self.module.functions.iter_mut().find(|it| it.def_id() == Some(function));
        if let Some(block) = function.and_then(|it| it.blocks.first_mut()) {
            let start = block
                .instructions
                .iter()
                .rposition(|it| it.class.opcode == Op::Variable)
                .map_or(0, |at| at + 1);
            block.instructions.splice(start..start, code);
        }
    }
}
