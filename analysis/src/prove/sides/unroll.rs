//! Reads a loop turn by turn, where ranges show how many turns it takes at most.

use super::{Sides, read::Reading};
use crate::prove::terms::Term;
use ir::{Floats, LoopId, Node, Op, Range, Value};

/// The most nodes that one loop is unrolled to.
const MAX_NODES: usize = 40_000;
/// The most turns that ranges are followed through.
pub const MAX_TURNS: u32 = 256;
/// The turns that are read to guess at the variables of a loop.
pub const PROBED_TURNS: u32 = 2;

/// What ranges tell of one turn.
struct Turn {
    next: Vec<Range>,
    again: Range,
    /// Whether any test had only one outcome. If none has, nothing counts the turns.
    has_decided: bool,
}

impl Reading<'_> {
    /// The nodes of a turn, between the loop's `Running` and its `Repeat`.
    pub fn body(&self, id: LoopId) -> std::ops::Range<usize> {
        self.program[id].running.index() + 1..self.program[id].repeat.index()
    }

    /// Whether the turn that was read is followed by another.
    pub fn again(&self, id: LoopId) -> Term {
        self.term(self.program[self.program[id].repeat].operands[0])
    }

    /// Each of a loop's exits, with the value that it takes out.
    pub fn exits(&self, id: LoopId) -> Vec<(Value, Value)> {
        self.exits[id.0 as usize].iter().map(|&it| (it, self.program[it].operands[1])).collect()
    }

    /// The term of each variable in the first turn.
    pub fn initial(&self, id: LoopId) -> Vec<Term> {
        self.program[id]
            .variables
            .iter()
            .map(|it| self.term(self.program[it.value].operands[0]))
            .collect()
    }

    /// The term of each variable in the turn after the one that was read.
    pub fn next(&self, id: LoopId) -> Vec<Term> {
        self.program[id].variables.iter().map(|it| self.term(it.next)).collect()
    }
}

/// Floats that hold both, with any bound that has to move put at zero or at infinity.
fn widened(own: Floats, next: Floats) -> Floats {
    let far = |own: f32, next: f32| match next {
        _ if next <= own => own,
        ..=0.0 => 0.0,
        _ => f32::INFINITY,
    };
    Floats {
        low: -far(-own.low, -next.low),
        high: far(own.high, next.high),
        has_nan: own.has_nan || next.has_nan,
        worst: own.worst.max(next.worst),
    }
}

