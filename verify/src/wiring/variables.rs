//! Follows a number of one of the original's buffers back to the variables of a sweep.

use super::{
    Refusal, Result,
    cell::{Cell, Place},
    decode::{self, holds, word_at},
    formulas::{Number, Sources},
};
use casefile::{Component, Start, Term, Variable};
use d3d11::{Register, RegisterClass};
use ir::{Builder, Op, Value};

/// The constant buffer whose words are the bits of a sweep's variables, in their order.
pub const VARIABLES: Register =
    Register { class: RegisterClass::Constants, space: u32::MAX, index: u32::MAX };

pub struct Variables<'a>(pub &'a [Variable]);

impl Variables<'_> {
    pub fn named_records(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|it| match it.place {
            casefile::Place::Field { record, .. } => record,
            casefile::Place::Value { .. } => None,
        })
    }

    /// The word that a shader reads from a cell. It is the run's own where that cannot be followed.
    pub fn read(&self, builder: &mut Builder, cell: Cell) -> Value {
        let made = |builder: &mut Builder| match (cell.term()?, cell.buffer.start) {
            (Some((component, term)), _) => {
                self.stored(builder, Cell { component: *component, ..cell }, term).ok()
            }
            (None, Start::Copied) => self.read_parent(builder, cell, cell.component).ok(),
            (None, _) => None,
        };
        let followed = self.varied(builder, cell).or_else(|| made(builder));
        followed.unwrap_or_else(|| builder.word(own(cell)))
    }

    /// The word of a cell that shares its bits with variables.
    fn varied(&self, builder: &mut Builder, cell: Cell) -> Option<Value> {
        let word = word_at(cell.component.first_bit / 32 * 4);
        let is_in_record = |it: &casefile::Place| match (it, cell.place) {
            (&casefile::Place::Field { record: Some(named), .. }, Place::Record(nth))
                if named != nth =>
            {
                false
            }
            (casefile::Place::Field { buffer, .. }, _) => *buffer == cell.buffer.name,
            (casefile::Place::Value { .. }, _) => false,
        };
        let inside = (0..).zip(self.0).filter(|(_, it)| {
            is_in_record(&it.place)
                && holds(word, raw(it.component))
                && decode::overlap(it.component, cell.component)
        });
        let inside = Vec::from_iter(inside);
        if inside.is_empty() || !holds(word, cell.component) {
            return None;
        }
        let mut bits = builder.word(own(Cell { component: word, ..cell }));
        for (nth, Variable { component, .. }) in inside {
            let field = variable(builder, nth);
            let [offset, width] =
                [component.first_bit as u32 % 32, component.bits].map(|it| builder.word(it));
            bits = match component.bits {
                32 => field,
                _ => builder.insert_bits(bits, field, offset, width),
            };
        }
        Some(decode::decode(builder, bits, word, cell.component))
    }
}

impl Sources for Variables<'_> {
    fn held<'t>(&self, builder: &mut Builder, term: &'t Term) -> Result<Option<Number<'t>>> {
        let nth = self.0.iter().position(|it| match &it.place {
            casefile::Place::Value { name, index } => term.is_value(name, *index),
            casefile::Place::Field { .. } => false,
        });
        Ok(nth.map(|nth| Number::Float(variable(builder, nth as u32))))
    }

    fn read_parent(&self, builder: &mut Builder, cell: Cell, own: Component) -> Result<Value> {
        let parent = cell.in_parent(own).ok_or_else(|| Refusal::Data(cell.describe()))?;
        Ok(self.read(builder, parent))
    }
}

fn variable(builder: &mut Builder, nth: u32) -> Value {
    let address = [nth / 4, nth % 4].map(|it| builder.word(it));
    builder.op(Op::Constant(VARIABLES), &address)
}

fn raw(component: Component) -> Component {
    Component { encoding: casefile::Encoding::Uint, ..component }
}

/// The word that a cell has in the run. At a run-time index, it is that of the first record.
fn own(cell: Cell) -> u32 {
    let first = Cell { place: Place::Record(0), ..cell };
    let record = if let Place::Record(_) = cell.place { cell.record() } else { first.record() };
    record.map_or(0, |it| decode::literal(cell.component, cell.component.get(it)))
}
