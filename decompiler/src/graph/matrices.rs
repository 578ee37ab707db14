//! Finds products of a matrix and a vector, which FXC spells as dot products or as a chain of `mad`.

use super::{Buffer, Graph, Id, Ids, Kind, Place, Product, Wide, raise::Raiser};
use crate::{Language, resources::Resources};
use ir::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

/// A word of a buffer, times a value or alone.
#[derive(Clone, Copy)]
struct Term<'a> {
    place: Place,
    indices: &'a [Id],
    factor: Option<Id>,
}

/// An operand of a product, which may need a literal that the bytecode left out.
enum Operand {
    Node(Id),
    Number(f32),
}

type Terms<'a> = SmallVec<[Term<'a>; 4]>;

/// Whether words follow each other at this distance.
fn is_run(terms: &[Term], stride: u32) -> bool {
    terms
        .windows(2)
        .all(|it| it[0].place.moved(stride.into()) == it[1].place && it[0].indices == it[1].indices)
}

impl Graph {
    fn term(&self, word: Id, factor: Option<Id>) -> Option<Term<'_>> {
        let node = &self[word];
        let Kind::Read(place) = node.kind else { return None };
        node.state.is_none().then_some(Term { place, indices: &node.operands, factor })
    }

    /// The readings of a dot product as one with words of a buffer.
    fn dot_terms(&self, operands: &[Id]) -> impl Iterator<Item = Terms<'_>> {
        let (a, b) = operands.split_at(operands.len() / 2);
        let terms = |(words, factors): (&[Id], &[Id])| {
            words
                .iter()
                .zip(factors)
                .map(|(&word, &factor)| self.term(word, Some(factor)))
                .collect::<Option<Terms>>()
        };
        [(a, b), (b, a)].map(terms).into_iter().flatten()
    }

    /// The terms of a sum, by address. `side` says which factor is the word where both are.
    fn sum_terms(
        &self,
        summands: [Id; 2],
        side: usize,
        resources: &Resources,
    ) -> Option<Terms<'_>> {
        let (mut terms, mut pending) = (Terms::new(), Ids::from_slice(&summands));
        while let Some(id) = pending.pop() {
            let operands = &self[id].operands;
            match self[id].kind {
                _ if terms.len() + pending.len() >= 4 || self[id].is_precise => return None,
                Kind::Op(Op::Add) => pending.extend_from_slice(operands),
                Kind::Op(Op::Mul) => {
                    let [a, b] = [operands[side], operands[1 - side]];
                    terms.push(self.term(a, Some(b)).or_else(|| self.term(b, Some(a)))?);
                }
                Kind::Lane(Wide::Product(Product { matrix, is_dots: false }), lane) => {
                    let (indices, factors) = operands.split_at(matrix.indices());
                    let stride = i64::from(resources.matrix(matrix)?.1.stride);
                    terms.extend((0..).zip(factors).map(|(register, &factor)| {
                        let place = matrix.moved(register * stride + 4 * i64::from(lane));
                        Term { place, indices, factor: Some(factor) }
                    }));
                }
                _ => terms.push(self.term(id, None)?),
            }
        }
        terms.sort_by_key(|it| it.place.offset);
        Some(terms)
    }

    /// The matrices that stripped constant buffers seem to hold: the registers of each, by the first.
    pub(super) fn guess_matrices(&self, resources: &Resources) -> BTreeMap<(Buffer, i64), u32> {
        let is_free = |terms: &Terms| {
            terms.len() >= 3 && terms.iter().all(|it| resources.may_be_of_matrix(it.place))
        };
        let factors = |terms: &Terms| Vec::from_iter(terms.iter().map(|it| it.factor));
        let (mut dots, mut sums) =
            (FxHashMap::<_, BTreeSet<i64>>::default(), FxHashMap::<_, u32>::default());
        for node in &self.nodes {
            match (node.kind, &node.operands[..]) {
                (Kind::Op(Op::Dot), operands) => {
                    for terms in self.dot_terms(operands).filter(is_free).filter(|it| is_run(it, 4))
                    {
                        let Place { buffer, offset, .. } = terms[0].place;
                        dots.entry((buffer, factors(&terms)))
                            .or_default()
                            .extend((offset % 16 == 0).then_some(offset));
                    }
                }
                (Kind::Op(Op::Add), &[a, b]) => {
                    let readings =
                        (0..2).filter_map(|side| self.sum_terms([a, b], side, resources));
                    if let Some(terms) = readings.filter(is_free).find(|it| is_run(it, 16)) {
                        let Place { buffer, offset, .. } = terms[0].place;
                        *sums.entry((buffer, offset / 16 * 16, factors(&terms))).or_default() += 1;
                    }
                }
                _ => {}
            }
        }
        let sums = sums.into_iter().filter(|(_, lanes)| *lanes >= 2);
        let mut found = Vec::from_iter(
            sums.map(|((buffer, start, factors), _)| (buffer, start, factors.len())),
        );
        for ((buffer, _), offsets) in dots {
            let offsets = Vec::from_iter(offsets);
            let runs = offsets.chunk_by(|a, b| a + 16 == *b).flat_map(|run| {
                run.chunks(if run.len() % 4 != 0 && run.len() % 3 == 0 { 3 } else { 4 })
            });
            found.extend(runs.filter(|run| run.len() >= 3).map(|run| (buffer, run[0], run.len())));
        }
        found.sort_by_key(|&(buffer, start, registers)| (buffer, start, 4 - registers));
        found.dedup_by(|later, kept| later.0 == kept.0 && later.1 < kept.1 + 16 * kept.2 as i64);
        found
            .into_iter()
            .map(|(buffer, start, registers)| ((buffer, start), registers as u32))
            .collect()
    }
}

