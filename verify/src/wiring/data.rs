//! Follows a number of one of the port's buffers back to what the original reads.

use super::{
    Bounds, Refusal, Result, Run,
    cell::{Cell, Place},
    decode::{self, are_alike, holds, overlap, word_at},
    formulas::{Number, Sources},
    reads::{Read, load},
    unpacked::{self, Shifted},
};
use casefile::{Component, Encoding, Form, Recipe, Start, Term};
use d3d11::{Binding, BufferView, Draw, Register, RegisterClass};
use ir::{Access, Builder, Input, Interpolation, Lane, Layout, Memory, Op, Program, Value};
use std::{cell::RefCell, collections::BTreeSet};

/// What the original reads in one stage. It is what a proof leaves free.
pub struct Data<'a> {
    run: &'a Run<'a>,
    attributes: Vec<(Cell<'a>, Lane)>,
    buffers: Vec<Buffer<'a>>,
    /// The numbers that have terms, in its constant buffers and in each `t#` of one record.
    constants: Vec<(Cell<'a>, &'a Term)>,
    /// Those of them that hold one of the port's integers in their upper bits.
    shifted: Vec<Shifted<'a>>,
    /// The constants that pick the record of a `t#`, where the port has that record as constants.
    indices: Vec<Cell<'a>>,
    pub given: RefCell<BTreeSet<String>>,
}

/// One of the original's constant buffers, or a `t#` that it loads words from.
struct Buffer<'a> {
    register: Register,
    view: &'a BufferView,
    recipe: &'a Recipe,
    /// The words of a `t#`'s elements.
    stride: Option<u32>,
}

fn is_same(a: &Recipe, b: &Recipe) -> bool {
    (&a.name, &a.records) == (&b.name, &b.records)
}

impl<'a> Data<'a> {
    pub fn new(run: &'a Run, bounds: Bounds<'a>, program: &Program, draw: Option<&Draw>) -> Self {
        let [bound, port] = bounds;
        let fetched =
            |lane| Some((Cell::attribute(run, 0, &bound.shader, draw?, lane).ok()??, lane));
        let inputs = bound.shader.interface().inputs.iter().filter(|it| it.is_user());
        let attributes = inputs.flat_map(|it| it.lanes()).filter_map(fetched).collect();
        let buffer = |(&register, binding): (&Register, &'a Binding)| {
            let Binding::Buffer(view) = binding else { return None };
            let loaded = |(_, node): (_, &ir::Node)| match node.op {
                Op::Load(Access { memory, layout: Layout::Words { stride } }) => {
                    (memory == Memory::View(register)).then_some(stride)
                }
                _ => None,
            };
            let stride = match register.class {
                RegisterClass::Constants => None,
                RegisterClass::Resource => Some(program.iter().find_map(loaded)?),
                _ => return None,
            };
            Some(Buffer {
                register,
                view,
                recipe: run.sides[0].recipes.get(&view.resource)?,
                stride,
            })
        };
        let buffers = Vec::from_iter(bound.bindings.iter().filter_map(buffer));
        let kept = buffers.iter().filter(|it| it.is_uniform() && !run.is_written(it.recipe));
        let constants = Vec::from_iter(kept.clone().flat_map(Buffer::constants));

        let own = port.bindings.values().flat_map(Binding::resources);
        let own = Vec::from_iter(own.filter_map(|id| run.sides[1].recipes.get(&id)));
        let is_unpacked =
            |it: &&Buffer| it.stride.is_some() && !own.iter().any(|own| is_same(own, it.recipe));
        let indices =
            kept.filter(is_unpacked).flat_map(|it| unpacked::indices(program, it.register));
        let indices = Vec::from_iter(indices.filter_map(|(register, offset)| {
            let Buffer { view, recipe, .. } = buffers.iter().find(|it| it.register == register)?;
            let at = view.bytes.start + offset as usize;
            (at < view.bytes.end).then(|| Cell::word(recipe, at).as_field())
        }));
        let shifted = unpacked::shifted(&constants, &own);
        Self { run, attributes, buffers, constants, shifted, indices, given: RefCell::default() }
    }

    /// The original's constant buffers, and the `t#` that it loads words from.
    pub fn reads(&self) -> impl Iterator<Item = (Register, Read<'_>)> {
        self.buffers.iter().map(|&Buffer { register, view, recipe, stride }| {
            (register, Read { data: self, buffer: recipe, view, stride })
        })
    }

