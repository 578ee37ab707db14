//! The usual form of each operation, so that most equal terms are built alike.
//!
//! Every rule keeps the value up to rounding, and keeps NaN where there was one.

mod choices;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod wholes;

use super::terms::{Term, Terms};
use ir::{Input, Op, Operands};

/// The most elements of a table that are spelt as a chain of selections.
const MAX_CHAIN: usize = 4;

impl Terms {
    /// The term that an operation is better written as, if there is one.
    pub(super) fn rewrite(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::Input(input), []) => self.thread_id(input),
            (Op::Select, &[condition, yes, no]) => {
                self.select(condition, yes, no).or_else(|| self.nested(condition, yes, no))
            }
            (Op::Pick, [index, elements @ ..]) => {
                self.choice_of_constants(op, operands).or_else(|| self.pick(*index, elements))
            }
            (Op::Asin | Op::Acos | Op::Atan | Op::Atan2, _) => {
                Some(self.as_fxc_spells(op, operands))
            }
            // These go back through all earlier stores.
            (Op::Load(_) | Op::Store(_), _) if self.is_spent() => None,
            (Op::Load(access), _) => self.load(access, operands),
            (Op::Store(access), _) => self.store(access, operands),
            (Op::Fence(memory, fence), &[state, _]) => self.fence(memory, fence, state),
            _ => self
                .rewrite_floats(op, operands)
                .or_else(|| self.rewrite_wholes(op, operands))
                .or_else(|| self.rewrite_integers(op, operands))
                .or_else(|| self.choice_of_constants(op, operands))
                .or_else(|| self.rewrite_choices(op, operands)),
        }
    }

    fn thread_id(&mut self, input: Input) -> Option<Term> {
        let threads = self.header().threads;
        let mut scaled = |input, factor| {
            let id = self.make(Op::Input(input), &[]);
            self.with(Op::IMul, id, factor)
        };
        let parts = match input {
            Input::ThreadId(axis) => {
                vec![
                    scaled(Input::GroupId(axis), threads[axis as usize % 3]),
                    scaled(Input::LocalId(axis), 1),
                ]
            }
            Input::LocalIndex => {
                let strides = [1, threads[0], threads[0].wrapping_mul(threads[1])];
                (0..)
                    .zip(strides)
                    .map(|(axis, stride)| scaled(Input::LocalId(axis), stride))
                    .collect()
            }
            _ => return None,
        };
        parts.into_iter().reduce(|a, b| self.make(Op::IAdd, &[a, b]))
    }

    fn select(&mut self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        // Of a condition and its opposite, the older one stands for both.
        let opposite = self.not(condition);
        self.opposites.insert(condition, opposite);
        if opposite < condition && self[opposite].op != Op::Not {
            return Some(self.make(Op::Select, &[opposite, no, yes]));
        }
        let (test, &[a, b]) = (self[condition].op, &self[condition].operands[..]) else {
            return None;
        };
        let [least, most] = match test {
            Op::ILess => [Op::IMin, Op::IMax],
            Op::ULess => [Op::UMin, Op::UMax],
            Op::Less | Op::LessEqual
                if self.is_negation(yes, no) && self.literal(b) == Some(0) && a == no =>
            {
                return Some(self.make(Op::Abs, &[a]));
            }
            Op::Less | Op::LessEqual
                if self.is_negation(yes, no) && self.literal(a) == Some(0) && b == yes =>
            {
                return Some(self.make(Op::Abs, &[b]));
            }
            // A NaN fails the test, so the selection passes over it only in the first arm.
            Op::Less | Op::LessEqual
                if [a, b].contains(&yes) && [a, b].contains(&no) && self.assume_number(no) =>
            {
                [Op::Min, Op::Max]
            }
            _ => return None,
        };
        let op = [([a, b], least), ([b, a], most)].into_iter().find(|it| it.0 == [yes, no])?.1;
        Some(self.make(op, &[a, b]))
    }

    /// One branch within another is a branch on both conditions.
    fn nested(&mut self, outer: Term, yes: Term, no: Term) -> Option<Term> {
        [(true, yes, no), (false, no, yes)].into_iter().find_map(|(holds, arm, otherwise)| {
            let [inner, first, second] = self.operands(arm, Op::Select)?;
            let at = [first, second].iter().position(|&it| it == otherwise)?;
            let tests = [(outer, holds), (inner, at == 1)]
                .map(|(test, holds)| if holds { test } else { self.not(test) });
            let both = self.make(Op::And, &tests);
            Some(self.make(Op::Select, &[both, [second, first][at], otherwise]))
        })
    }

    /// Leaves out the elements that the index cannot reach.
    fn pick(&mut self, index: Term, elements: &[Term]) -> Option<Term> {
        let [first, last] = self.integers(index).unsigned.map(|it| it as usize);
        let reached =
            elements.get(first..=last.min(elements.len() - 1)).filter(|it| !it.is_empty())?;
        if reached.len() <= MAX_CHAIN && last < elements.len() {
            let is_here = |terms: &mut Self, nth| terms.with(Op::IEqual, index, first as u32 + nth);
            return Some(self.chain(reached, is_here));
        }
        (reached.len() < elements.len()).then(|| {
            let index = self.with(Op::IAdd, index, (first as u32).wrapping_neg());
            self.make(
                Op::Pick,
                &Operands::from_iter([index].into_iter().chain(reached.iter().copied())),
            )
        })
    }
}
