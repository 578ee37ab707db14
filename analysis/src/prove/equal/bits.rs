//! Proves conditions and integers equal as Boolean functions.
//!
//! Whatever is not spelt out bit by bit is free within its range, which can only lose proofs. A
//! comparison of floats is free too, but for what follows from the order of numbers and from NaN.

use super::{
    Given,
    circuit::{Bit, Circuit, Word, constant},
};
use crate::prove::terms::{Samples, Term, Terms};
use ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{array, collections::VecDeque};

/// The most terms of one side alone that are spelt out.
const MAX_WORDS: usize = 48;
/// The most connectives and operations on words that are spelt out though both sides have them.
const MAX_CONNECTIVES: usize = 96;
const SURROUNDING_WORDS: usize = 10;
/// How far a NaN is traced back through arithmetic.
const NAN_DEPTH: u32 = 3;
/// The most additions that spell a product with a constant.
const MAX_PARTIAL_PRODUCTS: u32 = 4;
/// The most elements of a table that is spelt out.
const MAX_ELEMENTS: usize = 64;

struct Encoder<'a> {
    terms: &'a Terms,
    circuit: Circuit,
    /// The terms that are spelt out.
    open: &'a FxHashSet<Term>,
    words: FxHashMap<Term, Word>,
    conditions: FxHashMap<Term, Bit>,
    /// For two floats: whether the first is below the second, and whether it is at most the second.
    orders: Vec<([Term; 2], [Bit; 2])>,
    nans: FxHashMap<Term, Bit>,
    /// What is known of the free bits.
    axioms: Vec<Bit>,
}

impl Terms {
    pub(super) fn equal_by_bits(&mut self, a: Term, b: Term, given: &Given) -> bool {
        let has_bits = |it: Term| self.is_spelt(it) || self.is_condition(it);
        (has_bits(a) || has_bits(b)) && self.refutes(given, Some([a, b]))
    }

    /// Whether a condition is proved to hold wherever `given` does.
    pub fn implies(&mut self, given: &Given, condition: Term) -> bool {
        let opposite = self.not(condition);
        self.is_impossible(&given.and(self, opposite))
    }

    pub(super) fn is_impossible(&mut self, given: &Given) -> bool {
        given.lanes & Samples::TRUTHFUL == 0 && self.refutes(given, None)
    }

    /// Whether `given` cannot hold, with two terms differing.
    fn refutes(&mut self, given: &Given, differing: Option<[Term; 2]>) -> bool {
        let key = (given.clone(), differing);
        if let Some(&known) = self.memo.refutations.get(&key) {
            return known;
        }
        let is_refuted = self.solver_refutes(given, differing);
        if is_refuted || !self.is_spent() {
            self.memo.refutations.insert(key, is_refuted);
        }
        is_refuted
    }

    /// The least that might show it comes first.
    fn solver_refutes(&mut self, given: &Given, differing: Option<[Term; 2]>) -> bool {
        let region =
            differing.map(|terms| self.region(terms, given.scope(MAX_WORDS), |_| true).own);
        let own = region.into_iter().flatten().map(|it| it.0);
        let mut near =
            FxHashSet::from_iter(own.filter(|&it| self.is_spelt(it) || self.is_connective(it)));
        let has_words = differing.is_none() || near.iter().any(|&it| self.is_spelt(it));
        let roots =
            || differing.into_iter().flatten().chain(given.conditions.iter().rev().copied());
        near.extend(self.surroundings(roots(), 0));
        let mut far = self.surroundings(roots(), if has_words { SURROUNDING_WORDS } else { 0 });
        far.extend(&near);
        let is_wider = far.len() > near.len();
        [Some(near), is_wider.then_some(far)].iter().flatten().any(|open| {
            if self.is_spent() {
                return false;
            }
            let mut encoder = Encoder::new(self, open);
            let mut claims =
                Vec::from_iter(given.conditions.iter().map(|&it| encoder.condition(it)));
            claims.extend(differing.map(|[a, b]| {
                let (a, b) = (encoder.word(a), encoder.word(b));
                encoder.circuit.differ(&a, &b)
            }));
            claims.extend(&encoder.axioms);
            claims.extend(encoder.nans.values().filter(|_| given.is_ordered).map(|&it| !it));
            let (is_refuted, work) = encoder.circuit.is_contradiction(&claims, self.steps_left());
            self.spend(work);
            is_refuted
        })
    }

    /// The connectives, and so many operations on words, that are nearest to some terms.
    fn surroundings(&self, roots: impl Iterator<Item = Term>, mut words: usize) -> FxHashSet<Term> {
        let (mut pending, mut open) = (VecDeque::from_iter(roots), FxHashSet::default());
        while let Some(term) = pending.pop_front().filter(|_| open.len() < MAX_CONNECTIVES) {
            let is_word = words > 0 && self.is_spelt(term);
            if (is_word || self.is_connective(term)) && open.insert(term) {
                words -= usize::from(is_word);
                pending.extend(self[term].operands.iter().copied());
            }
        }
        open
    }