    /// What a lane of the original's vertex shader is fetched from.
    pub fn attribute(&self, lane: Lane) -> Option<Cell<'a>> {
        self.attributes.iter().find(|it| it.1 == lane).map(|it| it.0)
    }

    /// Whether the original indexes the buffer that this one is made from.
    pub fn indexes_source_of(&self, recipe: &Recipe) -> bool {
        let mut lineage = std::iter::successors(Some(recipe), |it| it.parent.as_deref());
        lineage
            .any(|own| self.buffers.iter().any(|it| it.stride.is_some() && is_same(it.recipe, own)))
    }

    /// The word that a shader reads from a cell.
    pub fn read(&self, builder: &mut Builder, cell: Cell) -> Result<Value> {
        if let Some(word) = self.read_by_original(builder, cell)? {
            return Ok(word);
        }
        let unknown = || Refusal::Data(cell.describe());
        let is_made = cell.is_regular() && !self.run.is_written(cell.buffer);
        match (cell.term().filter(|_| is_made).ok_or_else(unknown)?, cell.buffer.start) {
            (Some((component, term)), _) => match self.namesake(cell, term) {
                Some(theirs) => self.read(builder, theirs),
                None => self.stored(builder, Cell { component: *component, ..cell }, term),
            },
            (None, Start::Zeros) => Ok(builder.word(0)),
            (None, Start::Copied) => self.read_parent(builder, cell, cell.component),
            (None, Start::Stated) => Err(unknown()),
        }
    }

    /// The first of the original's constants that a term of the case's values is stored in.
    pub fn holder(&self, term: &Term) -> Option<Cell<'a>> {
        let key = term.key()?;
        self.constants
            .iter()
            .find(|(cell, own)| own.key() == Some(key) && cell.is_made_by(own))
            .map(|it| it.0)
    }

    /// The first of the original's constants that holds a term in its upper bits.
    pub fn shifted_holder(&self, term: &Term) -> Option<&Shifted<'a>> {
        self.shifted.iter().find(|it| Some(it.key) == term.key())
    }

    /// One of the original's constants, if its term says more of it than that it is free.
    pub fn narrowed(&self, builder: &mut Builder, cell: Cell) -> Result<Option<Value>> {
        let is_made = cell.is_regular() && !self.run.is_written(cell.buffer);
        let Some((component, term)) = cell.term().filter(|_| is_made).flatten() else {
            return Ok(None);
        };
        let is_alike = |it: &Cell| {
            (it.component.encoding, it.component.bits) == (component.encoding, component.bits)
        };
        let Some(holder) = self.holder(term).filter(is_alike) else { return Ok(None) };
        let word = self.read(builder, holder)?;
        Ok(Some(match self.shifted.iter().find(|it| it.cell.is_made_by(term)) {
            Some(shifted) => builder.with(Op::And, word, u32::MAX << shifted.bits),
            None => word,
        }))
    }

    /// The original's constant that has the name and the bits of a number that the port states.
    fn namesake(&self, cell: Cell, term: &Term) -> Option<Cell<'a>> {
        let name = |cell: Cell| cell.field().map(|(field, at)| (field.name.clone(), at));
        let (own, bits) =
            (name(cell)?, term.bits(cell.field().map(|(it, at)| it.components[at])?)?);
        let is_it = |(theirs, stated): &&(Cell, &Term)| {
            are_alike(theirs.component, cell.component)
                && stated.bits(theirs.component) == Some(bits)
                && name(*theirs).as_ref() == Some(&own)
                && theirs.is_made_by(stated)
        };
        let is_literal = matches!(term.form, Form::Literal);
        is_literal.then(|| self.constants.iter().find(is_it)).flatten().map(|it| it.0)
    }

    /// The bits of a cell that the case says is fixed, or that picks the one record which the port has.
    pub fn fixed(&self, builder: &mut Builder, cell: Cell) -> Result<Option<Value>> {
        let (records, wanted) = (&cell.buffer.records, cell.component);
        let is_it = |it: &&Cell| is_same(it.buffer, cell.buffer) && holds(it.component, wanted);
        if let Some(index) = self.indices.iter().filter(|it| it.place == cell.place).find(is_it)
            && let Some(record) = index.record().filter(|_| !self.run.is_written(cell.buffer))
        {
            let number = index.component.read(record);
            self.given.borrow_mut().insert(format!("{} = {number}", index.describe()));
            return Ok(Some(builder.word(decode::literal(wanted, wanted.get(record)))));
        }
        let mut fields = cell.buffer.fixed.iter().filter_map(|name| records.layout.field(name));
        let is_inside = |bit| Component { first_bit: bit, bits: 1, ..wanted };
        let covers = |field: &&casefile::Field| {
            let mut bits = (wanted.first_bit..).take(wanted.bits as usize).map(is_inside);
            bits.all(|bit| field.components.iter().any(|&it| overlap(it, bit)))
        };
        let is_known = cell.is_regular()
            && !matches!(cell.place, Place::Element(_))
            && !self.run.is_written(cell.buffer);
        let Some((field, first)) =
            fields.find(covers).filter(|_| is_known).zip(records.iter().next())
        else {
            return Ok(None);
        };
        let name = format!("{}.{}", cell.buffer.name, field.name);
        if records.iter().any(|it| wanted.get(it) != wanted.get(first)) {
            return Err(Refusal::NotFixed(name));
        }
        let numbers =
            Vec::from_iter(field.components.iter().map(|it| (it.read(first) as f32).to_string()));
        self.given.borrow_mut().insert(format!("{name} = {}", numbers.join(", ")));
        Ok(Some(builder.word(decode::literal(wanted, wanted.get(first)))))
    }

    /// The word of a cell, if the original reads it or a word that holds it.
    fn read_by_original(&self, builder: &mut Builder, cell: Cell) -> Result<Option<Value>> {
        let mut attributes = self.attributes.iter();
        let attribute = attributes.find(|(theirs, _)| {
            theirs.place == cell.place
                && holds(theirs.component, cell.component)
                && is_same(theirs.buffer, cell.buffer)
        });
        let word = word_at(cell.component.first_bit / 32 * 4);
        let mut buffers = self
            .buffers
            .iter()
            .filter(|it| holds(word, cell.component) && is_same(it.recipe, cell.buffer));
        let (held, word) = match attribute {
            Some(&(theirs, lane)) => (
                theirs.component,
                builder.op(Op::Input(Input::Varying(lane, Interpolation::Flat)), &[]),
            ),
            None => match buffers.find_map(|it| it.load(builder, Cell { component: word, ..cell }))
            {
                Some(loaded) => (word, loaded),
                None => return Ok(None),
            },
        };
        Ok(Some(match self.fixed(builder, cell)? {
            Some(fixed) => fixed,
            None => decode::decode(builder, word, held, cell.component),
        }))
    }
}

