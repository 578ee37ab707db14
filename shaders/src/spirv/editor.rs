//! Looks things up in a valid module, and adds to it.

use crate::Cause;
use rspirv::{
    binary::Assemble,
    dr::{Instruction, Module, Operand},
    spirv::{BuiltIn, Decoration, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a name or a decoration applies to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Id(Word),
    Member(Word, u32),
}

impl From<Word> for Target {
    fn from(id: Word) -> Self {
        Self::Id(id)
    }
}

impl Target {
    /// The operands that follow the target, if the name or decoration applies to it.
    fn strip(self, instruction: &Instruction) -> Option<&[Operand]> {
        use Operand::{IdRef, LiteralBit32};
        match (self, instruction.class.opcode, &instruction.operands[..]) {
            (Self::Id(id), Op::Name | Op::Decorate, [IdRef(to), rest @ ..]) => {
                (id == *to).then_some(rest)
            }
            (
                Self::Member(id, member),
                Op::MemberName | Op::MemberDecorate,
                [IdRef(to), LiteralBit32(index), rest @ ..],
            ) => (id == *to && member == *index).then_some(rest),
            _ => None,
        }
    }
}

/// A variable outside functions.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: Word,
    pub class: StorageClass,
    /// The type of what it holds.
    pub ty: Word,
}

/// A module being edited. Methods that speak of the entry point mean the first.
pub(crate) struct Editor {
    pub module: Module,
    /// Types, constants and variables by id.
    globals: FxHashMap<Word, Instruction>,
}

impl Editor {
    pub fn parse(words: &[u32]) -> Result<Self, Cause> {
        let module = super::parse::module(words)?;
        let with_id = |global: &Instruction| Some((global.result_id?, global.clone()));
        let globals = module.types_global_values.iter().filter_map(with_id).collect();
        Ok(Self { module, globals })
    }

