//! Proves trees of minima and maxima equal.
//!
//! Two are equal if they pass every threshold together. A minimum passes one where both operands do,
//! and a maximum where either does, so each tree is a Boolean function of its leaves.

use crate::prove::terms::{Term, Terms};
use ir::Op;

/// For each leaf, the rows of a truth table in which it passes the threshold.
const COLUMNS: [u32; 5] = [0xAAAA_AAAA, 0xCCCC_CCCC, 0xF0F0_F0F0, 0xFF00_FF00, 0xFFFF_0000];
const MAX_DEPTH: u32 = 4;

impl Terms {
    pub(super) fn equal_by_lattice(&mut self, a: Term, b: Term) -> bool {
        let mut leaves = Vec::new();
        let is_tree = |it: Term| matches!(self[it].op, Op::Min | Op::Max);
        let is_equal = is_tree(a) && is_tree(b) && {
            let tables = [a, b].map(|it| self.table(it, &mut leaves, MAX_DEPTH));
            tables[0].is_some() && tables[0] == tables[1]
        };
        // A NaN has no place in the order.
        is_equal
            && leaves.iter().all(|&it| self.can_be_number(it))
            && leaves.iter().all(|&it| self.assume_number(it))
    }

    fn table(&self, term: Term, leaves: &mut Vec<Term>, depth: u32) -> Option<u32> {
        if let (op @ (Op::Min | Op::Max), &[a, b], 1..) =
            (self[term].op, &self[term].operands[..], depth)
        {
            let (a, b) = (self.table(a, leaves, depth - 1)?, self.table(b, leaves, depth - 1)?);
            return Some(if op == Op::Min { a & b } else { a | b });
        }
        leaves.extend(Some(term).filter(|it| !leaves.contains(it)));
        COLUMNS.get(leaves.iter().position(|&it| it == term)?).copied()
    }
}
