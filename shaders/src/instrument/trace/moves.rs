//! Follows values through instructions that only move them, so that they need not be logged again.

use super::Source;
use crate::instrument::{arithmetic::arguments, literals};
use crate::spirv::{Editor, Element};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, Word},
};
use rustc_hash::FxHashMap;

/// Whether an instruction makes a value of its own.
pub fn computes(op: Op) -> bool {
    use Op::*;
    let copies = matches!(op, Load | Phi | Undef | Bitcast | CopyObject | FunctionCall | Transpose);
    let rearranges =
        matches!(op, VectorShuffle | CompositeConstruct | CompositeExtract | CompositeInsert);
    !copies && !rearranges
}

/// The sources of the lanes of results, as far as they are known.
#[derive(Default)]
pub struct Moves {
    /// What holds wherever the result can be used.
    lasting: FxHashMap<Word, Vec<Source>>,
    /// What holds only in this block: also what was stored through a pointer, by the pointer.
    passing: FxHashMap<Word, Vec<Source>>,
    /// The local variables that are only ever stored as a whole, so far.
    variables: Vec<Word>,
}

impl Moves {
    pub fn sources(&self, editor: &Editor, id: Word) -> Option<Vec<Source>> {
        let literal = || {
            let (scalar, words) = literals::lanes(editor, id)?;
            Some(words.into_iter().map(|bits| Source::Literal(scalar, bits)).collect())
        };
        self.lasting.get(&id).or(self.passing.get(&id)).cloned().or_else(literal)
    }

    /// Notes a site that logs `id` where it is made, or else `at_use`.
    pub fn logged(&mut self, id: Word, site: usize, words: u32, at_use: bool) -> Vec<Source> {
        let sources: Vec<_> = (0..words as usize).map(|word| Source::Logged(site, word)).collect();
        (if at_use { &mut self.passing } else { &mut self.lasting }).insert(id, sources.clone());
        sources
    }

    /// Forgets what another block, or a called function, may find otherwise.
    pub fn leave_block(&mut self) {
        self.passing.clear();
    }

    pub fn follow(&mut self, editor: &Editor, instruction: &Instruction) {
        let given = arguments(instruction);
        match (instruction.class.opcode, instruction.result_id, &given[..]) {
            (Op::Variable, Some(variable), _) => self.variables.push(variable),
            (Op::Store, _, &[pointer, value]) if self.variables.contains(&pointer) => {
                match self.sources(editor, value) {
                    Some(sources) => self.passing.insert(pointer, sources),
                    None => self.passing.remove(&pointer),
                };
            }
            // A pointer into a variable may be stored through at any time.
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyMemory, _, &[base, ..]) => {
                self.variables.retain(|&variable| variable != base);
                self.passing.remove(&base);
            }
            (_, Some(result), _) => {
                let Some(sources) = self.moved(editor, instruction, &given) else { return };
                let lasts = !given.iter().any(|id| self.passing.contains_key(id));
                (if lasts { &mut self.lasting } else { &mut self.passing }).insert(result, sources);
            }
            _ => {}
        }
    }

    fn moved(
        &self,
        editor: &Editor,
        instruction: &Instruction,
        given: &[Word],
    ) -> Option<Vec<Source>> {
        let op = Some(instruction.class.opcode).filter(|&op| !computes(op))?;
        let result = editor.value(instruction.result_id?)?;
        let lanes =
            given.iter().map(|&id| self.sources(editor, id)).collect::<Option<Vec<_>>>()?.concat();
        let picked = instruction.operands.iter().filter_map(|operand| match *operand {
            Operand::LiteralBit32(lane) => Some(lanes.get(lane as usize).copied()),
            _ => None,
        });
        let sources: Vec<_> = match op {
            Op::Load | Op::CopyObject | Op::Bitcast | Op::CompositeConstruct => lanes.clone(),
            Op::VectorShuffle => picked.collect::<Option<_>>()?,
            Op::CompositeExtract if editor.value(given[0]).is_some() => {
                picked.collect::<Option<_>>()?
            }
            _ => return None,
        };
        let retyped = |source| match (source, result.element) {
            (Source::Literal(_, bits), Element::Number(scalar)) => Source::Literal(scalar, bits),
            _ => source,
        };
        (sources.len() == result.lanes as usize).then(|| sources.into_iter().map(retyped).collect())
    }
}