    pub(super) fn is_connective(&self, term: Term) -> bool {
        self.is_condition(term)
            && matches!(self[term].op, Op::And | Op::Or | Op::Xor | Op::Not | Op::Select)
    }

    /// Whether it is an operation on words that has a small circuit.
    fn is_spelt(&self, term: Term) -> bool {
        use Op::*;
        let is_sparse =
            |it: u32| it.count_ones().min(it.wrapping_neg().count_ones()) <= MAX_PARTIAL_PRODUCTS;
        match self[term].op {
            _ if self.is_connective(term) => false,
            IMul => self.with_literal(term, IMul).is_some_and(|it| is_sparse(it.1)),
            Select => {
                !self.facts(term).is_float
                    && self[term].operands.iter().all(|&it| !self.is_state(it))
            }
            Pick => {
                let (index, elements) = (self[term].operands[0], &self[term].operands[1..]);
                (self.integers(index).unsigned[1] as usize) < elements.len()
                    && elements.len() <= MAX_ELEMENTS
                    && !self.facts(term).is_float
            }
            IAdd | IMin | IMax | UMin | UMax | IEqual | ILess | ULess => true,
            And | Or | Xor | Not | Shl | UShr | IShr | ReverseBits | LowestBit | HighestBit => true,
            _ => false,
        }
    }
}

impl<'a> Encoder<'a> {
    fn new(terms: &'a Terms, open: &'a FxHashSet<Term>) -> Self {
        Self {
            terms,
            circuit: Circuit::new(),
            open,
            words: FxHashMap::default(),
            conditions: FxHashMap::default(),
            orders: Vec::new(),
            nans: FxHashMap::default(),
            axioms: Vec::new(),
        }
    }

    fn condition(&mut self, term: Term) -> Bit {
        if let Some(&known) = self.conditions.get(&term) {
            return known;
        }
        let node = &self.terms[term];
        let bit = match (node.op, &node.operands[..]) {
            (Op::Literal(bits), _) => constant(bits)[0],
            (op, operands) if self.terms.is_connective(term) && self.open.contains(&term) => {
                let bits = Vec::from_iter(operands.iter().map(|&it| self.condition(it)));
                match op {
                    Op::And => self.circuit.and(bits[0], bits[1]),
                    Op::Or => self.circuit.or(bits[0], bits[1]),
                    Op::Xor => self.circuit.xor(bits[0], bits[1]),
                    Op::Not => !bits[0],
                    _ => self.circuit.choose(bits[0], bits[1], bits[2]),
                }
            }
            (Op::Less, &[a, b]) => self.order(a, b)[0],
            (Op::LessEqual, &[a, b]) => self.order(a, b)[1],
            (Op::Equal, &[a, b]) => {
                let [less, at_most] = self.order(a, b);
                self.circuit.and(at_most, !less)
            }
            (op @ (Op::IEqual | Op::ILess | Op::ULess), &[a, b]) if self.open.contains(&term) => {
                let (a, b) = (self.word(a), self.word(b));
                if op == Op::IEqual {
                    !self.circuit.differ(&a, &b)
                } else {
                    self.circuit.less(&a, &b, op == Op::ILess)
                }
            }
            _ => self.circuit.free(),
        };
        self.conditions.insert(term, bit);
        bit
    }

    fn is_nan(&mut self, term: Term, depth: u32) -> Bit {
        let terms = self.terms;
        if let Some(&known) =
            self.nans.get(&term).or((!terms.floats(term).has_nan).then_some(&Bit::FALSE))
        {
            return known;
        }
        let (op, operands) = (terms[term].op, &terms[term].operands);
        let spreads =
            depth > 0 && matches!(op, Op::Add | Op::Mul | Op::Abs) && terms.word_of(term).is_none();
        let is_plain = |&it: &Term| terms.number(it).is_some_and(|it| it.value != 0.0);
        let mut is_nan = if spreads && (op == Op::Abs || operands.iter().any(is_plain)) {
            Bit::FALSE
        } else {
            self.circuit.free()
        };
        for &operand in operands.iter().filter(|_| spreads) {
            let own = self.is_nan(operand, depth - 1);
            is_nan = self.circuit.or(is_nan, own);
        }
        self.nans.insert(term, is_nan);
        is_nan
    }

    /// Whether `a < b`, and whether `a <= b`.
    fn order(&mut self, a: Term, b: Term) -> [Bit; 2] {
        let (x, y) = (self.is_nan(a, NAN_DEPTH), self.is_nan(b, NAN_DEPTH));
        let is_ordered = self.circuit.and(!x, !y);

        // A constant comes second, so that thresholds on one term can be held against each other.
        let key = |it: Term| (self.terms.number(it).is_some(), it);
        let [less, at_most] = match key(a).cmp(&key(b)) {
            std::cmp::Ordering::Less => self.order_of_numbers([a, b]),
            std::cmp::Ordering::Equal => [Bit::FALSE, Bit::TRUE],
            std::cmp::Ordering::Greater => {
                let [less, at_most] = self.order_of_numbers([b, a]);
                [!at_most, !less]
            }
        };
        [less, at_most].map(|it| self.circuit.and(it, is_ordered))
    }

