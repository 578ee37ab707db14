//! The simplifications that keep every bit.

use super::Builder;
use crate::{Op, Span, TRUE, Value};

impl Builder {
    pub(super) fn simplify(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        if let Some(bits) = self.fold(op, operands) {
            return Some(self.word(bits));
        }
        match (op, operands) {
            (Op::Select, &[condition, yes, no]) => {
                self.simple_select(condition, yes, no).or_else(|| self.restored(condition, yes, no))
            }
            (Op::Copy, &[value]) => self.literal(value).map(|_| value),
            (Op::Sample(sampling), _) => self.sample_of_rounded_layer(sampling, operands),
            (Op::Pick, [index, elements @ ..]) => {
                let element = elements.get(self.literal(*index)? as usize).copied();
                Some(element.unwrap_or_else(|| self.intern(Op::Undefined, &[])))
            }
            (Op::Defined(_), &[holds, value]) => {
                (self.literal(holds) == Some(TRUE)).then_some(value)
            }
            (Op::Index(bounds), &[_, index]) => {
                (self.literal(index)? < bounds.length).then_some(index)
            }
            (Op::Converged, &[condition]) => self.literal(condition).map(|_| self.truth(true)),
            // What is older than a loop is the same in each of its turns.
            (Op::Exit(id), &[_, value]) => (value < self.program[id].running
                || self[value].operands.is_empty())
            .then_some(value),
            (_, &[state, guard, ..]) if op.writes().is_some() => {
                (self.literal(guard) == Some(0)).then_some(state)
            }
            (Op::Previous, &[state]) if !matches!(self[state].op, Op::Atomic(..)) => {
                Some(self.intern(Op::Undefined, &[]))
            }
            (Op::Not | Op::INeg, &[value]) => {
                (self[value].op == op).then(|| self[value].operands[0])
            }
            (_, &[a, b]) if op.commutes() => {
                self.simple_pair(op, a, b).or_else(|| self.simple_pair(op, b, a))
            }
            (_, &[a, b]) => self.simple_pair(op, a, b),
            _ => None,
        }
    }

    /// Arithmetic that rounds stays, so that a proof can tell how far its result may be off.
    fn fold(&self, op: Op, operands: &[Value]) -> Option<u32> {
        use Op::*;
        let is_exact =
            matches!(op, Neg | Abs | Min | Max | Saturate | Floor | Ceil | Trunc | Round)
                || matches!(op, FromInt | FromUint | FromHalf)
                || !op.gives_float();
        // A literal that is only handed on keeps the place where it was written.
        let is_handed_on = matches!(op, Select | Copy)
            || (op == Neg
                && self.program.header.is_verbatim
                && matches!(self.span, Span::Instruction(_)));
        if !is_exact
            || is_handed_on
            || matches!(op, Defined(_))
            || operands.iter().any(|&it| self.literal(it).is_none())
        {
            return None;
        }
        op.apply(operands.len(), |at| self.literal(operands[at]).unwrap_or_default())
    }

    fn simple_pair(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        use Op::*;
        let is_opposite = self[b].op == Not && self[b].operands[0] == a;
        Some(match (op, self.literal(b)) {
            (IAdd | Or | Xor, Some(0)) | (IMul | UDiv, Some(1)) | (And, Some(TRUE)) => a,
            (Shl | UShr | IShr, Some(count)) if count % 32 == 0 => a,
            (IMul | And, Some(0)) | (Or, Some(TRUE)) => b,
            (Xor, Some(TRUE)) => self.op(Not, &[a]),
            (And | Or, _) if a == b => a,
            (And | Or, _) if is_opposite => self.truth(op == Or),
            (IEqual, _) if a == b => self.truth(true),
            (IEqual, Some(0)) if self.is_condition(a) => self.op(Not, &[a]),
            (IEqual, Some(TRUE)) if self.is_condition(a) => a,
            (IEqual, Some(_)) if self.is_choice_of_literals(a) => {
                let [condition, yes, no] = [0, 1, 2].map(|at| self[a].operands[at]);
                let [yes, no] = [yes, no].map(|arm| self.op(IEqual, &[arm, b]));
                self.op(Select, &[condition, yes, no])
            }
            // FXC selects with masks.
            (And, _) if self.is_condition(a) && !self.is_condition(b) => {
                let zero = self.word(0);
                self.op(Select, &[a, b, zero])
            }
            _ => return None,
        })
    }

    fn is_choice_of_literals(&self, value: Value) -> bool {
        let node = &self[value];
        node.op == Op::Select && node.operands[1..].iter().all(|&arm| self.literal(arm).is_some())
    }

    fn simple_select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let inner = |arm: Value, at: usize| {
            let node = &self[arm];
            (node.op == Op::Select && node.operands[0] == condition).then(|| node.operands[at])
        };
        Some(match (self.literal(condition), inner(yes, 1), inner(no, 2)) {
            (Some(0), ..) => no,
            (Some(_), ..) => yes,
            _ if yes == no => yes,
            _ if !self.is_condition(condition) => {
                let is_zero = self.with(Op::IEqual, condition, 0);
                self.op(Op::Select, &[is_zero, no, yes])
            }
            // GLSL's `&&` and `||` hand on their first operand.
            _ if yes == condition || no == condition => {
                let known = self.truth(yes == condition);
                let arms = if yes == condition { [known, no] } else { [yes, known] };
                self.op(Op::Select, &[condition, arms[0], arms[1]])
            }
            (_, Some(yes), _) => self.op(Op::Select, &[condition, yes, no]),
            (_, _, Some(no)) => self.op(Op::Select, &[condition, yes, no]),
            _ if self[condition].op == Op::Not => {
                self.op(Op::Select, &[self[condition].operands[0], no, yes])
            }
            _ if self.is_condition(yes) && self.is_condition(no) => {
                return self.select_conditions(condition, yes, no);
            }
            _ => return None,
        })
    }

    fn select_conditions(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (op, is_negated, other) = match (self.literal(yes), self.literal(no)) {
            (_, Some(0)) => (Op::And, false, yes),
            (Some(TRUE), _) => (Op::Or, false, no),
            (Some(_), _) => (Op::And, true, no),
            (_, Some(_)) => (Op::Or, true, yes),
            _ => return None,
        };
        let condition = if is_negated { self.op(Op::Not, &[condition]) } else { condition };
        Some(self.op(op, &[condition, other]))
    }
}
