//! What one side's loads from constant buffers and `t#` come to.

use super::{
    Refusal, Result,
    cell::{Cell, Place},
    data::Data,
};
use casefile::Recipe;
use d3d11::{BufferView, Register};
use ir::{Access, Builder, Layout, Memory, Op, Value};

/// The most words among which run-time indices may choose.
const MAX_CHOICES: u32 = 4096;
/// The most operations between an index and the address that it is part of.
const MAX_DEPTH: u32 = 8;

/// A load of one word.
#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub data: &'a Data<'a>,
    pub buffer: &'a Recipe,
    pub view: &'a BufferView,
    /// The words of an element; `None` in a constant buffer.
    pub stride: Option<u32>,
}

impl<'a> Read<'a> {
    /// The address of a load of words, and the words of its elements.
    pub fn address(op: Op, operands: &[Value]) -> Option<([Value; 2], Option<u32>)> {
        match (op, operands) {
            (Op::Constant(_), &[vector, lane]) => Some(([vector, lane], None)),
            (Op::Load(access), &[_, element, word]) => match access.layout {
                Layout::Words { stride } => Some(([element, word], Some(stride))),
                _ => None,
            },
            _ => None,
        }
    }

    /// The number at a byte offset of its view, as the field there has it.
    pub fn word(self, offset: u32) -> Cell<'a> {
        Cell::word(self.buffer, self.view.bytes.start + offset as usize).as_field()
    }

    /// Whether it is a constant buffer, or a `t#` that has only one record to give.
    pub fn is_uniform(self) -> bool {
        self.stride.is_none() || self.buffer.records.count() == 1
    }

    /// The cell at a literal address: `Some(None)` if that is out of view.
    fn cell(self, builder: &Builder, address: [Value; 2]) -> Option<Option<Cell<'a>>> {
        let [element, word] = address.map(|it| builder.literal(it));
        Some(Cell::in_view(self.buffer, self.view, self.stride, [element?, word?]))
    }

    /// A load from a buffer that the original has too, if the case says more of it than that it is free:
    /// it is fixed, or holds a value that the original has elsewhere.
    pub fn narrowed(self, builder: &mut Builder, address: [Value; 2]) -> Result<Option<Value>> {
        let Some(Some(cell)) = self.cell(builder, address) else { return Ok(None) };
        if let Some(fixed) = self.data.fixed(builder, cell)? {
            return Ok(Some(fixed));
        }
        if self.is_uniform() { self.data.narrowed(builder, cell) } else { Ok(None) }
    }

    /// A load from a buffer that only the port has.
    pub fn composed(self, builder: &mut Builder, address: [Value; 2]) -> Result<Value> {
        let cell = Cell::loaded(builder, self.buffer, self.view, self.stride, address);
        let Some(cell @ Cell { place: Place::Element(index), .. }) = cell else {
            return self.chosen(builder, address, MAX_CHOICES);
        };
        let value = self.data.read(builder, cell)?;
        // A word that is only copied is zero past the end of both buffers.
        if let Op::Load(_) = builder[value].op
            && builder[value].operands[1] == index
        {
            return Ok(value);
        }
        let is_inside = builder.with(Op::ULess, index, self.buffer.records.count() as u32);
        Ok(builder.op(Op::And, &[is_inside, value]))
    }

    /// The word at an address, as a choice for each index that it depends on.
    fn chosen(self, builder: &mut Builder, address: [Value; 2], budget: u32) -> Result<Value> {
        match self.cell(builder, address) {
            Some(Some(cell)) => return self.data.read(builder, cell),
            Some(None) => return Ok(builder.word(0)),
            None => {}
        }
        let index = address.iter().find_map(|&it| find_index(builder, it, MAX_DEPTH));
        let unknown = || Refusal::Data(format!("{} at a run-time index", self.buffer.name));
        let (index, length) =
            index.filter(|it| (1..=budget).contains(&it.1)).ok_or_else(unknown)?;
        let mut operands = vec![index];
        for at in 0..length {
            let address = address.map(|it| substituted(builder, it, index, at, MAX_DEPTH));
            operands.push(self.chosen(builder, address, budget / length.max(2))?);
        }
        Ok(builder.op(Op::Pick, &operands))
    }
}

/// A word of a constant buffer, or of a `t#` whose elements have `stride` words.
pub fn load(
    builder: &mut Builder,
    register: Register,
    stride: Option<u32>,
    [element, word]: [Value; 2],
) -> Value {
    let Some(stride) = stride else { return builder.op(Op::Constant(register), &[element, word]) };
    let memory = Memory::View(register);
    let state = builder.op(Op::Initial(memory), &[]);
    let access = Access { memory, layout: Layout::Words { stride } };
    builder.op(Op::Load(access), &[state, element, word])
}

/// Whether front ends make addresses with it.
fn is_addressing(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::IMul | Op::And | Op::UShr)
}

/// An index that an address is made of, and the length of its array.
fn find_index(builder: &Builder, value: Value, depth: u32) -> Option<(Value, u32)> {
    match builder[value].op {
        Op::Index(bounds) => Some((value, bounds.length)),
        op if is_addressing(op) && depth > 0 => {
            builder[value].operands.iter().find_map(|&it| find_index(builder, it, depth - 1))
        }
        _ => None,
    }
}

fn substituted(builder: &mut Builder, value: Value, index: Value, at: u32, depth: u32) -> Value {
    match builder[value].clone() {
        _ if value == index => builder.word(at),
        ir::Node { op, mut operands, .. } if is_addressing(op) && depth > 0 => {
            operands
                .iter_mut()
                .for_each(|it| *it = substituted(builder, *it, index, at, depth - 1));
            builder.op(op, &operands)
        }
        _ => value,
    }
}
