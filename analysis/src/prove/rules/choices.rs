//! An integer with few values is a choice among them, and so is what it indexes.

use super::MAX_CHAIN;
use crate::prove::terms::{ONE, Term, Terms};
use ir::{Op, Operands};

/// The most conditions of a choice among constants, and the most operations down to those.
const MAX_CONDITIONS: usize = 4;
const MAX_DEPTH: u32 = 6;
/// The largest values of which a blend keeps all but the last bits.
const MAX_BLENDED: f32 = 8.0;

impl Terms {
    pub(super) fn rewrite_choices(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::ToInt, &[float]) => self.steps_of(float),
            (Op::Add, &[a, b]) => self.blend_by_step(a, b).or_else(|| self.blend_by_step(b, a)),
            (Op::And, &[a, b]) => self.test_of_known(a, b).or_else(|| self.test_of_known(b, a)),
            (Op::Constant(_), _) => {
                let at = operands.iter().position(|&it| self.literal(it).is_none())?;
                let [first, last] = self.integers(operands[at]).unsigned;
                ((last - first) < MAX_CHAIN as u32).then(|| {
                    let words = (first..=last).map(|index| {
                        let mut place = Operands::from(operands);
                        place[at] = self.word(index);
                        self.make(op, &place)
                    });
                    let words = Vec::from_iter(words);
                    self.chain(&words, |terms, nth| {
                        terms.with(Op::IEqual, operands[at], first + nth)
                    })
                })
            }
            (Op::Less, &[most, least])
                if self
                    .operands::<2>(most, Op::Max)
                    .is_some_and(|it| self.operands(least, Op::Min) == Some(it)) =>
            {
                Some(self.truth(false))
            }
            (Op::Less, &[clamped, threshold]) => self.below(clamped, threshold),
            _ => None,
        }
    }

    /// Where an index is one literal, its test against a bound has one outcome.
    fn test_of_known(&mut self, equality: Term, test: Term) -> Option<Term> {
        let (index, own) = self.with_literal(equality, Op::IEqual)?;
        let [_, bound] = self.operands(test, Op::ULess).filter(|it| it[0] == index)?;
        Some(if own < self.literal(bound)? { equality } else { self.truth(false) })
    }

    /// The first of some values for whose number a test holds, or else the last.
    pub(super) fn chain(&mut self, values: &[Term], test: impl Fn(&mut Self, u32) -> Term) -> Term {
        let (&last, earlier) = values.split_last().expect("a choice has a value");
        earlier.iter().enumerate().rfold(last, |later, (nth, &value)| {
            let is_this = test(self, nth as u32);
            self.make(Op::Select, &[is_this, value, later])
        })
    }

    /// A test, a conversion or a look-up of a choice among constants is a choice among its results.
    pub(super) fn choice_of_constants(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        let at = operands.iter().position(|&it| self.literal(it).is_none())?;
        let is_fixed = |&it: &Term| self.literal(it).is_some();
        let folds = match op {
            Pick => at == 0,
            FromInt | FromUint | ToInt | ToUint => true,
            Constant(_) => operands[at + 1..].iter().all(is_fixed),
            _ => op.is_test() && operands.len() == 2 && operands[at + 1..].iter().all(is_fixed),
        };
        let mut conditions = Vec::new();
        folds.then(|| self.add_conditions(operands[at], &mut conditions, MAX_DEPTH))??;
        let &condition = conditions.first()?;
        let [yes, no] = [true, false].map(|holds| {
            let mut operands = Operands::from(operands);
            operands[at] = self.decided(operands[at], condition, holds);
            self.make(op, &operands)
        });
        Some(self.make(Select, &[condition, yes, no]))
    }

    /// Adds the conditions that a term depends on, unless it is more than sums and products of choices
    /// among constants.
    fn add_conditions(&self, term: Term, conditions: &mut Vec<Term>, depth: u32) -> Option<()> {
        let rest = match (self[term].op, &self[term].operands[..]) {
            _ if self.literal(term).is_some() || self.number(term).is_some() => return Some(()),
            (Op::Select, [condition, arms @ ..]) => {
                conditions.extend(Some(condition).filter(|it| !conditions.contains(it)));
                arms
            }
            (Op::Add | Op::Mul | Op::IAdd | Op::IMul | Op::Or, operands) => operands,
            _ => return None,
        };
        (depth > 0 && conditions.len() <= MAX_CONDITIONS).then_some(())?;
        rest.iter().try_for_each(|&it| self.add_conditions(it, conditions, depth - 1))
    }

    /// Such a term, where one of its conditions has an outcome.
    fn decided(&mut self, term: Term, condition: Term, holds: bool) -> Term {
        let (op, mut operands) = (self[term].op, self[term].operands.clone());
        if operands.is_empty() || self.number(term).is_some() {
            return term;
        } else if op == Op::Select && operands[0] == condition {
            return self.decided(operands[if holds { 1 } else { 2 }], condition, holds);
        }
        for operand in &mut operands[usize::from(op == Op::Select)..] {
            *operand = self.decided(*operand, condition, holds);
        }
        self.make(op, &operands)
    }

    /// A selection of floats between a negative literal and zero, as the negation that FXC has folded.
    pub fn with_sign_outside(&mut self, operands: &[Term]) -> Option<Term> {
        let [yes, no] =
            [self.literal(operands[1])?, self.literal(operands[2])?].map(f32::from_bits);
        ((yes < 0.0 && no == 0.0) || (yes == 0.0 && no < 0.0)).then(|| {
            let [yes, no] = [yes, no].map(|it| self.constant(it.abs()));
            let size = self.make(Op::Select, &[operands[0], yes, no]);
            self.make(Op::Neg, &[size])
        })
    }

    /// `a + s * (b - a)`, where `s` is zero or one, which is how shaders choose without a branch.
    fn blend_by_step(&mut self, a: Term, step: Term) -> Option<Term> {
        let [p, q] = self.operands(step, Op::Mul)?;
        let (condition, arms, b) =
            [[p, q], [q, p]].into_iter().find_map(|[share, difference]| {
                let [condition, yes, no] = self.operands(share, Op::Select)?;
                let arms = [self.literal(yes)?, self.literal(no)?];
                let [x, y] = self
                    .operands(difference, Op::Add)
                    .filter(|_| arms == [ONE, 0] || arms == [0, ONE])?;
                let is_back = |it| self.with_literal(it, Op::Mul) == Some((a, (-1f32).to_bits()));
                Some((condition, arms, [[x, y], [y, x]].into_iter().find(|it| is_back(it[1]))?[0]))
            })?;
        // The sum rounds `b` as a large `a` would have it.
        let is_small = |it| self.floats(it).magnitude() <= MAX_BLENDED;
        (is_small(a) && is_small(b) && self.assume_finite(a) && self.assume_finite(b)).then(|| {
            let [yes, no] = arms.map(|it| if it == ONE { b } else { a });
            self.make(Op::Select, &[condition, yes, no])
        })
    }

    /// The whole part of a small number that is not negative.
    fn steps_of(&mut self, float: Term) -> Option<Term> {
        let range = self.floats(float);
        (!range.has_nan
            && range.low >= 0.0
            && range.high < MAX_CHAIN as f32
            && self.number(float).is_none())
        .then(|| {
            let wholes = Vec::from_iter((0..=range.high as u32).map(|it| self.word(it)));
            self.chain(&wholes, |terms, nth| {
                terms.with(Op::Less, float, (nth as f32 + 1.0).to_bits())
            })
        })
    }

    /// A bound on the far side of a threshold has no say in whether a value is below it.
    fn below(&mut self, clamped: Term, threshold: Term) -> Option<Term> {
        let (op, limit) = (self[clamped].op, f32::from_bits(self.literal(threshold)?));
        let (value, bound) =
            self.with_literal(clamped, op).filter(|_| matches!(op, Op::Min | Op::Max))?;
        let is_idle = match op {
            Op::Min => f32::from_bits(bound) >= limit,
            _ => f32::from_bits(bound) < limit && self.assume_number(value),
        };
        is_idle.then(|| self.make(Op::Less, &[value, threshold]))
    }
}