    pub fn finish(self) -> Vec<u32> {
        self.module.assemble()
    }

    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id)
    }

    /// Every instruction inside a function.
    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        let blocks = self.module.functions.iter().flat_map(|function| &function.blocks);
        blocks.flat_map(|block| &block.instructions)
    }

    /// Every id that the code mentions.
    pub fn used_ids(&self) -> FxHashSet<Word> {
        self.code().flat_map(ids).collect()
    }

    pub fn variables(&self) -> Vec<Variable> {
        let variable = |global: &Instruction| match (global.class.opcode, &global.operands[..]) {
            (Op::Variable, &[Operand::StorageClass(class), ..]) => Some(Variable {
                id: global.result_id?,
                class,
                ty: self.pointee(global.result_type?)?,
            }),
            _ => None,
        };
        self.module.types_global_values.iter().filter_map(variable).collect()
    }

    pub fn pointee(&self, pointer_type: Word) -> Option<Word> {
        self.global(pointer_type)?.operands.get(1)?.id_ref_any()
    }

    /// The variable that is a built-in of the given direction.
    pub fn built_in_variable(&self, class: StorageClass, which: BuiltIn) -> Option<Variable> {
        let mut variables = self.variables().into_iter();
        variables.find(|own| own.class == class && self.built_in(own.id) == Some(which))
    }

    /// The value of a 32-bit constant, or a specialisation constant's default.
    pub fn constant_value(&self, id: Word) -> Option<u32> {
        let global = self.global(id)?;
        match (global.class.opcode, &global.operands[..]) {
            (Op::Constant | Op::SpecConstant, &[Operand::LiteralBit32(value)]) => Some(value),
            _ => None,
        }
    }

    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        let target = target.into();
        self.module.debug_names.iter().find_map(|name| match target.strip(name)? {
            [Operand::LiteralString(name)] if !name.is_empty() => Some(name.as_str()),
            _ => None,
        })
    }

    /// Each decoration of a target, with its operands.
    pub fn decorations(&self, target: Target) -> impl Iterator<Item = (Decoration, &[Operand])> {
        self.module.annotations.iter().filter_map(move |note| match target.strip(note)? {
            [Operand::Decoration(decoration), rest @ ..] => Some((*decoration, rest)),
            _ => None,
        })
    }

    fn decoration(&self, target: Target, which: Decoration) -> Option<&[Operand]> {
        self.decorations(target).find(|&(own, _)| own == which).map(|(_, operands)| operands)
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target.into(), decoration).is_some()
    }

    /// The number that a decoration states.
    pub fn number(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        match self.decoration(target.into(), decoration)? {
            &[Operand::LiteralBit32(number)] => Some(number),
            _ => None,
        }
    }

    pub fn built_in(&self, target: impl Into<Target>) -> Option<BuiltIn> {
        match self.decoration(target.into(), Decoration::BuiltIn)? {
            &[Operand::BuiltIn(built_in)] => Some(built_in),
            _ => None,
        }
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[Operand]) {
        let operands = [&[Operand::IdRef(id), Operand::Decoration(decoration)], operands].concat();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    /// Gives a decoration a number, in place of any that it had.
    pub fn set_number(&mut self, id: Word, decoration: Decoration, number: u32) {
        let stale = [Operand::IdRef(id), Operand::Decoration(decoration)];
        self.module.annotations.retain(|note| !note.operands.starts_with(&stale));
        self.decorate(id, decoration, &[Operand::LiteralBit32(number)]);
    }

    pub fn set_name(&mut self, id: Word, name: String) {
        let operands = vec![Operand::IdRef(id), Operand::LiteralString(name)];
        self.module.debug_names.push(Instruction::new(Op::Name, None, None, operands));
    }

    pub fn new_id(&mut self) -> Word {
        let header = self.module.header.as_mut().expect("a parsed module has a header");
        header.bound += 1;
        header.bound - 1
    }

    pub fn version(&self) -> (u8, u8) {
        self.module.header.as_ref().expect("a parsed module has a header").version()
    }

    pub fn require_version(&mut self, version: (u8, u8)) {
        let (major, minor) = self.version().max(version);
        self.module.header.iter_mut().for_each(|header| header.set_version(major, minor));
    }

    /// A type or a constant, added unless the module has it.
    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let same = |global: &&Instruction| {
            global.class.opcode == op && global.result_type == ty && global.operands == operands
        };
        match self.module.types_global_values.iter().find(same).and_then(|found| found.result_id) {
            Some(id) => id,
            None => self.add_global(op, ty, operands),
        }
    }

    pub fn add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        let global = Instruction::new(op, ty, Some(id), operands);
        self.globals.insert(id, global.clone());
        self.module.types_global_values.push(global);
        id
    }

    /// Adds an input or an output to the entry point.
    pub fn add_varying(&mut self, class: StorageClass, ty: Word) -> Word {
        let pointer = self.pointer_type(class, ty);
        let id = self.add_global(Op::Variable, Some(pointer), vec![Operand::StorageClass(class)]);
        self.module.entry_points[0].operands.push(Operand::IdRef(id));
        id
    }

    /// Moves a variable to another storage class, with every pointer into it.
    pub fn set_class(&mut self, variable: Variable, class: StorageClass) {
        let pointer = self.pointer_type(class, variable.ty);
        let globals = &mut self.module.types_global_values;
        // It goes last, after its new type.
        let position = globals.iter().position(|global| global.result_id == Some(variable.id));
        let mut moved = globals.remove(position.expect("the variable is the module's"));
        moved.result_type = Some(pointer);
        moved.operands[0] = Operand::StorageClass(class);
        globals.push(moved);

        let mut derived = FxHashSet::from_iter([variable.id]);
        let mut functions = std::mem::take(&mut self.module.functions);
        for instruction in functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
            if let Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject =
                instruction.class.opcode
                && ids(instruction).next().is_some_and(|base| derived.contains(&base))
                && let Some(pointee) = instruction.result_type.and_then(|ty| self.pointee(ty))
            {
                instruction.result_type = Some(self.pointer_type(class, pointee));
                derived.extend(instruction.result_id);
            }
        }
        self.module.functions = functions;
    }

    /// Runs `code` first in the entry point.
    pub fn prepend(&mut self, code: Code) {
        let entry = self.entry_function();
        let block = &mut self.module.functions[entry].blocks[0].instructions;
        let last = block.iter().rposition(|instruction| instruction.class.opcode == Op::Variable);
        let start = last.map_or(0, |last| last + 1);
        block.splice(start..start, code.0);
    }

    /// Runs what `write` makes wherever outputs are handed on: at each vertex that a geometry shader
    /// emits, or else when the entry point returns.
    pub fn at_each_exit(&mut self, mut write: impl FnMut(&mut Self, &mut Code)) {
        let emits = |op| matches!(op, Op::EmitVertex | Op::EmitStreamVertex);
        let by_emitting = self.code().any(|instruction| emits(instruction.class.opcode));
        let entry = self.entry_function();
        let mut functions = std::mem::take(&mut self.module.functions);
        for (index, function) in functions.iter_mut().enumerate() {
            for block in &mut function.blocks {
                let mut code = Code::default();
                for instruction in std::mem::take(&mut block.instructions) {
                    let op = instruction.class.opcode;
                    if if by_emitting { emits(op) } else { index == entry && op == Op::Return } {
                        write(self, &mut code);
                    }
                    code.0.push(instruction);
                }
                block.instructions = code.0;
            }
        }
        self.module.functions = functions;
    }

    fn entry_function(&self) -> usize {
        let id = self.module.entry_points[0].operands[1].id_ref_any();
        let found = self.module.functions.iter().position(|function| function.def_id() == id);
        found.expect("a valid entry point names a function")
    }
}

/// The ids among an instruction's operands.
pub(super) fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// Instructions to be put into a function.
#[derive(Default)]
pub(crate) struct Code(pub Vec<Instruction>);

impl Code {
    /// Adds an instruction whose operands are all ids, and returns its result.
    pub fn op(&mut self, editor: &mut Editor, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.push(editor, op, ty, operands.iter().copied().map(Operand::IdRef).collect())
    }

    pub fn extract(&mut self, editor: &mut Editor, ty: Word, vector: Word, lane: u32) -> Word {
        let operands = vec![Operand::IdRef(vector), Operand::LiteralBit32(lane)];
        self.push(editor, Op::CompositeExtract, ty, operands)
    }

    pub fn store(&mut self, pointer: Word, value: Word) {
        let operands = vec![Operand::IdRef(pointer), Operand::IdRef(value)];
        self.0.push(Instruction::new(Op::Store, None, None, operands));
    }

    fn push(&mut self, editor: &mut Editor, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = editor.new_id();
        self.0.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }
}