impl Sources for Data<'_> {
    fn held<'t>(&self, builder: &mut Builder, term: &'t Term) -> Result<Option<Number<'t>>> {
        if let Some(holder) = self.holder(term) {
            return Ok(Some(Number::of(holder.component, self.read(builder, holder)?)));
        }
        let Some(shifted) = self.shifted_holder(term) else {
            return Ok(None);
        };
        let word = self.read(builder, shifted.cell)?;
        Ok(Some(Number::Uint(builder.with(Op::UShr, word, shifted.bits))))
    }

    fn read_parent(&self, builder: &mut Builder, cell: Cell, own: Component) -> Result<Value> {
        // A buffer is made from what its source holds before the first pass.
        let parent = cell.in_parent(own).filter(|it| !self.run.is_written(it.buffer));
        self.read(builder, parent.ok_or_else(|| Refusal::Data(cell.describe()))?)
    }
}

impl<'a> Buffer<'a> {
    fn is_uniform(&self) -> bool {
        self.stride.is_none() || self.recipe.records.count() == 1
    }

    /// The words and narrow integers of its first record that are in view and have terms.
    fn constants(&self) -> impl Iterator<Item = (Cell<'a>, &'a Term)> {
        let (buffer, bytes) = (self.recipe, &self.view.bytes);
        buffer.terms.iter().filter_map(move |&(component, ref term)| {
            let offset = component.first_bit / 32 * 4;
            let is_word =
                component.first_bit == offset * 8 && are_alike(component, word_at(offset));
            let is_integer = matches!(component.encoding, Encoding::Uint | Encoding::Sint)
                && holds(word_at(offset), component);
            let is_seen =
                bytes.start.is_multiple_of(4) && bytes.start <= offset && offset + 4 <= bytes.end;
            ((is_word || is_integer) && is_seen)
                .then_some((Cell { buffer, place: Place::Record(0), component }, term))
        })
    }

    /// A word, as the original reads it through this view.
    fn load(&self, builder: &mut Builder, cell: Cell) -> Option<Value> {
        let (records, offset) = (&self.recipe.records, cell.component.first_bit / 8);
        let (element, word) = match (cell.place, self.stride) {
            (Place::Record(nth), stride) => {
                let offset = nth * records.layout.stride + offset;
                let seen =
                    offset.checked_sub(self.view.bytes.start).filter(|it| it.is_multiple_of(4))?;
                let (at, stride) = (u32::try_from(seen / 4).ok()?, stride.unwrap_or(4));
                let end = if self.stride.is_some() { (at / stride + 1) * stride } else { at + 1 };
                let is_seen = end as usize * 4 <= self.view.bytes.len();
                is_seen.then(|| (builder.word(at / stride), at % stride))?
            }
            (Place::Element(element), Some(stride)) => {
                let is_whole = self.view.bytes == (0..records.bytes.len());
                (is_whole && stride as usize * 4 == records.layout.stride)
                    .then_some((element, offset as u32 / 4))?
            }
            _ => return None,
        };
        let word = builder.word(word);
        Some(load(builder, self.register, self.stride, [element, word]))
    }
}