impl Sides<'_> {
    /// How many turns to read, if the loop is to be unrolled.
    pub(super) fn turns_of(&self, reading: &Reading, id: LoopId) -> Option<u32> {
        let limit = self.turn_limit.min((MAX_NODES / reading.body(id).len().max(1)) as u32);
        let turns = self.bounded(reading, id, limit + u32::from(limit > 0)).map(|it| it.0);
        match self.terms.is_sketching {
            true => Some(turns.unwrap_or(PROBED_TURNS)),
            false => turns,
        }
    }

    /// For each variable, a range that holds it in every turn.
    pub(super) fn invariants(&mut self, reading: &Reading, id: LoopId) -> Vec<Range> {
        if let Some((_, ranges)) = self.bounded(reading, id, MAX_TURNS) {
            self.has_counted_loop = true;
            return ranges;
        }
        let mut all = Vec::from_iter(
            self.initial_ranges(reading, id).iter().map(|it| Range::from(it.floats)),
        );
        // Each bound moves at most twice, so this ends.
        loop {
            let next = self.ranges_after_turn(reading, id, &all).next;
            let wider = Vec::from_iter(
                all.iter().zip(next).map(|(own, next)| widened(own.floats, next.floats).into()),
            );
            if std::mem::replace(&mut all, wider) == all {
                return all;
            }
        }
    }

    /// The most turns that a loop takes, if that is within a limit, and the ranges of its variables in them.
    fn bounded(&self, reading: &Reading, id: LoopId, limit: u32) -> Option<(u32, Vec<Range>)> {
        let mut variables = self.initial_ranges(reading, id);
        let mut all = variables.clone();
        for turn in 1..=limit {
            let after = self.ranges_after_turn(reading, id, &variables);
            if after.again.word() == Some(0) {
                return Some((turn, all));
            }
            variables = Some(after.next).filter(|_| after.has_decided)?;
            all.iter_mut().zip(&variables).for_each(|(all, own)| *all = all.or(own));
        }
        None
    }

    fn initial_ranges(&self, reading: &Reading, id: LoopId) -> Vec<Range> {
        reading.initial(id).into_iter().map(|it| self.terms.facts(it).range).collect()
    }

    fn ranges_after_turn(&self, reading: &Reading, id: LoopId, variables: &[Range]) -> Turn {
        let (program, body) = (reading.program, reading.body(id));
        let range = |ranges: &[Range], value: Value| match value.index().checked_sub(body.start) {
            Some(at) => ranges[at],
            None if value == program[id].running => Range::ANY,
            None => self.terms.facts(reading.term(value)).range,
        };
        let mut ranges = Vec::with_capacity(body.len());
        for node in &program.nodes[body.clone()] {
            ranges.push(match node.op {
                Op::Variable(own, at) if own == id => variables[at as usize],
                _ => Range::of(node, program, |it| range(&ranges, it)),
            });
        }
        let next = program[id].variables.iter().map(|it| range(&ranges, it.next));
        let is_decided =
            |(node, range): (&Node, &Range)| node.op.is_test() && range.word().is_some();
        Turn {
            next: next.collect(),
            again: range(&ranges, program[program[id].repeat].operands[0]),
            has_decided: program.nodes[body.clone()].iter().zip(&ranges).any(is_decided),
        }
    }

    /// Reads one turn, in which the variables have these terms.
    pub(super) fn read_turn(
        &mut self,
        reading: &mut Reading,
        id: LoopId,
        running: Term,
        variables: &[Term],
    ) {
        let own = &reading.program[id];
        reading.set(own.running, running);
        own.variables
            .iter()
            .zip(variables)
            .for_each(|(variable, &term)| reading.set(variable.value, term));
        self.terms.spend(1 + reading.body(id).len() / 8);
        self.read(reading, reading.body(id));
    }

    /// Leaves a loop unread, once no steps are left. Nothing can match what comes out of it.
    pub(super) fn abandon(&mut self, reading: &mut Reading, id: LoopId) {
        for (exit, _) in reading.exits(id) {
            reading.set(exit, self.terms.unknown(Range::UNKNOWN));
        }
    }

    pub(super) fn unroll(&mut self, reading: &mut Reading, id: LoopId, turns: u32) {
        let (exits, outer) = (reading.exits(id), reading.turn);
        let mut running = reading.term(reading.program[reading.program[id].running].operands[0]);
        let (mut variables, mut ends) = (reading.initial(id), Vec::new());
        for turn in 1..=turns {
            reading.turn =
                (outer.rotate_left(17) ^ u64::from(turn)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            self.read_turn(reading, id, running, &variables);
            let again = reading.again(id);
            ends.push((again, Vec::from_iter(exits.iter().map(|it| reading.term(it.1)))));
            if self.terms.literal(again) == Some(0) {
                break;
            }
            (running, variables) = (self.terms.make(Op::And, &[running, again]), reading.next(id));
        }
        reading.turn = outer;
        for (at, &(exit, _)) in exits.iter().enumerate() {
            let mut ends = ends.iter().rev().map(|(again, values)| (*again, values[at]));
            let last = ends.next().expect("a loop takes a turn").1;
            let term = ends.fold(last, |later, (again, value)| {
                self.terms.make(Op::Select, &[again, later, value])
            });
            reading.set(exit, term);
        }
    }
}
