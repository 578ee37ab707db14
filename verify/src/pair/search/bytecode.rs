//! Watches the comparisons of bytecode in the interpreter.

use super::{
    sites::{comparisons, depth_test, saturations},
    watcher::{LAST_TURN, Seen, Sighting, Site, Watcher, Whereabouts},
};
use crate::pair::{
    Error,
    inputs::{Inputs, Knob},
    model::{Model, Nudger},
    plan::{Plan, Role},
};
use interpreter::{Observer, Step};
use std::collections::{BTreeMap, BTreeSet};
use translator::{Dxbc, Family, Opcode, Program};

pub struct BytecodeWatcher<'a> {
    model: Model<'a>,
    program: &'a Program,
    /// For each `switch`, the number and the value of each of its cases.
    cases: BTreeMap<u32, Vec<(u32, u32)>>,
    budget: u64,
}

impl<'a> BytecodeWatcher<'a> {
    pub fn new(plan: &'a Plan, dxbc: &'a Dxbc, budget: u64) -> Result<Self, Error> {
        let (mut cases, mut open) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (number, instruction) in (0..).zip(&dxbc.program.instructions) {
            match (instruction.opcode, open.last()) {
                (Opcode::Switch, _) => open.push(number),
                (Opcode::Endswitch, _) => _ = open.pop(),
                (Opcode::Case, Some(&switch)) => cases
                    .entry(switch)
                    .or_default()
                    .push((number, instruction.operands[0].words[0])),
                _ => {}
            }
        }
        let mut model = Model::for_search(plan, dxbc)?;
        model.limit(budget / 16);
        Ok(Self { model, program: &dxbc.program, cases, budget })
    }

    fn sight_one(&mut self, inputs: &Inputs, more: &mut dyn Observer) -> Sighting {
        let (mut sighting, plan) = (Sighting::default(), self.model.plan);
        let observer = &mut |step: &mut Step| {
            if !step.helper {
                comparisons(step, &self.cases, |seen| sighting.add(seen));
                saturations(step, &self.program.instructions[step.instruction as usize], |seen| {
                    sighting.add(seen)
                });
                depth_test(step, self.program, plan, inputs)
                    .into_iter()
                    .for_each(|seen| sighting.add(seen));
            }
            more.observe(step);
        };
        self.model.probe(inputs, observer).map(|_| sighting).unwrap_or_default()
    }
}

impl Watcher for BytecodeWatcher<'_> {
    fn sight(&mut self, inputs: &[Inputs]) -> Result<Vec<Sighting>, Error> {
        Ok(inputs.iter().map(|inputs| self.sight_one(inputs, &mut ())).collect())
    }

    fn knobs(&mut self, inputs: &Inputs) -> Vec<Knob> {
        knobs_read(&mut self.model, inputs)
    }

    fn is_telling(&mut self, inputs: &Inputs, seen: &Seen, exact: bool) -> bool {
        if exact
            && self
                .sight_one(inputs, &mut Nudger(1))
                .get(seen.site)
                .is_none_or(|it| it.gap() != seen.gap())
        {
            return false;
        }
        let (number, lane) = (seen.site % LAST_TURN / 4, seen.site as usize % 4);
        if !matches!(
            self.program.instructions[number as usize].opcode.family(),
            Family::Compare | Family::Float | Family::Integer | Family::Convert | Family::Sample
        ) {
            return true;
        }
        let upset = &mut |step: &mut Step| {
            if step.instruction == number {
                let opcode = step.opcode;
                let word = &mut step.results_mut()[0].vector.bits[lane];
                *word = match opcode.family() {
                    Family::Compare => !*word,
                    Family::Float | Family::Sample => {
                        (f32::from_bits(*word) * 0.75 + 0.125).to_bits()
                    }
                    _ => *word ^ 1,
                };
            }
        };
        let upset = self.model.probe(inputs, upset);
        self.model
            .probe(inputs, &mut ())
            .zip(upset)
            .is_some_and(|(plain, upset)| plain.differ(&upset))
    }

    fn is_spent(&self) -> bool {
        self.model.steps > self.budget
    }

    fn whereabouts(&self, site: Site) -> Whereabouts {
        Whereabouts::Instruction(site / 4)
    }
}

/// The knobs that the bytecode names outside constant buffers, and the words that a run reads.
pub fn knobs_read(model: &mut Model, inputs: &Inputs) -> Vec<Knob> {
    let plan = model.plan;
    let is_constant = |knob: &Knob| matches!(plan.sources[knob.source].role, Role::Constants(_));
    let mut knobs: BTreeSet<_> = plan.named.iter().copied().filter(|it| !is_constant(it)).collect();
    let mut reads = BTreeSet::new();
    model.probe(inputs, &mut |step: &mut Step| {
        reads.extend(step.reads.iter().map(|read| (read.register, read.offset / 4, read.words.0)));
    });
    for (register, first, words) in reads {
        let Some(source) = plan.source_at(register) else { continue };
        let own = &plan.sources[source];
        let words = translator::Mask(words)
            .lanes()
            .map(|lane| first as usize + lane)
            .filter(|&word| word < own.kinds.len() * own.records);
        knobs.extend(words.map(|word| Knob { source, column: word % own.kinds.len() }));
    }
    knobs.into_iter().filter(|&knob| plan.is_free(knob)).collect()
}
