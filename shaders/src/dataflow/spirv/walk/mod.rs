//! Runs the instructions of a module, with the device's word for those that it logged.

mod access;
mod results;

use super::memory::{self, Memory, Pointer};
use super::{Division, Readings, trace_builder::TraceBuilder};
use crate::dataflow::{MAX_NODES, Operand, Site};
use crate::instrument::{self, arguments, operation, stated_line};
use crate::spirv::{Editor, operand_ids};
use rspirv::{
    dr::{self, Instruction},
    spirv::{Op, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most scalars that a walk may make or move.
const MAX_WORK: usize = 1 << 20;

/// Why a walk ends before the entry point returns.
pub enum Stop {
    Discarded,
    /// It is too long, or the device went another way.
    Lost,
}

/// What an id stands for.
#[derive(Clone)]
pub enum Held {
    Words(Vec<Operand>),
    Pointer(Pointer),
}

pub struct Walk<'a, 'r> {
    editor: &'a Editor,
    readings: &'a Readings<'r>,
    division: Division,
    /// The results that the device logged, and how many of its events have been taken.
    logged: FxHashSet<Word>,
    taken: usize,
    results: FxHashMap<Word, Held>,
    pub memory: Memory<'a>,
    pub builder: TraceBuilder,
    /// The last line that was stated, and how many calls each function has.
    line: Option<(String, u32)>,
    calls: FxHashMap<Word, usize>,
    work: usize,
}

impl<'a, 'r> Walk<'a, 'r> {
    pub fn new(editor: &'a Editor, readings: &'a Readings<'r>) -> Self {
        let mut walk = Self {
            editor,
            readings,
            division: Division::new(editor),
            logged: readings.sites.iter().map(|site| site.id).collect(),
            taken: 0,
            results: FxHashMap::default(),
            memory: Memory::new(editor),
            builder: TraceBuilder::new(),
            line: None,
            calls: FxHashMap::default(),
            work: 0,
        };
        let calls = editor.instructions().filter(|it| it.class.opcode == Op::FunctionCall);
        for function in calls.filter_map(|call| operand_ids(call).next()) {
            *walk.calls.entry(function).or_default() += 1;
        }
        let globals = editor.module.types_global_values.iter();
        globals.filter(|it| it.class.opcode == Op::Variable).for_each(|it| walk.declare(it));
        walk
    }

    /// Takes the next event, if its site is a wanted one.
    pub fn next_event(
        &mut self,
        is_wanted: impl Fn(&instrument::LogPoint) -> bool,
    ) -> Option<(&'r instrument::LogPoint, &'r [u32])> {
        let &(site, words) = self.readings.events.get(self.taken)?;
        let site = Some(&self.readings.sites[site]).filter(|site| is_wanted(site))?;
        self.taken += 1;
        Some((site, words))
    }

    pub fn call(&mut self, function: Word, given: Vec<Held>) -> Result<Option<Held>, Stop> {
        let mut functions = self.editor.module.functions.iter();
        let function = functions.find(|it| it.def_id() == Some(function)).ok_or(Stop::Lost)?;
        self.results.extend(function.parameters.iter().filter_map(|it| it.result_id).zip(given));
        let mut block = function.blocks.first().ok_or(Stop::Lost)?;
        loop {
            let (last, body) = block.instructions.split_last().ok_or(Stop::Lost)?;
            body.iter().try_for_each(|instruction| self.execute(instruction))?;
            let ids = Vec::from_iter(operand_ids(last));
            let target = match last.class.opcode {
                Op::Branch => ids[0],
                Op::BranchConditional => ids[if self.steer(last, ids[0]) != 0 { 1 } else { 2 }],
                Op::Switch => {
                    let key = dr::Operand::LiteralBit32(self.steer(last, ids[0]));
                    let case = last.operands[2..].chunks(2).position(|case| case[0] == key);
                    ids[case.map_or(1, |case| case + 2)]
                }
                Op::Return => return Ok(None),
                Op::ReturnValue => return Ok(Some(self.held(ids[0]))),
                Op::Kill | Op::TerminateInvocation => return Err(Stop::Discarded),
                _ => return Err(Stop::Lost),
            };
            let mut blocks = function.blocks.iter();
            let next = blocks.find(|it| it.label_id() == Some(target)).ok_or(Stop::Lost)?;
            self.join(block, next);
            block = next;
            self.spend(1)?;
        }
    }

    /// Gives the phis of a block their values, all at once.
    fn join(&mut self, from: &dr::Block, to: &dr::Block) {
        let phis = to.instructions.iter().filter(|it| it.class.opcode == Op::Phi);
        let chosen = phis.filter_map(|phi| {
            let pair = phi.operands.chunks(2).find(|it| it[1].id_ref_any() == from.label_id())?;
            Some((phi.result_id?, self.held(pair[0].id_ref_any()?)))
        });
        self.results.extend(Vec::from_iter(chosen));
    }

    fn steer(&mut self, branch: &Instruction, condition: Word) -> u32 {
        let word = self.words(condition).remove(0);
        self.begin(branch, condition);
        self.builder.effect(&word, &[]);
        word.value.bits
    }

    fn execute(&mut self, instruction: &Instruction) -> Result<(), Stop> {
        self.line = stated_line(self.editor, instruction).or(self.line.take());
        let (op, ids) = (instruction.class.opcode, arguments(instruction));
        let Some((id, ty)) = instruction.result_id.zip(instruction.result_type) else {
            return self.act(instruction, &ids);
        };
        let held = match op {
            Op::Phi => return Ok(()),
            Op::Variable => {
                self.declare(instruction);
                return self
                    .spend(self.editor.scalars(self.editor.pointee(id).unwrap_or_default()));
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let mut pointer = self.pointer(ids[0])?;
                pointer.path.extend(ids[1..].iter().flat_map(|&index| self.words(index)));
                Held::Pointer(pointer)
            }
            Op::FunctionCall => {
                let given = ids[1..].iter().map(|&it| self.held(it)).collect();
                let outer = (self.line.clone(), self.builder.caller.clone());
                if self.calls.get(&ids[0]).is_some_and(|&count| count > 1) {
                    self.builder.caller =
                        Some(Site::Operation("call".into(), self.line.clone()).into());
                }
                let returned = self.call(ids[0], given)?;
                (self.line, self.builder.caller) = outer;
                returned.unwrap_or(Held::Words(Vec::new()))
            }
            Op::CopyObject | Op::CopyLogical => self.held(ids[0]),
            _ => {
                self.spend(self.editor.scalars(ty))?;
                let mut words = memory::unknown(self.editor, ty);
                match self.moved(instruction, &ids).filter(|_| !self.logged.contains(&id)) {
                    Some(moved) if moved.len() == words.len() => words = moved,
                    _ if words.is_empty() => {}
                    _ => self.compute(instruction, id, &ids, &mut words)?,
                }
                Held::Words(words)
            }
        };
        self.results.insert(id, held);
        Ok(())
    }

    /// Starts the nodes of an instruction, which `id` tells from others of its kind.
    fn begin(&mut self, instruction: &Instruction, id: Word) {
        let name = match instruction.class.opcode {
            Op::Load | Op::Store | Op::CopyMemory if self.division.is_on_host(self.editor, id) => {
                "Copy".into()
            }
            _ => operation(self.editor, instruction),
        };
        let code = [id, (instruction.class.opcode as u32) << 8];
        self.builder.begin(code, Site::Operation(name, self.line.clone()));
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work = self.work.saturating_add(work);
        let is_left = self.work < MAX_WORK && self.builder.trace.nodes.len() < MAX_NODES;
        is_left.then_some(()).ok_or(Stop::Lost)
    }

    fn held(&self, id: Word) -> Held {
        let constant = || Held::Words(memory::constant(self.editor, id));
        self.results.get(&id).cloned().unwrap_or_else(constant)
    }

    /// The words of a value, or the computed indices of a pointer.
    fn words(&self, id: Word) -> Vec<Operand> {
        match self.held(id) {
            Held::Words(words) => words,
            Held::Pointer(pointer) => pointer.indices(),
        }
    }

    fn pointer(&self, id: Word) -> Result<Pointer, Stop> {
        match self.held(id) {
            Held::Pointer(pointer) => Ok(pointer),
            Held::Words(_) => Err(Stop::Lost),
        }
    }
}
