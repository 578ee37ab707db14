//! Which operand a selection, minimum, maximum or magnitude gives, where something is given.

use super::Given;
use crate::prove::terms::{Lanes, Samples, Term, Terms};
use ir::Op;

impl Terms {
    /// Whether a term only guards against a NaN, or against an index outside a table.
    pub fn is_mostly_idle(&self, term: Term) -> bool {
        match (self[term].op, &self[term].operands[..]) {
            (Op::Min | Op::Max, &[a, b]) => {
                let (x, y) = (self.floats(a), self.floats(b));
                x.high <= y.low || y.high <= x.low
            }
            (Op::Select, &[_, yes, _]) => self[yes].op == Op::Pick,
            _ => false,
        }
    }

    /// A root whose operand is not negative where `given` holds, in a form whose range says so.
    pub(super) fn guarded_root(&mut self, term: Term, given: &Given) -> Option<Term> {
        let [value] = self.operands(term, Op::Sqrt)?;
        (self.floats(value).low < 0.0 && self.can_be_finite(value)).then_some(())?;
        let raised = self.with(Op::Max, value, 0);
        (self.chosen(raised, given)? == value).then(|| self.make(Op::Sqrt, &[raised]))
    }

    /// The operand that a term is proved to give wherever `given` holds.
    pub fn chosen(&mut self, term: Term, given: &Given) -> Option<Term> {
        let (op, a) =
            (self[term].op, *self[term].operands.first().filter(|_| !given.conditions.is_empty())?);
        let (test, b) = match op {
            Op::Select => return self.implies(given, a).then(|| self[term].operands[1]),
            Op::Min | Op::Max => (Op::LessEqual, self[term].operands[1]),
            Op::IMin | Op::IMax => (Op::ILess, self[term].operands[1]),
            Op::UMin | Op::UMax => (Op::ULess, self[term].operands[1]),
            Op::Abs => (Op::LessEqual, self.make(Op::Neg, &[a])),
            _ => return None,
        };
        // One sample says too little, unless the others say the same.
        let lanes = match given.lanes & Samples::TRUTHFUL {
            0 if !given.is_hunch => 0,
            lanes if lanes.count_ones() > 1 => lanes,
            _ => Lanes::MAX,
        };
        [[a, b], [b, a]].into_iter().find_map(|[least, most]| {
            let chosen = if matches!(op, Op::Min | Op::IMin | Op::UMin) { least } else { most };
            (self.facts(chosen).agreement(self.facts(term)) & lanes == lanes).then_some(())?;
            let is_ordered = match (op, test) {
                (Op::Abs, _) => {
                    let zero = self.word(0);
                    self.make(test, &if chosen == a { [zero, a] } else { [a, zero] })
                }
                (_, Op::LessEqual) => self.make(test, &[least, most]),
                _ => {
                    let is_reversed = self.make(test, &[most, least]);
                    self.not(is_reversed)
                }
            };
            let is_chosen = self.implies(given, is_ordered) || {
                // The other operand may be NaN, since that is passed over.
                let may_be = matches!(op, Op::Min | Op::Max) && self.can_be_number(chosen);
                may_be && {
                    let is_reversed = self.make(Op::Less, &[most, least]);
                    self.is_impossible(&given.and(self, is_reversed)) && self.assume_number(chosen)
                }
            };
            is_chosen.then_some(chosen)
        })
    }
}