impl Raiser<'_> {
    pub(super) fn matrix_dot(&mut self, operands: &[Id]) -> Option<(Kind, Ids)> {
        let found = self.dot_terms(operands).find_map(|terms| {
            self.product_of(&terms, true).or_else(|| self.product_of(&terms, false))
        })?;
        Some(self.with_literals(found))
    }

    pub(super) fn matrix_sum(&mut self, a: Id, b: Id) -> Option<(Kind, Ids)> {
        let mut readings = (0..2).filter_map(|side| self.sum_terms([a, b], side, self.resources));
        let found = readings.find_map(|terms| self.product_of(&terms, false))?;
        drop(readings);
        Some(self.with_literals(found))
    }

    fn product_of(&self, terms: &[Term], is_dots: bool) -> Option<(Kind, Vec<Operand>)> {
        let (start, matrix) = self.resources.matrix(terms[0].place)?;
        let within = (terms[0].place.offset - start.offset) as u32;
        let (register, lane) = (within / matrix.stride, within % matrix.stride / 4);
        let (first, result, whole, stride) = match is_dots {
            true => (lane, register, matrix.lanes, 4),
            false => (register, lane, matrix.registers, matrix.stride),
        };
        // FXC leaves out the z of a point in a plane, and does so again when it compiles the port.
        let is_flat = self.language == Language::Hlsl
            && (whole, terms.len()) == (4, 3)
            && is_run(&terms[..2], stride)
            && is_run(&terms[1..], 2 * stride);
        let is_whole =
            (whole.min(3)..=whole).contains(&(terms.len() as u32)) && is_run(terms, stride);
        let mut factors = Vec::from_iter(
            terms.iter().map(|it| it.factor.map_or(Operand::Number(1.0), Operand::Node)),
        );
        if is_flat {
            factors.insert(2, Operand::Number(0.0));
        }
        let fits = first == 0 && (is_whole || is_flat);
        let operands = terms[0].indices.iter().map(|&it| Operand::Node(it)).chain(factors);
        let product = Wide::Product(Product { matrix: start, is_dots });
        fits.then(|| (Kind::Lane(product, result as u8), operands.collect()))
    }

    fn with_literals(&mut self, (kind, operands): (Kind, Vec<Operand>)) -> (Kind, Ids) {
        let node = |operand| match operand {
            Operand::Node(id) => id,
            Operand::Number(value) => self.float(value),
        };
        (kind, operands.into_iter().map(node).collect())
    }
}
