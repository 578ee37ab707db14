//! Instructions that make a value.

use super::{Stop, Walk};
use crate::dataflow::spirv::{Division, formulas::formula, memory};
use crate::dataflow::{Operand, Origin};
use diff::Value;
use rspirv::{
    dr::{self, Instruction},
    spirv::{GlslStd450Op as Glsl, Op, Word},
};

impl Walk<'_, '_> {
    /// The result of an instruction that only moves words.
    pub(super) fn moved(
        &mut self,
        instruction: &Instruction,
        ids: &[Word],
    ) -> Option<Vec<Operand>> {
        let editor = self.editor;
        let literals = instruction.operands.iter().filter_map(|operand| match *operand {
            dr::Operand::LiteralBit32(index) => Some(index),
            _ => None,
        });
        match instruction.class.opcode {
            Op::Load => self.load(instruction, ids[0]),
            Op::CompositeConstruct => {
                let words = ids.iter().flat_map(|&id| self.words(id)).collect();
                Some(self.placed(instruction, instruction.result_id?, words))
            }
            Op::CompositeExtract => {
                let range = memory::part(editor, editor.type_of(ids[0])?, literals)?;
                Some(self.words(ids[0]).get(range)?.to_vec())
            }
            Op::CompositeInsert => {
                let mut whole = self.words(ids[1]);
                let range = memory::part(editor, editor.type_of(ids[1])?, literals)?;
                whole.splice(range, self.words(ids[0]));
                Some(whole)
            }
            Op::VectorShuffle => {
                let lanes = [self.words(ids[0]), self.words(ids[1])].concat();
                Some(
                    literals
                        .map(|at| lanes.get(at as usize).unwrap_or(&lanes[0]).clone())
                        .collect(),
                )
            }
            _ => None,
        }
    }

    /// Fills in the words of a result by its formula, from the log, or by both.
    pub(super) fn compute(
        &mut self,
        instruction: &Instruction,
        id: Word,
        ids: &[Word],
        words: &mut Vec<Operand>,
    ) -> Result<(), Stop> {
        let mut logged = Vec::new();
        if self.logged.contains(&id) {
            let (_, bits) = self.next_event(|site| site.id == id).ok_or(Stop::Lost)?;
            logged.extend(words.iter().zip(bits).map(|(it, &bits)| Value { bits, ..it.value }));
        }
        let given = Vec::from_iter(ids.iter().map(|&id| self.words(id)));
        let is_plain = |&id: &Word| Division::is_plain(self.editor, id);
        let formula = formula(self.editor, instruction)
            .filter(|_| instruction.class.opcode == Op::Select || ids.iter().all(is_plain));
        let mixes = instruction.class.opname.starts_with("Image");
        let operands = |lane: usize| {
            let own = |lanes: &Vec<Operand>| match lanes.len() == logged.len() && !mixes {
                true => vec![lanes[lane].clone()],
                false => lanes.clone(),
            };
            given.iter().flat_map(own).collect()
        };
        self.begin(instruction, id);
        if let Some(formula) = formula {
            let mut results = formula.apply(&mut self.builder, &given, words.len());
            for (result, typed) in results.iter_mut().zip(&*words) {
                self.builder.retype(result, typed.value.scalar);
            }
            for (lane, (result, &value)) in results.iter_mut().zip(&logged).enumerate() {
                self.builder.overrule(result, value, operands(lane));
            }
            *words = results;
        } else if !logged.is_empty() {
            *words = self
                .builder
                .lanes(logged.len(), |builder, at| builder.logged(logged[at], operands(at)));
        }
        if let (Some(Glsl::Modf), [x, _]) = (self.editor.glsl_function(instruction), &given[..]) {
            let whole = self
                .builder
                .lanes(x.len(), |builder, at| builder.op(translator::Opcode::RoundZ, [&x[at]]));
            self.store(instruction, ids[1], whole)?;
        }
        Operand::put_beside(words);
        Ok(())
    }

    /// Makes nodes of the literals in a vector, since nothing else tells on which line they stand.
    pub(super) fn placed(
        &mut self,
        instruction: &Instruction,
        id: Word,
        words: Vec<Operand>,
    ) -> Vec<Operand> {
        if words.len() > 4 || words.iter().all(|it| it.origin != Origin::Literal) {
            return words;
        }
        self.begin(instruction, id);
        self.builder.lanes(words.len(), |builder, at| match words[at].origin {
            Origin::Literal => builder.copy(&words[at], &[]),
            _ => words[at].clone(),
        })
    }
}
