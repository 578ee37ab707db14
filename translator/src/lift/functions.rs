//! Functions: the main program, hull phases, subroutines and the bodies that interfaces call.

use super::Lifter;
use super::error::{Fault, Limit, Result};
use super::flow::Flow;
use super::writer::{Id, VOID};
use crate::{Instruction, Opcode, Operand, OperandKind};
use d3d11::Stage;
use rustc_hash::FxHashMap;
use spirv::Op;
use std::ops::Range;

/// What a function does when it returns.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Exit {
    /// Hands the output registers to the next stage.
    Outputs,
    /// Leaves the registers to its caller.
    Registers,
    /// Nothing: a geometry or compute shader has done its work by then.
    #[default]
    Done,
}

/// A function that has been written.
#[derive(Clone, Copy)]
pub struct Function {
    id: Id,
    /// Its instructions, once a driver has inlined its calls.
    size: usize,
}

/// The function being written.
#[derive(Default)]
pub struct Frame {
    exit: Exit,
    size: usize,
    depth: usize,
}

type Label = (OperandKind, u32);

/// The subroutines of a program.
#[derive(Default)]
pub struct Subroutines {
    /// The number of each one's first instruction.
    starts: FxHashMap<Label, usize>,
    /// Those that the current phase has called; `None` while one is being written.
    pub lifted: FxHashMap<Label, Option<Function>>,
}

impl Lifter<'_> {
    /// Writes the blocks of a function from the instructions in `range`, up to any label.
    pub fn body(&mut self, range: Range<usize>, exit: Exit) -> Result {
        self.frame.exit = exit;
        let instructions = &self.program.instructions[range.clone()];
        for (number, ins) in range.zip(instructions) {
            if ins.opcode == Opcode::Label {
                break;
            }
            self.frame.size += 1;
            if !self.flow.skips(ins.opcode) {
                self.lift_instruction(number, ins)?;
            }
        }
        self.flow.check_closed()?;
        if self.flow.ended { Ok(()) } else { self.leave() }
    }

    /// Returns from the function being written.
    pub fn leave(&mut self) -> Result {
        match self.frame.exit {
            Exit::Outputs => self.store_outputs(0),
            Exit::Registers => self.registers.write_back(&mut self.values),
            Exit::Done => {}
        }
        self.w.emit(Op::Return, &[]);
        self.flow.ended = true;
        Ok(())
    }

    /// Writes another function, in the middle of the current one.
    pub fn function(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result<Function> {
        let depth = self.frame.depth + 1;
        Limit::CALL_DEPTH.check(depth)?;
        self.registers.write_back(&mut self.values);
        self.registers.forget(&mut self.values);
        let (id, at, start) = (self.w.id(), self.at, self.w.position());
        let frame = std::mem::replace(&mut self.frame, Frame { depth, ..Frame::default() });
        let flow: Flow = std::mem::take(&mut self.flow);

        self.w.begin_function(id);
        write(self)?;
        self.w.emit(Op::FunctionEnd, &[]);

        let size = std::mem::replace(&mut self.frame, frame).size;
        (self.at, self.flow) = (at, flow);
        self.w.file_function(start);
        self.registers.forget(&mut self.values);
        Ok(Function { id, size })
    }

    pub fn call(&mut self, function: Function) -> Result {
        self.registers.write_back(&mut self.values);
        self.w.result(Op::FunctionCall, VOID, &[function.id.0]);
        self.registers.forget(&mut self.values);
        self.frame.size += function.size;
        Limit::INLINED.check(self.frame.size)
    }

    pub fn call_label(&mut self, label: &Operand) -> Result {
        match label.kind {
            OperandKind::Label => self.call_subroutine((label.kind, label.index(0))),
            kind => Err(Fault::Operand(kind)),
        }
    }

    fn call_subroutine(&mut self, label: Label) -> Result {
        let function = match self.subroutines.lifted.get(&label) {
            Some(lifted) => lifted.ok_or(Fault::Recursion)?,
            None => {
                let range = self.start_of(label)?..self.program.instructions.len();
                self.subroutines.lifted.insert(label, None);
                let function = self.function(|lifter| lifter.body(range, Exit::Registers))?;
                self.subroutines.lifted.insert(label, Some(function));
                function
            }
        };
        self.call(function)?;
        if self.program.stage == Stage::Geometry { self.leave_if_full() } else { Ok(()) }
    }

    fn start_of(&mut self, label: Label) -> Result<usize> {
        let starts = &mut self.subroutines.starts;
        if starts.is_empty() {
            for (number, ins) in self.program.instructions.iter().enumerate() {
                if let (Opcode::Label, [operand]) = (ins.opcode, &ins.operands[..]) {
                    starts.entry((operand.kind, operand.index(0))).or_insert(number + 1);
                }
            }
        }
        starts.get(&label).copied().ok_or(Fault::Undeclared(label.0, label.1))
    }

    /// `fcall`: calls a body from the table of the class instance that the interface is bound to.
    pub fn call_interface(&mut self, ins: &Instruction) -> Result {
        let interface = &ins.operands[0];
        if interface.kind != OperandKind::Interface {
            return Err(Fault::Operand(interface.kind));
        }
        let tables = self.globals.members((interface.kind, interface.index(0)))?;
        Limit::CASES.check(tables.len())?;
        // The elements of an array of interfaces take the slots from its id on.
        let slot = self.index(interface, 1)?.offset(self.w, interface.index(0));
        let chosen = self.instance_table(slot)?;
        let positions: Vec<u32> = (0..tables.len() as u32).collect();
        self.choose(chosen, &positions, &mut |lifter, position| {
            let Some(position) = position else { return Ok(()) };
            let (table, site) = (OperandKind::FunctionTable, ins.call_site());
            let bodies = lifter.globals.members((table, tables[position as usize]))?;
            let body = bodies.get(site as usize).ok_or(Fault::OutOfRange(table, site))?;
            lifter.call_subroutine((OperandKind::FunctionBody, *body))
        })
    }
}
