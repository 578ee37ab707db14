//! Which line of the port holds a suspect's fault.

use super::{
    Side, Wording, literals,
    text::{self, Lines, spellings},
};
use crate::explain::Code;
use analysis::explain::{self, Edit};
use ir::{Op, Span, Value};
use shaders::Language;
use std::collections::BTreeSet;

impl Wording<'_> {
    pub(super) fn span(&self, found: &explain::Suspect, side: usize) -> Option<Span> {
        let program = self.sides[side].program;
        let node = found.steps[side].as_ref()?.node;
        Some(match (found.remedy, program[node].op) {
            // A selection stands where its branches meet.
            (Some(Edit::Swap), Op::Select) => program[program[node].operands[0]].span,
            _ if let (1, Some(span)) = (side, found.literal) => span,
            // An input or a literal that is put out as it is has no place of its own.
            (_, Op::Input(_) | Op::Constant(_) | Op::Literal(_))
                if let Some(output) = program.outputs.values().find(|it| it.0 == node) =>
            {
                output.1
            }
            _ => program[node].span,
        })
    }

    /// The port's file and the lines of it that may hold a fault, the likeliest first.
    pub(super) fn lines(&self, found: &explain::Suspect) -> Option<(String, Vec<u32>)> {
        let Side { shader, names, .. } = &self.sides[1];
        let (file, line) = names.line(self.span(found, 1)?)?;
        let text = shader.text_of(file)?;
        let lines = Lines::of(&text);
        let behind = lines.behind(line);
        let first =
            |holds: &dyn Fn(&str) -> bool| behind.iter().copied().find(|&it| holds(lines.text(it)));
        let likeliest = match (found.remedy, found.steps[1].as_ref()) {
            (Some(edit), Some(step)) if let Some([own, _]) = literals(edit, step) => {
                let spells = |line: &str| spellings(line, own).next().is_some();
                // A value may also come from the other arm of a branch, or from a call.
                // Small whole numbers stand on too many lines for that.
                let is_rare = own.number().fract() != 0.0 || own.number().abs() > 4.0;
                // The entries of a table come after the line that it has.
                let mut others = (1..line).rev().chain(line..=text.lines().count() as u32);
                let other = || others.find(|&it| is_rare && spells(lines.text(it)));
                vec![first(&spells).or_else(other)?]
            }
            // FXC leaves no instruction for a swizzle or a copy.
            (None | Some(Edit::Borrowed(..) | Edit::Operand(..)), _)
                if shader.language() == Language::Hlsl =>
            {
                let inputs = match (found.remedy, &found.steps[1]) {
                    (Some(Edit::Borrowed(at, _)), Some(step)) => {
                        let own = self.sides[1].program[step.node].operands[at];
                        [Vec::new(), vec![self.expression(1, own)]]
                    }
                    _ => self.inputs_of_one_side(found),
                };
                let reads = first(&|line| inputs[1].iter().any(|it| text::reads(line, it)))
                    .or_else(|| {
                        first(&|line| {
                            inputs
                                .iter()
                                .flatten()
                                .filter_map(|it| text::root(it))
                                .any(|it| text::mentions(line, it))
                        })
                    });
                let own = first(&|line| !text::only_returns(line));
                let pickers =
                    behind.iter().copied().filter(|&it| text::picks_lanes(lines.text(it)));
                let mut seen = BTreeSet::new();
                reads.into_iter().chain(own).chain(pickers).filter(|&it| seen.insert(it)).collect()
            }
            _ => return None,
        };
        (likeliest != [line] && !likeliest.is_empty()).then(|| (file.into(), likeliest))
    }

    /// The call that led to a node of the port. It stands on the line of an operand or of a user.
    pub(super) fn caller(&self, node: Value) -> Option<Code> {
        let Side { shader, names, program, .. } = &self.sides[1];
        let (file, line) = names.line(program[node].span)?;
        let text = shader.text_of(file)?;
        let lines = Lines::of(&text);
        let function = lines.function(line)?;
        let users = program.nodes.iter().filter(|it| it.operands.contains(&node));
        let near = program[node].operands.iter().map(|&it| &program[it]).chain(users);
        let (_, call) = near.filter_map(|it| names.line(it.span)).find(|&(own, call)| {
            own == file
                && lines.function(call) != Some(function)
                && text::mentions(lines.text(call), function)
        })?;
        Some(self.quote(file, call))
    }

    /// The lanes of inputs that only the original reads at a place, and those that only the port does.
    fn inputs_of_one_side(&self, found: &explain::Suspect) -> [Vec<String>; 2] {
        let [theirs, ours] = [0, 1].map(|side| {
            let program = &self.sides[side].plain;
            let read = found.steps[side].iter().flat_map(|it| &program[it.node].operands);
            let inputs =
                read.filter(|&&it| matches!(program[it].op, Op::Input(_) | Op::Constant(_)));
            BTreeSet::from_iter(inputs.map(|&it| self.expression(side, it)))
        });
        [&theirs - &ours, &ours - &theirs].map(Vec::from_iter)
    }
}
