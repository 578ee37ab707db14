//! The values of both sides in one graph, in which those that are proved equal are one term.
//!
//! A new term is first put in its usual form by the [rules](super::rules). If it is still new, its
//! values on random inputs propose older terms, and it becomes the first that is
//! [proved equal](super::equal) to it. Whatever uses it then sees one opaque value.

mod budget;
mod lookalikes;
mod merge;
mod number;
mod region;
mod samples;

pub use number::Number;
pub use region::Scope;
pub use samples::{Lanes, Samples};

use super::equal::Memo;
use d3d11::Scalar;
use ir::{
    Builder, Double, Floats, Header, Integers, LoopId, Node, Op, Operands, Range, Singularity,
    Value,
};
use lookalikes::Lookalikes;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::{cmp::Ordering, ops::Index};

pub const ONE: u32 = 1f32.to_bits();

/// A node of the shared graph.
pub type Term = Value;

/// What is known of a term.
pub struct Facts {
    pub range: Range,
    pub samples: Samples,
    /// Its value, if it is a float that no input changes.
    pub number: Option<Number>,
    /// Whether it is never a denormal, so that it may stand for another float that rounds differently.
    pub is_float: bool,
    /// A bit for each input that it depends on. Inputs share bits.
    pub support: u128,
    /// Whether both sides compute it, so that a proof seldom has to look behind it.
    pub is_met: bool,
    /// The longest run of terms, up to this one, that look like older terms and were not proved to be.
    misses: u32,
}

pub struct Terms {
    builder: Builder,
    /// For each node, the term that stands for it.
    settled: Vec<Option<Term>>,
    facts: Vec<Option<Box<Facts>>>,
    lookalikes: Lookalikes,
    unknowns: u32,
    /// The order that most samples give two terms.
    leanings: FxHashMap<[Term; 2], Ordering>,
    /// The opposite of each condition that a selection has.
    pub opposites: FxHashMap<Term, Term>,
    /// The sums and products of older terms that some other terms were proved to be.
    pub spellings: FxHashMap<Term, Value>,
    pub memo: Memo,
    steps: u64,
    limit: u64,
    /// The hunches that are being followed, and the steps that went to false ones.
    hunches: u64,
    wasted: u64,
    /// The port's terms that more steps might have merged, and those of earlier readings.
    hurried: Vec<Term>,
    to_retry: FxHashSet<Term>,
    /// The terms that have only been sketched.
    sketched: FxHashSet<Term>,
    /// Whether a difference counts that only a NaN or infinite input could make.
    pub is_strict: bool,
    pub has_assumed_finite: bool,
    /// Whether nothing is taken to be NaN or infinite.
    pub ignores_nan: bool,
    /// Whether new terms are only wanted for their samples, so that none is merged.
    pub is_sketching: bool,
    /// Whether the original has been read.
    pub is_port: bool,
    /// Whether the user has pinned inputs.
    pub has_pins: bool,
    /// The literals that different compilers may each have folded in their own way.
    pub folded: FxHashSet<u32>,
    /// The sums that were multiplied by one, as the difference in a `lerp` is at its end.
    pub lerp_ends: FxHashSet<Term>,
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.builder[term]
    }
}

impl Terms {
    pub fn new(header: Header) -> Self {
        Self {
            builder: Builder::new(header),
            settled: Vec::new(),
            facts: Vec::new(),
            lookalikes: Lookalikes::default(),
            unknowns: 0,
            leanings: FxHashMap::default(),
            opposites: FxHashMap::default(),
            spellings: FxHashMap::default(),
            memo: Memo::default(),
            steps: 0,
            limit: u64::MAX,
            hunches: 0,
            wasted: 0,
            hurried: Vec::new(),
            sketched: FxHashSet::default(),
            to_retry: FxHashSet::default(),
            is_strict: true,
            has_pins: false,
            folded: FxHashSet::default(),
            lerp_ends: FxHashSet::default(),
            has_assumed_finite: false,
            ignores_nan: false,
            is_sketching: false,
            is_port: false,
        }
    }

    pub fn header(&self) -> &Header {
        &self.builder.program().header
    }

    pub fn facts(&self, term: Term) -> &Facts {
        self.facts[term.index()].as_ref().expect("a term has been settled")
    }

    fn facts_mut(&mut self, term: Term) -> &mut Facts {
        self.facts[term.index()].as_mut().expect("a term has been settled")
    }

    pub fn floats(&self, term: Term) -> Floats {
        self.facts(term).range.floats
    }

    pub fn integers(&self, term: Term) -> Integers {
        self.facts(term).range.integers
    }