    fn order_of_numbers(&mut self, pair: [Term; 2]) -> [Bit; 2] {
        if let Some((_, known)) = self.orders.iter().find(|it| it.0 == pair) {
            return *known;
        }
        let (less, equal) = (self.circuit.free(), self.circuit.free());
        let own = [less, self.circuit.or(less, equal)];
        let [x, y] = pair.map(|it| self.terms.floats(it));
        let ordered = [
            (x.high < y.low, less),
            (x.high <= y.low, own[1]),
            (x.low >= y.high, !less),
            (x.low > y.high, !own[1]),
        ];
        self.axioms.extend(ordered.iter().filter(|it| it.0).map(|it| it.1));
        for &([_, threshold], other) in self.orders.iter().filter(|it| it.0[0] == pair[0]) {
            let theirs = self.terms.floats(threshold);
            let below = [(y.high < theirs.low, own, other), (theirs.high < y.low, other, own)];
            for (_, [_, at_most], [less, _]) in below.into_iter().filter(|it| it.0) {
                self.axioms.push(self.circuit.or(!at_most, less));
            }
        }
        self.orders.push((pair, own));
        own
    }

    fn word(&mut self, term: Term) -> Word {
        if let Some(bits) = self.terms.literal(term) {
            return constant(bits);
        } else if self.terms.is_condition(term) {
            return [self.condition(term); 32];
        } else if let Some(&known) = self.words.get(&term) {
            return known;
        }
        let word = if self.open.contains(&term) { self.spell(term) } else { self.free_word(term) };
        self.words.insert(term, word);
        word
    }

    fn free_word(&mut self, term: Term) -> Word {
        let range = self.terms.integers(term);
        let word = array::from_fn(|at| {
            if range.bits >> at & 1 != 0 { self.circuit.free() } else { Bit::FALSE }
        });
        let is_signed = range.unsigned == [0, u32::MAX];
        let [low, high] =
            if is_signed { range.signed.map(i32::cast_unsigned) } else { range.unsigned }
                .map(constant);
        let outside =
            [self.circuit.less(&word, &low, is_signed), self.circuit.less(&high, &word, is_signed)];
        self.axioms.extend(outside.map(|it| !it));
        word
    }

    fn spell(&mut self, term: Term) -> Word {
        let terms = self.terms;
        let words = Vec::from_iter(terms[term].operands.iter().map(|&it| self.word(it)));
        let (op, a, b, circuit) =
            (terms[term].op, &words[0], &words[words.len() - 1], &mut self.circuit);
        let reversed = |word: &Word| array::from_fn(|at| word[31 - at]);
        match (op, terms.with_literal(term, Op::IMul)) {
            (_, Some((other, factor))) => {
                circuit.multiply(if terms[term].operands[0] == other { a } else { b }, factor)
            }
            (Op::IAdd, _) => circuit.add(a, b, Bit::FALSE),
            (Op::And, _) => circuit.each(a, b, Circuit::and),
            (Op::Or, _) => circuit.each(a, b, Circuit::or),
            (Op::Xor, _) => circuit.each(a, b, Circuit::xor),
            (Op::Not, _) => a.map(|it| !it),
            (Op::ReverseBits, _) => reversed(a),
            (Op::LowestBit | Op::HighestBit, _) => {
                (0..32).fold(constant(u32::MAX), |found, nth| {
                    let at = if op == Op::LowestBit { 31 - nth } else { nth };
                    circuit.select(a[at as usize], &constant(at), &found)
                })
            }
            (Op::Shl, _) => reversed(&circuit.shift_down(&reversed(a), b, Bit::FALSE)),
            (Op::UShr, _) => circuit.shift_down(a, b, Bit::FALSE),
            (Op::IShr, _) => circuit.shift_down(a, b, a[31]),
            (Op::Pick, _) => (0..).zip(&words[1..]).fold(*b, |rest, (index, element)| {
                let is_other = circuit.differ(a, &constant(index));
                circuit.select(is_other, &rest, element)
            }),
            (Op::Select, _) => circuit.select(a[0], &words[1], b),
            (Op::IMin | Op::UMin | Op::IMax | Op::UMax, _) => {
                let is_less = circuit.less(a, b, matches!(op, Op::IMin | Op::IMax));
                circuit.select(
                    if matches!(op, Op::IMin | Op::UMin) { is_less } else { !is_less },
                    a,
                    b,
                )
            }
            _ => self.free_word(term),
        }
    }
}
