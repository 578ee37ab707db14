//! Emits straight-line code, and places it in functions.

use super::{Editor, ids};
use rspirv::{
    dr::{Block, Function, Instruction, Operand},
    spirv::{FunctionControl, Op, Word},
};

impl Editor {
    /// Emits an instruction, and returns its result.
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

    /// Makes a block of the code emitted so far.
    pub fn block(&mut self, label: Word) -> Block {
        let label = Some(Instruction::new(Op::Label, None, Some(label), Vec::new()));
        Block { label, instructions: std::mem::take(&mut self.code) }
    }

    /// Adds a function that takes and returns nothing.
    pub fn procedure(&mut self, id: Word, blocks: Vec<Block>) {
        let void = self.intern(Op::TypeVoid, None, Vec::new());
        let signature = self.intern(Op::TypeFunction, None, ids(&[void]));
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        self.module.functions.push(Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(id), operands)),
            end: Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new())),
            parameters: Vec::new(),
            blocks,
        });
    }

    /// Emits a call of a [`Self::procedure`].
    pub fn call(&mut self, procedure: Word) {
        let void = self.intern(Op::TypeVoid, None, Vec::new());
        self.emit(Op::FunctionCall, void, ids(&[procedure]));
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

    /// Runs what `write` emits wherever outputs are handed on: at each vertex that a geometry shader
    /// emits, or else when the entry point returns.
    pub fn at_each_exit(&mut self, mut write: impl FnMut(&mut Self)) {
        let emits = |op| matches!(op, Op::EmitVertex | Op::EmitStreamVertex);
        let by_emitting = self.instructions().any(|instruction| emits(instruction.class.opcode));
        self.rewrite(|editor, function, instruction| {
            let op = instruction.class.opcode;
            let returns = function == editor.entry() && op == Op::Return;
            if emits(op) || returns && !by_emitting {
                write(editor);
            }
            editor.code.push(instruction);
        });
    }

    /// Runs what `write` emits wherever an invocation can store for the last time.
    pub fn at_each_end(&mut self, mut write: impl FnMut(&mut Self)) {
        self.rewrite(|editor, function, instruction| {
            match instruction.class.opcode {
                Op::Return if function == editor.entry() => write(editor),
                Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => write(editor),
                _ => {}
            }
            editor.code.push(instruction);
        });
    }

    /// Moves the emitted code to the start of the entry point, where it dominates all the rest.
    pub fn prepend(&mut self) {
        let (code, function) = (std::mem::take(&mut self.code), self.entry());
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
