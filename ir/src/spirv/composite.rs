//! Constants, and the instructions that build composites or take them apart.

use super::{
    Reader, malformed,
    parse::{Id, Instruction},
    types::{Packing, Placed, Type},
    unknown,
};
use crate::{Error, Op, Value};
use rspirv::spirv::Op as Spv;
use std::ops::Range;

impl Reader<'_> {
    /// The result of an instruction that depends on nothing but its operands.
    pub(super) fn compose(
        &mut self,
        instruction: Instruction,
        ty: &Type,
    ) -> Result<Vec<Value>, Error> {
        let size = ty.size()?;
        Ok(match (instruction.op, instruction.words) {
            (Spv::Undef, []) => vec![self.op(Op::Undefined, &[]); size],
            (Spv::ConstantNull | Spv::ConstantFalse | Spv::SpecConstantFalse, []) => {
                vec![self.word(0); size]
            }
            (Spv::ConstantTrue | Spv::SpecConstantTrue, []) => vec![self.truth(true)],
            // Nothing specialises a module, so such a constant has its default.
            (Spv::Constant | Spv::SpecConstant, words) => {
                words.iter().map(|&bits| self.word(bits)).collect()
            }
            (Spv::SpecConstantOp, [op, words @ ..]) => {
                let op = Spv::from_u32(*op).filter(|&op| op != Spv::SpecConstantOp);
                let op = op.ok_or_else(|| malformed("a constant has no operation"))?;
                self.compose(Instruction { op, words }, ty)?
            }
            (
                Spv::ConstantComposite | Spv::SpecConstantComposite | Spv::CompositeConstruct,
                parts,
            ) => {
                let mut words = Vec::new();
                for &part in parts {
                    words.extend_from_slice(&self.words(part)?);
                    if words.len() > size {
                        break;
                    }
                }
                words
            }
            (Spv::Bitcast | Spv::CopyLogical, &[value]) => self.words(value)?.to_vec(),
            (Spv::CompositeExtract, &[whole, ref indices @ ..]) => {
                self.words(whole)?[self.span_of(whole, indices)?].to_vec()
            }
            (Spv::CompositeInsert, &[part, whole, ref indices @ ..]) => {
                let mut words = self.words(whole)?.to_vec();
                words.splice(self.span_of(whole, indices)?, self.words(part)?.iter().copied());
                words
            }
            (Spv::VectorShuffle, &[a, b, ref lanes @ ..]) => {
                let (both, unset) = (self.vector(a)?, self.op(Op::Undefined, &[]));
                let both = [both, self.vector(b)?].concat();
                lanes
                    .iter()
                    .map(|&lane| both.get(lane as usize).copied().unwrap_or(unset))
                    .collect()
            }
            (Spv::VectorExtractDynamic, &[vector, index]) => {
                let lanes = self.vector(vector)?;
                let index = self.bounded(self.scalar(index)?, lanes.len() as u32, None);
                vec![self.op(Op::Pick, &[vec![index], lanes].concat())]
            }
            (Spv::VectorInsertDynamic, &[vector, value, index]) => {
                let (lanes, value) = (self.vector(vector)?, self.scalar(value)?);
                let index = self.bounded(self.scalar(index)?, lanes.len() as u32, None);
                let written = |(at, lane)| {
                    let is_it = self.with(Op::IEqual, index, at);
                    self.op(Op::Select, &[is_it, value, lane])
                };
                (0..).zip(lanes).map(written).collect()
            }
            (op, ids) if op != Spv::Select && self.has_double(ty, ids) => {
                self.double_arithmetic(op, ty, ids).ok_or_else(|| unknown(op))?
            }
            (op, ids) => {
                let words = self.linear_algebra(op, ids).or_else(|| self.arithmetic(op, ids));
                words.ok_or_else(|| unknown(op))?
            }
        })
    }

    /// The lanes of a scalar or vector.
    pub(super) fn vector(&self, id: Id) -> Result<Vec<Value>, Error> {
        let words = Some(self.words(id)?).filter(|it| (1..=4).contains(&it.len()));
        Ok(words.ok_or_else(|| malformed(format_args!("%{id} is not a vector")))?.to_vec())
    }

    /// The words of a composite that constant indices lead to.
    fn span_of(&self, whole: Id, indices: &[u32]) -> Result<Range<usize>, Error> {
        let (mut part, mut start) =
            (Placed { ty: self.data(whole)?.0, packing: Packing::Tight }, 0);
        for &index in indices {
            let (inner, offset) = self.part(&part, index)?;
            (part, start) = (inner, start + offset as usize);
        }
        Ok(start..start + part.ty.size()?)
    }

    /// Applies a function to each lane of some operands. A scalar stands for all lanes.
    pub(super) fn lanewise<T>(
        &mut self,
        ids: &[Id],
        mut function: impl FnMut(&mut Self, &[Value]) -> Option<T>,
    ) -> Option<Vec<T>> {
        let operands = ids.iter().map(|&id| self.words(id).ok()).collect::<Option<Vec<_>>>()?;
        let lanes = operands.iter().map(|it| it.len()).max()?;
        let lane = |at: usize| {
            let words =
                operands.iter().map(|it| it.get(if it.len() == 1 { 0 } else { at }).copied());
            function(self, &words.collect::<Option<crate::Operands>>()?)
        };
        (0..lanes).map(lane).collect()
    }
}

/// The words of a structure of two vectors, from a pair for each lane.
pub fn two_vectors(pairs: Vec<(Value, Value)>) -> Vec<Value> {
    let (first, second): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    [first, second].concat()
}