    /// Whether a float is finite for all inputs, or may be taken to be because it is for finite ones.
    pub fn can_be_finite(&self, term: Term) -> bool {
        let floats = self.floats(term);
        floats.is_finite() || !(self.is_strict || floats.is_singular())
    }

    /// As [`can_be_finite`](Self::can_be_finite), for a rule that then relies on it.
    pub fn assume_finite(&mut self, term: Term) -> bool {
        let can_be = self.can_be_finite(term);
        self.has_assumed_finite |= can_be && !self.floats(term).is_finite();
        can_be
    }

    /// Whether a float is never NaN, or may be taken not to be because it is not for finite inputs.
    pub fn can_be_number(&self, term: Term) -> bool {
        let floats = self.floats(term);
        !floats.has_nan || !(self.is_strict || floats.worst == Singularity::Nan)
    }

    /// As [`can_be_number`](Self::can_be_number), for a rule that then relies on it.
    pub fn assume_number(&mut self, term: Term) -> bool {
        let can_be = self.can_be_number(term);
        self.has_assumed_finite |= can_be && self.floats(term).has_nan;
        can_be
    }

    pub fn number(&self, term: Term) -> Option<Number> {
        self.facts(term).number
    }

    pub fn literal(&self, term: Term) -> Option<u32> {
        self.builder.literal(term)
    }

    pub fn is_condition(&self, term: Term) -> bool {
        self.builder.is_condition(term)
    }

    /// Whether it is the state of a memory.
    pub fn is_state(&self, mut term: Term) -> bool {
        while let Some([_, arm, _]) = self.operands(term, Op::Select) {
            term = arm;
        }
        self[term].op.writes().is_some() || matches!(self[term].op, Op::Initial(_))
    }

    /// The operands of a term, if it is this operation.
    pub fn operands<const N: usize>(&self, term: Term, op: Op) -> Option<[Term; N]> {
        self[term].operands[..].try_into().ok().filter(|_| self[term].op == op)
    }

    /// The other operand of an operation that commutes, and the literal that it has.
    pub fn with_literal(&self, term: Term, op: Op) -> Option<(Term, u32)> {
        let [a, b] = self.operands(term, op)?;
        self.literal(b).map(|bits| (a, bits)).or_else(|| Some((b, self.literal(a)?)))
    }

    pub fn word(&mut self, bits: u32) -> Term {
        self.make(Op::Literal(bits), &[])
    }

    pub fn constant(&mut self, value: f32) -> Term {
        self.word(value.to_bits())
    }

    pub fn truth(&mut self, holds: bool) -> Term {
        self.word(if holds { ir::TRUE } else { 0 })
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.make(Op::Not, &[term])
    }

    /// An operation on a term and a literal.
    pub fn with(&mut self, op: Op, term: Term, bits: u32) -> Term {
        let literal = self.word(bits);
        self.make(op, &[term, literal])
    }

    /// The term of an operation.
    pub fn make(&mut self, op: Op, operands: &[Term]) -> Term {
        let mut operands = Operands::from(operands);
        for at in 0..operands.len() {
            if op.reads(at, operands.len()) == Some(Scalar::Float) {
                operands[at] = self.float(operands[at]);
            }
        }
        self.make_exactly(op, operands)
    }

    fn make_exactly(&mut self, op: Op, mut operands: Operands) -> Term {
        if op.commutes() {
            operands.sort_unstable();
        } else if let Op::Double(
            Double::Add | Double::Mul | Double::Min | Double::Max | Double::Equal,
            _,
        ) = op
        {
            operands.as_chunks_mut::<2>().0.sort_unstable();
        }
        let node = self.builder.op(op, &operands);
        self.settle(node)
    }

    /// A word as arithmetic reads it. Times one, it is no longer the word: a small integer is flushed.
    pub fn float(&mut self, term: Term) -> Term {
        if self.facts(term).is_float {
            return term;
        } else if let Some(bits) = self.literal(term) {
            return self.constant(ir::flushed(bits) + 0.0);
        } else if let Some(float) = self.of_mantissa(term) {
            return float;
        }
        let one = self.word(ONE);
        self.make_exactly(Op::Mul, Operands::from_slice(&[term, one]))
    }

    /// The word that a term is the [`float`](Self::float) of.
    pub fn word_of(&self, term: Term) -> Option<Term> {
        let (word, _) = self.with_literal(term, Op::Mul).filter(|it| it.1 == ONE)?;
        (!self.facts(word).is_float).then_some(word)
    }

    /// A new term of which only a range is known.
    pub fn unknown(&mut self, range: Range) -> Term {
        self.unknowns += 1;
        let node = self.builder.op(Op::Variable(LoopId(0), self.unknowns), &[]);
        self.note(node, Some(range));
        self.lookalikes.add(node, self.facts[node.index()].as_ref().expect("just noted"), false);
        node
    }

