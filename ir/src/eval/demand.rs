//! Which lanes need a sample or a load.
//!
//! A sample costs as much as a hundred sums, and most of those in a long shader lie in arms that
//! nothing selects. So each gets the conditions that all its uses are under. A load is made in any arm,
//! so that a search can see what lies behind a branch, but not by a lane that has left its loop.

use super::Evaluator;
use crate::{Op, Program, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// The most conditions that are kept for a node.
const MAX_GUARDS: usize = 16;

/// A condition, and the outcome without which some node reaches no output.
pub type Guard = (Value, bool);

/// Those of each sample and load that are known by the time it is made.
pub fn guards(program: &Program) -> FxHashMap<Value, Vec<Guard>> {
    let mut guards = of_selections(program);
    let mut open = Vec::new();
    for (value, node) in program.iter() {
        match node.op {
            Op::Running(_) => open.push((value, true)),
            Op::Repeat(_) => drop(open.pop()),
            Op::Sample(_) | Op::Load(_) => guards.entry(value).or_default().extend(open.last()),
            _ => {}
        }
    }
    guards
}

fn of_selections(program: &Program) -> FxHashMap<Value, Vec<Guard>> {
    let is_sample = |value: Value| matches!(program[value].op, Op::Sample(_));
    let Some(first) = program.iter().map(|it| it.0).find(|&it| is_sample(it)) else {
        return FxHashMap::default();
    };
    let (none, mut needs) = (Rc::<[Guard]>::from([]), vec![None; program.nodes.len()]);
    let carried = program.loops.iter().flat_map(|it| &it.variables).map(|it| it.next);
    for value in carried.chain(program.outputs.values().map(|it| it.0)) {
        needs[value.index()] = Some(none.clone());
    }
    let mut guards = FxHashMap::default();
    for (value, node) in program.iter().rev().take_while(|it| it.0 >= first) {
        // An effect takes place whether or not its state is selected, and a loop runs on by itself.
        let is_free =
            node.op.writes().is_none() && !matches!(node.op, Op::Running(_) | Op::Repeat(_));
        let own = needs[value.index()].take().filter(|_| is_free).unwrap_or_else(|| none.clone());
        if is_sample(value) {
            guards.insert(value, own.iter().copied().filter(|it| it.0 < value).collect());
        }
        for (at, operand) in node.operands.iter().enumerate().filter(|it| *it.1 >= first) {
            let used = match (node.op, at) {
                (Op::Select, 1..) => with(program, &own, (node.operands[0], at == 1)),
                (Op::Store(_) | Op::Atomic(..), 2..) => {
                    with(program, &own, (node.operands[1], true))
                }
                _ => own.clone(),
            };
            let need = &mut needs[operand.index()];
            *need = Some(match need.take() {
                Some(other) if !Rc::ptr_eq(&other, &used) => {
                    used.iter().copied().filter(|it| other.contains(it)).collect()
                }
                _ => used,
            });
        }
    }
    guards
}

/// Some guards, another, and what follows from that.
fn with(program: &Program, guards: &[Guard], new: Guard) -> Rc<[Guard]> {
    let (mut all, mut pending) = (guards.to_vec(), vec![new]);
    while let Some(guard @ (value, holds)) = pending.pop().filter(|_| all.len() < MAX_GUARDS) {
        let operands = program[value].operands.iter();
        match (program[value].op, holds) {
            _ if all.contains(&guard) => {}
            (Op::And, true) | (Op::Or, false) => pending.extend(operands.map(|&it| (it, holds))),
            _ => all.push(guard),
        }
    }
    all.into()
}

impl Evaluator<'_> {
    /// Has every lane make every sample and load, for a caller who looks at values that nothing selects.
    pub fn skip_nothing(&mut self) {
        self.guards.values_mut().for_each(Vec::clear);
    }

    /// The lanes in which a sample or a load may bear on a result, by a derivative too.
    pub(super) fn needy_lanes(&self, value: Value) -> SmallVec<[usize; 64]> {
        let size = if self.batch.team.is_multiple_of(4) { 4 } else { 1 };
        let guards = self.guards[&value].iter().map(|&(it, holds)| (self.columns.words(it), holds));
        let guards = SmallVec::<[_; MAX_GUARDS]>::from_iter(guards);
        let is_needed = |&first: &usize| {
            guards.iter().all(|(words, holds)| {
                words[first..first + size].iter().any(|&it| (it != 0) == *holds)
            })
        };
        (0..self.batch.lanes())
            .step_by(size)
            .filter(is_needed)
            .flat_map(|it| it..it + size)
            .collect()
    }
}
