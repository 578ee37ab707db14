//! Reads sources and writes destinations. Each word of a register is a variable of the flow.

use super::{Lanes, Reader, Result, malformed, unsupported};
use crate::{Access, Error, Flow, Header, Input, Layout, Memory, Op, Output, Span, Value};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use translator::{Declaration, Instruction, Operand, OperandKind, Program, Role, ValueType};

/// Direct3D's limit on `r#` and the elements of `x#` together.
const MAX_TEMPS: u32 = 4096;
const SIGN: u32 = 1 << 31;
/// The outputs that have registers of their own, in the order of their variables.
const OWN_OUTPUTS: [Output; 3] = [Output::Depth, Output::Coverage, Output::StencilRef];

/// Where the variables of each register file start. A register has four.
pub struct Registers {
    own_outputs: u32,
    outputs: Array,
    temps: u32,
    /// How many variables there are.
    pub count: u32,
    arrays: FxHashMap<u32, Array>,
    /// The `x#` that are kept as memory.
    memories: BTreeMap<u32, Memory>,
    /// The file, the first register and the length of each `dcl_indexrange`.
    ranges: Vec<(OperandKind, u32, u32)>,
    /// For each variable of an output.
    last_writes: FxHashMap<u32, Span>,
}

/// Registers that lie next to each other.
#[derive(Clone, Copy)]
struct Array {
    first_variable: u32,
    length: u32,
}

/// Adds a memory to the header for each `x#` that is indexed at run time.
pub fn indexed_arrays(code: &Program, header: &mut Header) -> BTreeMap<u32, Memory> {
    let operands = code.instructions.iter().flat_map(|it| &it.operands);
    let indexed =
        operands.filter(|it| it.kind == OperandKind::IndexableTemp && it.relative(1).is_some());
    let mut indexed = BTreeSet::from_iter(indexed.map(|it| it.index(0)));
    let memories = code.declarations().filter_map(|declaration| match *declaration {
        Declaration::IndexableTemp { register, length, .. } if indexed.remove(&register) => {
            header.shared.push(length.saturating_mul(4));
            Some((register, Memory::Shared(header.shared.len() as u32 - 1)))
        }
        _ => None,
    });
    memories.collect()
}

impl Registers {
    pub fn new(
        code: &Program,
        output_registers: u32,
        memories: BTreeMap<u32, Memory>,
        flow: &mut Flow,
    ) -> Result<Self> {
        let mut total = 0_u32;
        let mut declare = |flow: &mut Flow, length: u32| {
            total = total.saturating_add(length);
            match total {
                ..=MAX_TEMPS => Ok(Array { first_variable: flow.declare(4 * length), length }),
                _ => {
                    Err(Error::TooLarge { what: "temporary registers", limit: MAX_TEMPS as usize })
                }
            }
        };
        let own_outputs = flow.declare(OWN_OUTPUTS.len() as u32);
        let outputs =
            Array { first_variable: flow.declare(4 * output_registers), length: output_registers };
        // Hand-made bytecode uses more temporaries than it declares.
        let needed = code.instructions.iter().map(Instruction::temps_needed).max();
        let temps = declare(flow, needed.unwrap_or(0))?.first_variable;
        let (mut arrays, mut ranges) = (FxHashMap::default(), Vec::new());
        for declaration in code.declarations() {
            match *declaration {
                Declaration::IndexableTemp { register, length, .. } => {
                    arrays.insert(register, declare(flow, length)?);
                }
                Declaration::IndexRange { ref operand, count } => {
                    ranges.push((operand.kind, operand.index(0), count));
                }
                _ => {}
            }
        }
        let (count, last_writes) = (flow.declare(0), FxHashMap::default());
        Ok(Self { own_outputs, outputs, temps, count, arrays, memories, ranges, last_writes })
    }

    /// The first register and the length of what a `v#` or `o#` can name, of a file of `count`.
    pub fn range_of(&self, operand: &Operand, count: u32) -> Result<(u32, u32)> {
        let register = operand.index(0);
        if register >= count {
            return Err(malformed("uses an input or output that the signature lacks"));
        }
        if operand.relative(0).is_none() {
            return Ok((register, 1));
        }
        let range = self.ranges.iter().find(|&&(kind, first, length)| {
            kind == operand.kind && register.checked_sub(first).is_some_and(|nth| nth < length)
        });
        Ok(range.map_or((0, count), |&(_, first, length)| (first, length.min(count - first))))
    }

    /// The memory that holds an operand, if one does.
    fn memory_of(&self, operand: &Operand) -> Option<Access> {
        let memory = *self.memories.get(&operand.index(0))?;
        (operand.kind == OperandKind::IndexableTemp)
            .then_some(Access { memory, layout: Layout::Words { stride: 4 } })
    }

    /// The first variable of an `o#`.
    pub fn output(&self, register: u32) -> u32 {
        self.outputs.first_variable + 4 * register
    }