    /// Has most samples give a comparison that is yet to be made this outcome, so that they reach what
    /// lies behind many conditions.
    pub fn lean(&mut self, test: Op, mut operands: [Term; 2], holds: bool) {
        if test.reads(0, 2) == Some(Scalar::Float) {
            operands = operands.map(|it| self.float(it));
        }
        let order = match (test, holds) {
            (Op::Equal | Op::IEqual, true) => Ordering::Equal,
            (_, true) => Ordering::Less,
            (_, false) => Ordering::Greater,
        };
        let [a, b] = operands;
        self.leanings.entry([a, b]).or_insert(order);
        self.leanings.entry([b, a]).or_insert(order.reverse());
    }

    fn settle(&mut self, node: Value) -> Term {
        if let Some(&Some(term)) = self.settled.get(node.index()) {
            // A term that is merged late becomes an older one, so this ends.
            let term = if term == node { self.revisit(term) } else { self.settle(term) };
            self.settled[node.index()] = Some(term);
            return term;
        }
        self.steps += 1;
        // The builder's own simplifications make nodes that have not come by here.
        let (op, own) = (self[node].op, self[node].operands.clone());
        let operands = Operands::from_iter(own.iter().map(|&it| self.settle(it)));
        let term = match operands != own || (op.commutes() && !own.is_sorted()) {
            true => self.make_exactly(op, operands),
            false => self.rewrite(op, &operands).unwrap_or_else(|| self.merge(node)),
        };
        *slot(&mut self.settled, node) = Some(term);
        term
    }

    /// Tells apart the words of one resource that are read at fixed places.
    fn salt(&self, word: Term) -> u32 {
        let mix = |salt: u32, &operand: &Term| {
            Some(salt.wrapping_mul(31).wrapping_add(self.literal(operand)?))
        };
        self[word].operands.iter().try_fold(0, mix).unwrap_or(0)
    }

    /// Makes a node a term.
    fn note(&mut self, node: Value, range: Option<Range>) {
        let Node { op, ref operands, .. } = self[node];
        let known = SmallVec::<[_; 4]>::from_iter(operands.iter().map(|&it| self.facts(it)));
        let mut range = range.unwrap_or_else(|| {
            Range::of(&self[node], self.builder.program(), |it| self.facts(it).range)
        });
        if self.ignores_nan {
            (range.floats.has_nan, range.floats.worst) = (false, Singularity::None);
            if op == Op::Rcp && known[0].range.floats.low >= 0.0 {
                range.floats.low = range.floats.low.max(0.0);
            }
        }
        let is_float = match op {
            // A NaN or a negative zero is more often an integer.
            Op::Literal(bits) => {
                bits == 0 || f32::from_bits(bits).is_normal() || f32::from_bits(bits).is_infinite()
            }
            Op::Select | Op::Pick | Op::Defined(_) => known[1..].iter().all(|it| it.is_float),
            _ => op.gives_float(),
        };
        let number = Number::of(op, known.iter().map(|it| it.number)).filter(|_| is_float);
        let is_folded = matches!(op, Op::Literal(bits) if self.folded.contains(&bits));
        let number = number.map(|it| if is_folded { it.widened() } else { it });
        // What was rounded must not become a literal, or its error would be forgotten.
        let range = match number {
            Some(number) if !number.is_exact() && !operands.is_empty() => {
                Range::exactly(number.bits()).floats.into()
            }
            // Where it is undefined it can be anything.
            _ if matches!(op, Op::Defined(_)) => Range::UNKNOWN,
            _ => range,
        };
        let samples = match self.word_of(node) {
            Some(word) => self.facts(word).samples.as_floats(self[word].op, self.salt(word)),
            None => {
                let leaning = op.is_test().then(|| self.leanings.get(&operands[..]).copied());
                Samples::of(op, &known, range, leaning.flatten())
            }
        };
        let is_input = !matches!(op, Op::Literal(_))
            && known.iter().all(|it| it.support == 0)
            && number.is_none();
        let own = if is_input || matches!(op, Op::Channel(_)) { 1 << (node.0 % 128) } else { 0 };
        let support = known.iter().fold(own, |all, it| all | it.support);
        drop(known);
        *slot(&mut self.facts, node) = Some(Box::new(Facts {
            range,
            samples,
            number,
            is_float,
            support,
            is_met: false,
            misses: 0,
        }));
        *slot(&mut self.settled, node) = Some(node);
    }
}

fn slot<T>(list: &mut Vec<Option<T>>, node: Value) -> &mut Option<T> {
    if list.len() <= node.index() {
        list.resize_with(node.index() + 1, || None);
    }
    &mut list[node.index()]
}
