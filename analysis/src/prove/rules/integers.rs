//! Integer arithmetic in few operations, without those that ranges show to do nothing.

use crate::prove::terms::{Term, Terms};
use ir::Op;

impl Terms {
    pub(super) fn rewrite_integers(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        let (&a, &b) = (operands.first()?, operands.last()?);
        let are_natural = self.integers(a).is_natural() && self.integers(b).is_natural();
        Some(match (op, self.literal(b)) {
            (INeg, _) => self.with(IMul, a, u32::MAX),
            (Shl, Some(count)) => self.with(IMul, a, 1 << (count % 32)),
            (UDiv, Some(divisor)) if divisor.is_power_of_two() => {
                self.with(UShr, a, divisor.ilog2())
            }
            (URem, Some(divisor)) if divisor.is_power_of_two() => self.with(And, a, divisor - 1),
            (URem, _) if self.integers(a).unsigned[1] < self.integers(b).unsigned[0] => a,
            (IShr, _) if self.integers(a).is_natural() => self.make(UShr, operands),
            (Shl | UShr | IShr, None) => {
                let (count, _) = self.with_literal(b, And).filter(|it| it.1 % 32 == 31)?;
                self.make(op, &[a, count])
            }
            (ULess, Some(1)) => self.with(IEqual, a, 0),
            (ILess, _) if are_natural => self.make(ULess, operands),
            (IMin, _) if are_natural => self.make(UMin, operands),
            (IMax, _) if are_natural => self.make(UMax, operands),
            _ if op.commutes() => {
                return self.commuted(op, a, b).or_else(|| self.commuted(op, b, a));
            }
            _ => return None,
        })
    }

    fn commuted(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        use Op::*;
        let (x, y) = (self.integers(a), self.integers(b));
        let stays = match op {
            IMin => x.signed[1] <= y.signed[0] || a == b,
            IMax => x.signed[0] >= y.signed[1] || a == b,
            UMin => x.unsigned[1] <= y.unsigned[0] || a == b,
            UMax => x.unsigned[0] >= y.unsigned[1] || a == b,
            And => self.literal(b).is_some_and(|mask| x.bits & !mask == 0),
            IAdd | IMul | Or => false,
            Xor => {
                let [p, q] = self.operands(a, Xor)?;
                return [(p, q), (q, p)].into_iter().find(|it| it.0 == b).map(|it| it.1);
            }
            _ => return None,
        };
        if stays {
            return Some(a);
        }
        let ((inner, first), second) = (self.with_literal(a, op)?, self.literal(b)?);
        Some(self.with(op, inner, op.apply(2, |at| [first, second][at])?))
    }
}
