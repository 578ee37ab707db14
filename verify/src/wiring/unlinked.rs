//! Finds constants that a case may tie together in a way that its wiring does not tell.
//!
//! If the original reads `1 / gamma` and the port reads `gamma`, neither follows from the other. To
//! vary one alone would make a right port differ.

use super::{
    Bounds, Run, Wired, cell::Cell, data::Data, feed::words_of, reads::Read, slots::Slots,
};
use crate::assignment;
use casefile::{Form, Term};
use d3d11::{Binding, Register};
use ir::{Access, Builder, Memory, Op};
use shaders::constants_read;

/// Whether a term is more than a number, or a name for one.
fn is_computed(term: &Term) -> bool {
    match &term.form {
        Form::Literal => false,
        Form::Value(definition) => is_computed(definition),
        _ => true,
    }
}

fn holds_computed(cell: Cell) -> bool {
    cell.term().flatten().is_some_and(|it| is_computed(&it.1))
}

impl Run<'_> {
    /// The name of such a constant, if a stage has one.
    pub(super) fn unlinked(&self, bounds: Bounds, data: &Data, wired: &Wired) -> Option<String> {
        let one_sided = one_sided(data, wired);
        let is_loose = |own: &Cell| !one_sided.is_empty() || holds_computed(*own);
        let uniform = one_sided.iter().filter(|it| it.1.is_uniform());
        let computed = uniform.map(|&(_, read, at)| read.word(at)).find(|&it| holds_computed(it));
        computed.or(self.stated(bounds, data, wired).into_iter().find(is_loose)).map(Cell::describe)
    }

    /// The constants that the port reads, and that follow from none of the original's.
    fn stated<'a>(&'a self, bounds: Bounds<'a>, data: &'a Data, wired: &Wired) -> Vec<Cell<'a>> {
        let (slots, mut cells) = (Slots::new(self, bounds, 1), Vec::new());
        let builder = &mut Builder::new(wired.programs[0].header.clone());
        for (register, offset) in wired.shaders[1].program().into_iter().flat_map(constants_read) {
            if let Some(Binding::Buffer(view)) = bounds[1].bindings.get(&register)
                && let Some(buffer) = self.sides[1].recipes.get(&view.resource)
                && slots.register(register).is_none()
                && (offset as usize) < view.bytes.len()
            {
                let cell = Read { data, buffer, view, stride: None }.word(offset);
                let is_number =
                    data.read(builder, cell).is_ok_and(|it| builder.literal(it).is_some());
                let is_held = |it: &(_, Term)| {
                    data.holder(&it.1).is_some() || data.shifted_holder(&it.1).is_some()
                };
                cells.extend(
                    (is_number && cell.term().flatten().is_some_and(|it| !is_held(it)))
                        .then_some(cell),
                );
            }
        }
        cells
    }
}

/// The words that only one side reads, by their byte offsets in a constant buffer or in an element.
fn one_sided<'a>(data: &'a Data, wired: &Wired) -> Vec<(Register, Read<'a>, u32)> {
    let [theirs, ours] = wired.programs.each_ref().map(|program| {
        let loaded = program.nodes.iter().filter_map(|node| match node.op {
            Op::Load(Access { memory: Memory::View(register), .. }) => {
                let ([_, word], _) = Read::address(node.op, &node.operands)?;
                Some((register, program.literal(word)?.checked_mul(4)?))
            }
            _ => None,
        });
        &constants_read(program) | &loaded.collect()
    });
    let lone = theirs.symmetric_difference(&ours).filter_map(|&(register, offset)| {
        let (_, read) = data.reads().find(|it| it.0 == register)?;
        ((offset as usize) < read.view.bytes.len()).then_some((register, read, offset))
    });
    lone.collect()
}

/// Each word that such a constant may be tied to, with the bits that the case gives it.
pub fn constants(data: &Data, wired: &Wired) -> Vec<(assignment::Cell, u32)> {
    let one_sided = one_sided(data, wired);
    let buffers = data.reads().filter(|(register, read)| {
        read.is_uniform() || one_sided.iter().any(|it| it.0 == *register)
    });
    let words = buffers.flat_map(|(register, read)| {
        let words = read.buffer.records.bytes[read.view.bytes.clone()].as_chunks().0.iter();
        let offsets = words_of(read).map(move |it| assignment::Cell::Word(register, it.0));
        offsets.zip(words.map(|&it| u32::from_le_bytes(it)))
    });
    words.collect()
}
