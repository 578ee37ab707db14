//! Ties a port's plain constants to a record that the original looks up and unpacks.
//!
//! A game keeps its lights in a structured buffer, with an index in a constant and a shadow layer in
//! the upper half of a word. A port that draws one light at a time has just that light's values.

use super::cell::Cell;
use casefile::{Encoding, Form, Recipe, Term};
use d3d11::Register;
use ir::{Memory, Op, Program};

/// A word of the original's whose formula is a value times a power of two.
pub struct Shifted<'a> {
    pub cell: Cell<'a>,
    /// The key of that value's term.
    pub key: u64,
    pub bits: u32,
}

/// Only a value that the port stores as an integer counts. Any other may have a fraction, which
/// would fill the lower bits.
pub fn shifted<'a>(constants: &[(Cell<'a>, &Term)], port: &[&Recipe]) -> Vec<Shifted<'a>> {
    let terms = port.iter().flat_map(|it| &it.terms);
    let integers = terms.filter(|it| matches!(it.0.encoding, Encoding::Uint | Encoding::Sint));
    let integers = Vec::from_iter(integers.filter_map(|it| it.1.key()));
    let is_held = |key| constants.iter().any(|it| it.1.key() == Some(key));
    let shifted = |&(cell, term): &(Cell<'a>, &Term)| {
        let Form::Call("*", factors) = &term.form else { return None };
        let key = factors.iter().find_map(Term::key).filter(|it| integers.contains(it))?;
        let scale = factors.iter().find(|it| matches!(it.form, Form::Literal))?.real()?;
        let bits = (1..32).find(|&bits| f64::from(1u32 << bits) == scale)?;
        let is_word = (cell.component.encoding, cell.component.bits) == (Encoding::Uint, 32);
        (is_word && cell.is_made_by(term) && !is_held(key)).then_some(Shifted { cell, key, bits })
    };
    constants.iter().filter_map(shifted).collect()
}

/// The register and byte offset of each constant that decides which element of a `t#` is loaded.
pub fn indices(program: &Program, buffer: Register) -> Vec<(Register, u32)> {
    let loads = program.nodes.iter().filter(|node| match node.op {
        Op::Load(access) => access.memory == Memory::View(buffer),
        _ => false,
    });
    let is_part = program.slice(loads.filter_map(|it| it.operands.get(1).copied()));
    let parts = program.iter().filter(|it| is_part[it.0.index()]);
    let constant = |(_, node): (_, &ir::Node)| match (node.op, &node.operands[..]) {
        (Op::Constant(register), &[vector, lane]) => {
            let start = program.literal(vector)?.checked_mul(16)?;
            Some((register, start + program.literal(lane)? % 4 * 4))
        }
        _ => None,
    };
    parts.filter_map(constant).collect()
}