    pub fn own_outputs(&self) -> impl Iterator<Item = (Output, u32)> {
        OWN_OUTPUTS.into_iter().zip(self.own_outputs..)
    }

    pub fn last_write(&self, variable: u32) -> Span {
        self.last_writes.get(&variable).copied().unwrap_or_default()
    }
}

impl Reader<'_> {
    pub(super) fn undefined(&mut self) -> Value {
        self.flow.op(Op::Undefined, &[])
    }

    /// One lane of the operand at a position, after its swizzle and its modifiers.
    pub(super) fn source(
        &mut self,
        instruction: &Instruction,
        position: usize,
        lane: usize,
    ) -> Result<Value> {
        let Role::Source(value_type) = instruction.opcode.roles()[position] else {
            unreachable!("operand {position} of {} is a source", instruction.opcode);
        };
        self.read(&instruction.operands[position], value_type, lane)
    }

    /// The first `count` lanes of the operand at a position.
    pub(super) fn sources(
        &mut self,
        instruction: &Instruction,
        position: usize,
        count: usize,
    ) -> Result<Vec<Value>> {
        (0..count).map(|lane| self.source(instruction, position, lane)).collect()
    }

    /// What `compute` gives for each lane that the first destination has.
    pub(super) fn each_lane(
        &mut self,
        instruction: &Instruction,
        mut compute: impl FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<Lanes> {
        let mut lanes = [self.undefined(); 4];
        for lane in instruction.operands[0].mask().lanes() {
            lanes[lane] = compute(self, lane)?;
        }
        Ok(lanes)
    }

    /// One of an operand's indices, counted from `first`.
    pub(super) fn index(
        &mut self,
        operand: &Operand,
        position: usize,
        first: u32,
    ) -> Result<Value> {
        let constant = operand.index(position).wrapping_sub(first);
        let Some(relative) = operand.relative(position) else {
            return Ok(self.flow.word(constant));
        };
        let relative = self.read(relative, ValueType::Int, 0)?;
        Ok(self.flow.with(Op::IAdd, relative, constant))
    }

    /// One of `length` elements, which is undefined if the index names none.
    pub(super) fn pick(
        &mut self,
        index: Value,
        length: u32,
        mut element: impl FnMut(&mut Self, u32) -> Result<Value>,
    ) -> Result<Value> {
        match self.flow.literal(index) {
            Some(nth) if nth < length => element(self, nth),
            Some(_) => Ok(self.undefined()),
            None => {
                self.spend(length as usize)?;
                let elements = (0..length).map(|nth| element(self, nth));
                let operands =
                    [Ok(index)].into_iter().chain(elements).collect::<Result<Vec<_>>>()?;
                Ok(self.flow.op(Op::Pick, &operands))
            }
        }
    }

    /// One of `length` literals, or zero past the last.
    pub(super) fn look_up(
        &mut self,
        index: Value,
        length: u32,
        bits: impl Fn(usize) -> u32,
    ) -> Result<Value> {
        let entry = self.pick(index, length, |it, nth| Ok(it.flow.word(bits(nth as usize))))?;
        let (is_inside, zero) = (self.flow.with(Op::ULess, index, length), self.flow.word(0));
        Ok(self.flow.op(Op::Select, &[is_inside, entry, zero]))
    }

    fn read(&mut self, operand: &Operand, value_type: ValueType, lane: usize) -> Result<Value> {
        let value = self.component(operand, operand.swizzle().get(lane))?;
        Ok(self.modified(value, operand, value_type, lane))
    }

    fn component(&mut self, operand: &Operand, component: usize) -> Result<Value> {
        let axis = component as u8;
        let input = match operand.kind {
            _ if operand.is_immediate() => return Ok(self.flow.word(operand.words[component])),
            OperandKind::Input => return self.input(operand, component, None),
            OperandKind::Temp | OperandKind::IndexableTemp | OperandKind::Output => {
                let (array, index) = self.locate(operand)?;
                if let Some(access) = self.registers.memory_of(operand) {
                    let operands =
                        [self.flow.memory(access.memory), index, self.flow.word(component as u32)];
                    return Ok(self.flow.op(Op::Load(access), &operands));
                }
                let first = array.first_variable + component as u32;
                return self.pick(index, array.length, |it, nth| Ok(it.flow.get(first + 4 * nth)));
            }
            OperandKind::ConstantBuffer => {
                let vector =
                    self.index(operand, 1 + usize::from(self.code.model.has_ranges()), 0)?;
                let lane = self.flow.word(component as u32);
                let [word] = self.with_slot(operand, |reader, buffer, _| {
                    Ok([reader.flow.op(Op::Constant(buffer.register()?), &[vector, lane])])
                })?;
                return Ok(word);
            }
            OperandKind::ImmediateConstantBuffer => {
                let (rows, index) = (self.code.immediate_buffer(), self.index(operand, 0, 0)?);
                return self.look_up(index, rows.len() as u32, |nth| rows[nth][component]);
            }
            OperandKind::ThreadId | OperandKind::ThreadGroupId | OperandKind::ThreadIdInGroup
                if axis == 3 =>
            {
                return Ok(self.undefined());
            }
            OperandKind::ThreadId => Input::ThreadId(axis),
            OperandKind::ThreadGroupId => Input::GroupId(axis),
            OperandKind::ThreadIdInGroup => Input::LocalId(axis),
            OperandKind::ThreadIdInGroupFlattened => Input::LocalIndex,
            OperandKind::PrimitiveId => Input::PrimitiveId,
            OperandKind::InputCoverage => Input::Coverage,
            OperandKind::InnerCoverage => Input::InnerCoverage,
            OperandKind::This => return Err(unsupported("class linkage")),
            OperandKind::CycleCounter => return Err(unsupported("`vCycleCounter`")),
            _ => return Err(malformed("reads a register that this stage lacks")),
        };
        Ok(self.flow.op(Op::Input(input), &[]))
    }

    /// A lane after its operand's modifiers. They make a move a float operation.
    pub(super) fn modified(
        &mut self,
        mut value: Value,
        operand: &Operand,
        value_type: ValueType,
        lane: usize,
    ) -> Value {
        let is_integer = matches!(value_type, ValueType::Int | ValueType::Uint);
        let is_double = value_type == ValueType::Double;
        if is_double && lane.is_multiple_of(2) {
            return value;
        }
        if operand.absolute {
            value = match is_integer {
                _ if is_double => self.flow.with(Op::And, value, !SIGN),
                true => self.flow.magnitude(value),
                false => self.flow.op(Op::Abs, &[value]),
            };
        }
        match operand.negate {
            true if is_double => self.flow.with(Op::Xor, value, SIGN),
            true => self.flow.op(if is_integer { Op::INeg } else { Op::Neg }, &[value]),
            false => value,
        }
    }

    /// The registers that an operand can name, and which of them it does.
    fn locate(&mut self, operand: &Operand) -> Result<(Array, Value)> {
        let registers = &self.registers;
        let first_variable = match operand.kind {
            OperandKind::IndexableTemp => {
                let array = registers.arrays.get(&operand.index(0));
                let array =
                    *array.ok_or_else(|| malformed("uses an array that is not declared"))?;
                return Ok((array, self.index(operand, 1, 0)?));
            }
            OperandKind::Output => {
                let (first, length) = registers.range_of(operand, registers.outputs.length)?;
                let array = Array { first_variable: registers.output(first), length };
                return Ok((array, self.index(operand, 0, first)?));
            }
            _ if operand.relative(0).is_some() => return Err(malformed("indexes a lone register")),
            OperandKind::Temp => registers.temps + 4 * operand.index(0),
            _ if operand.mask().0 > 1 => return Err(malformed("writes a vector to a scalar")),
            OperandKind::OutputCoverage => registers.own_outputs + 1,
            OperandKind::StencilRef => registers.own_outputs + 2,
            // A form of `oDepth`, or `null`, which has no lanes.
            _ => registers.own_outputs,
        };
        Ok((Array { first_variable, length: 1 }, self.flow.word(0)))
    }

    /// Gives each destination its result.
    pub(super) fn write(&mut self, instruction: &Instruction, results: &[Lanes]) -> Result {
        // Both are found before either is written, as one may index the other.
        let places = instruction.destinations().map(|(_, operand)| self.locate(operand));
        let places = places.collect::<Result<Vec<_>>>()?;
        for (((value_type, operand), (array, index)), lanes) in
            instruction.destinations().zip(places).zip(results)
        {
            for lane in operand.mask().lanes() {
                let value = match value_type {
                    ValueType::Float | ValueType::Bits if instruction.saturate => {
                        self.flow.op(Op::Saturate, &[lanes[lane]])
                    }
                    ValueType::Int | ValueType::Uint if instruction.saturate => {
                        return Err(malformed("saturates an integer"));
                    }
                    _ => lanes[lane],
                };
                if let Some(access) = self.registers.memory_of(operand) {
                    let word = self.flow.word(lane as u32);
                    self.flow.effect(Op::Store(access), &[index, word, value]);
                } else {
                    self.write_word(array, index, lane as u32, value)?;
                }
            }
        }
        Ok(())
    }

    fn write_word(&mut self, array: Array, index: Value, lane: u32, value: Value) -> Result {
        let elements = match self.flow.literal(index) {
            Some(nth) => nth..array.length.min(nth.saturating_add(1)),
            None => 0..array.length,
        };
        self.spend(elements.len())?;
        for nth in elements {
            let variable = array.first_variable + 4 * nth + lane;
            let (is_named, old) = (self.flow.with(Op::IEqual, index, nth), self.flow.get(variable));
            let new = self.flow.op(Op::Select, &[is_named, value, old]);
            self.flow.set(variable, new);
            if variable < self.registers.temps {
                self.registers.last_writes.insert(variable, self.flow.span);
            }
        }
        Ok(())
    }
}
