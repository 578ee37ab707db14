//! Makes a term of each node.

use super::{ORIGINAL, Occurrence, PORT, Sides, induction::LoopRelation, uses::Uses};
use crate::prove::{Assumption, equal::Given, terms::Term};
use ir::{Derivative, Grain, Hazard, Node, Op, Operands, Program, Query, Value};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The most terms through which a NaN is traced to where it arises.
const MAX_TRACED: usize = 256;

/// One side, as far as it has been read.
pub struct Reading<'a> {
    pub side: usize,
    pub program: &'a Program,
    terms: Vec<Term>,
    /// Those of each loop.
    pub exits: Vec<Vec<Value>>,
    /// Tells apart the turns of unrolled loops.
    pub turn: u64,
    /// Within loops that the pixels of a quad may leave at different turns, which pixels are still there.
    pub present: Option<Term>,
    /// The original's loop that is being read, or that the port's is matched with.
    pub induction: Option<usize>,
    /// The guesses about variables that have failed. An inner loop is read again for each that fails
    /// in an outer one.
    pub withdrawn: FxHashSet<(Occurrence, LoopRelation)>,
}

impl<'a> Reading<'a> {
    pub fn new(side: usize, program: &'a Program) -> Self {
        let mut exits = vec![Vec::new(); program.loops.len()];
        for (value, node) in program.iter() {
            if let Op::Exit(id) = node.op {
                exits[id.0 as usize].push(value);
            }
        }
        Self {
            side,
            program,
            exits,
            terms: vec![Value(0); program.nodes.len()],
            turn: 0,
            present: None,
            induction: None,
            withdrawn: FxHashSet::default(),
        }
    }

    pub fn term(&self, value: Value) -> Term {
        self.terms[value.index()]
    }

    pub fn set(&mut self, value: Value, term: Term) {
        self.terms[value.index()] = term;
    }

    pub fn occurrence(&self, value: Value) -> Occurrence {
        Occurrence { value, turn: self.turn }
    }
}

impl Sides<'_> {
    pub(super) fn read(&mut self, reading: &mut Reading, nodes: Range<usize>) {
        let (program, mut at) = (reading.program, nodes.start);
        while at < nodes.end {
            let value = Value(at as u32);
            at += 1;
            match program[value].op {
                Op::Running(id) => {
                    match self.turns_of(reading, id) {
                        _ if self.terms.is_spent() => self.abandon(reading, id),
                        Some(turns) => self.unroll(reading, id, turns),
                        None => self.induce(reading, id),
                    }
                    at = program[id].repeat.index() + 1;
                }
                // Their loops give them terms.
                Op::Variable(..) | Op::Exit(_) => self.log(reading, value),
                _ => {
                    let conceded = (reading.side == PORT
                        && !self.terms.is_sketching
                        && !self.conceded.is_empty())
                    .then(|| self.conceded.get(&reading.occurrence(value)).copied());
                    let term = conceded.flatten().unwrap_or_else(|| self.term_of(reading, value));
                    reading.set(value, self.past_hazard(reading.side, value, term));
                    self.log(reading, value);
                }
            }
        }
    }

    fn log(&mut self, reading: &Reading, value: Value) {
        if !self.terms.is_sketching {
            let term = reading.term(value);
            self.logs[reading.side].push((reading.occurrence(value), term));
            if reading.side == PORT && term < self.first_of_port {
                self.terms.meet(term);
            }
        }
    }

    fn term_of(&mut self, reading: &Reading, value: Value) -> Term {
        let node = &reading.program[value];
        let mut operands =
            Operands::from_iter(node.operands.iter().map(|&it| self.operand(reading, value, it)));
        let is_float = self.uses[reading.side][value.index()] == Uses::FLOAT;
        if is_float && matches!(node.op, Op::Select | Op::Pick | Op::Defined(_)) {
            operands[1..].iter_mut().for_each(|it| *it = self.terms.float(*it));
        }
        if let (Some(holds), &[a, b]) =
            (self.guards[reading.side].deeper(value).filter(|_| node.op.is_test()), &operands[..])
        {
            self.terms.lean(node.op, [a, b], holds);
        }
        let special =
            match node.op {
                Op::Defined(Hazard::Nan) if reading.side == PORT && !self.options.strict => {
                    let lean = self.step_of_original(reading, node.operands[1]);
                    let lean = lean.or_else(|| self.ordered_inequality(reading, node.operands[1]));
                    let lean = lean.unwrap_or_else(|| self.without_idle_bound(operands[1]));
                    Some(self.defined(reading, value, Hazard::Nan, [operands[0], lean]))
                }
                Op::Defined(hazard) => {
                    Some(self.defined(reading, value, hazard, [operands[0], operands[1]]))
                }
                Op::Mul => self.times_zero(reading, value, &operands),
                Op::Add if self.is_lone_difference(reading, value) => {
                    let negated = usize::from(reading.program[node.operands[1]].op == Op::Neg);
                    Some(self.times_lone_zero(operands[1 - negated]))
                }
                Op::Select if is_float => self.terms.with_sign_outside(&operands),
                Op::Converged => {
                    operands[0] = reading
                        .present
                        .map_or(operands[0], |it| self.terms.make(Op::And, &[operands[0], it]));
                    None
                }
                // Direct3D lets each vendor choose the pixels of a coarse derivative.
                Op::Derivative(own) if own.grain == Grain::Either && !self.options.strict => {
                    self.assumptions
                        .extend((reading.side == PORT).then_some(Assumption::CoarseDerivatives));
                    Some(self.terms.make(
                        Op::Derivative(Derivative { grain: Grain::Coarse, ..own }),
                        &operands,
                    ))
                }
                _ => self.access(reading, value, &mut operands),
            };
        let term = special.unwrap_or_else(|| self.terms.make(node.op, &operands));
        let term = match node.op {
            Op::Min | Op::Max | Op::Select
                if !self.terms.is_sketching && self.terms.is_mostly_idle(term) =>
            {
                let given = self.given(reading, value);
                self.terms.chosen(term, &given).unwrap_or(term)
            }
            _ => term,
        };
        self.note_table(reading, value, term);
        if matches!(node.op, Op::Query(_, Query::Size(_)))
            && self.terms.literal(operands[0]) == Some(0)
        {
            let is_empty = self.terms.with(Op::IEqual, term, 0);
            let is_bound = self.terms.not(is_empty);
            self.bound.extend(Some(is_bound).filter(|it| !self.bound.contains(it)));
        }
        term
    }

    /// What holds wherever a value matters, as far as it has been read.
    pub(super) fn given(&mut self, reading: &Reading, value: Value) -> Given {
        let mut given = Given::NOTHING;
        for (condition, holds) in self.guards[reading.side].of_node(value).to_vec() {
            if let Some(term) = self.condition_before(reading, condition, value, 4) {
                let term = if holds { term } else { self.terms.not(term) };
                given = given.and(&self.terms, term);
            }
        }
        given
    }

    /// The term of a condition, if its tests come before a value, at most `depth` connectives down.
    fn condition_before(
        &mut self,
        reading: &Reading,
        condition: Value,
        value: Value,
        depth: u32,
    ) -> Option<Term> {
        let node = &reading.program[condition];
        if condition < value {
            return Some(reading.term(condition)).filter(|&it| self.terms.is_condition(it));
        } else if depth == 0 || !matches!(node.op, Op::And | Op::Or | Op::Not) {
            return None;
        }
        let operands =
            node.operands.iter().map(|&it| self.condition_before(reading, it, value, depth - 1));
        let operands = Option::<Operands>::from_iter(operands)?;
        Some(self.terms.make(node.op, &operands))
    }

    /// The term of an operand. FXC puts in the constant that a branch has found it equal to.
    fn operand(&self, reading: &Reading, value: Value, operand: Value) -> Term {
        let program = reading.program;
        let found = self.guards[reading.side].of_node(value).iter().find_map(|&(test, holds)| {
            let (Op::IEqual, &[a, b], true) =
                (program[test].op, &program[test].operands[..], holds && test < value)
            else {
                return None;
            };
            [(a, b), (b, a)]
                .into_iter()
                .find(|it| it.0 == operand && program.literal(it.1).is_some())
                .map(|it| it.1)
        });
        // The pixels beside this one may not have found the same.
        reading.term(found.filter(|_| !program[value].op.reads_neighbours()).unwrap_or(operand))
    }

    /// The original may be anything where it is undefined, so the port may be undefined there too.
    pub(super) fn defined(
        &mut self,
        reading: &Reading,
        node: Value,
        hazard: Hazard,
        [holds, value]: [Term; 2],
    ) -> Term {
        if self.terms.is_sketching {
            return value;
        } else if reading.side == ORIGINAL {
            self.granted.entry(value).or_default().push(holds);
            return value;
        }
        let granted = self.granted.get(&value).cloned().unwrap_or_default();
        if self.terms.literal(holds) == Some(ir::TRUE) || granted.contains(&holds) {
            return value;
        } else if matches!(hazard, Hazard::Nan | Hazard::Domain) && !self.options.strict {
            self.assumptions.insert(Assumption::NanAsInDirect3d);
            return value;
        }
        // What it takes a NaN to show is no reason to leave a place open, unless finite inputs make
        // one that is converted to an integer.
        let (given, program) = (self.given(reading, node), reading.program);
        let converted = program[node].operands.get(1).map(|&it| &program[it]);
        let converted = converted.filter(|it| matches!(it.op, Op::ToInt | Op::ToUint));
        let converted = converted.map(|it| self.terms.float(reading.term(it.operands[0])));
        let meets_nan =
            self.options.strict || converted.is_some_and(|it| !self.terms.can_be_number(it));
        let given = if meets_nan { given } else { given.without_nan() };
        // Nor is a slot with no texture, which gives the same wherever it is read.
        let bound = self.bound.iter().filter(|_| hazard == Hazard::Bounds && !self.options.strict);
        let given = bound.fold(given, |given, &it| given.and(&self.terms, it));
        let mut cases = Vec::from_iter(granted.into_iter().map(|it| given.and(&self.terms, it)));
        cases.push(given);
        match cases.iter().any(|given| self.terms.implies(given, holds)) {
            true => value,
            false => self.terms.make(Op::Defined(hazard), &[holds, value]),
        }
    }

    /// A port's `step`, with a NaN on the side where the original's comparison of the same values has it.
    fn step_of_original(&mut self, reading: &Reading, step: Value) -> Option<Term> {
        let parts = |value: Value, op| Some(&reading.program[value]).filter(|it| it.op == op);
        let &[test, above, below] = &parts(step, Op::Select)?.operands[..] else { return None };
        let &[edge, value] = &parts(test, Op::LessEqual)?.operands[..] else { return None };
        let is_below = self.terms.make(Op::Less, &[value, edge].map(|it| reading.term(it)));
        (is_below < self.first_of_port && reading.term(test) >= self.first_of_port).then(|| {
            self.terms.make(Op::Select, &[is_below, reading.term(below), reading.term(above)])
        })
    }

    /// WGSL's `!=` as naga compiles it, which a NaN fails, if finite inputs can make one there.
    fn ordered_inequality(&mut self, reading: &Reading, test: Value) -> Option<Term> {
        let parts = |value: Value, op| Some(&reading.program[value]).filter(|it| it.op == op);
        let equality = parts(parts(test, Op::Not)?.operands[0], Op::Equal)?;
        let [a, b] = [0, 1].map(|at| self.terms.float(reading.term(equality.operands[at])));
        (!self.terms.can_be_number(a) || !self.terms.can_be_number(b)).then(|| {
            let orders = [[a, b], [b, a]].map(|it| self.terms.make(Op::Less, &it));
            self.terms.make(Op::Or, &orders)
        })
    }

    /// A product with zero that is to keep its NaN. One of the port is not, if the original has the
    /// same product as a lane of a vector.
    fn times_zero(&mut self, reading: &Reading, value: Value, operands: &[Term]) -> Option<Term> {
        let (program, own) = (reading.program, &reading.program[value].operands);
        let zero = own.iter().position(|&it| program.literal(it).is_some_and(|it| it << 1 == 0))?;
        let other = self.terms.float(operands[1 - zero]);
        if !self.is_lone_zero(reading, value) {
            self.zeroed.extend((reading.side == ORIGINAL).then_some(other));
            return None;
        }
        (reading.side == ORIGINAL || !self.zeroed.contains(&other))
            .then(|| self.times_lone_zero(other))
    }

    /// Whether a product with zero is written for its own sake, which can only be to pass a NaN on.
    /// One lane of a vector is not, nor one of several multiples of a value; and Direct3D lets a driver drop any that is not `precise`.
    fn is_lone_zero(&self, reading: &Reading, value: Value) -> bool {
        let (program, own) = (reading.program, &reading.program[value]);
        let factor = |node: &Node| {
            let bits = node.operands.iter().find_map(|&it| program.literal(it));
            bits.filter(|_| node.op == Op::Mul).map(f32::from_bits)
        };
        let mut lanes = program.nodes[value.index().saturating_sub(8)..]
            .iter()
            .take(16)
            .filter(|it| it.span == own.span);
        factor(own) == Some(0.0)
            && !self.options.has_pins
            && !self.options.ignores_nan
            && !own.operands.iter().any(|it| self.scaled[reading.side].contains(it))
            && (own.is_precise || !self.options.may_refactor[reading.side])
            && !lanes.any(|it| factor(it).is_some_and(|it| it != 0.0))
    }

    fn is_lone_difference(&self, reading: &Reading, value: Value) -> bool {
        let (own, program) = (&reading.program[value], reading.program);
        let negates = |a: Value, b| program[a].op == Op::Neg && program[a].operands[0] == b;
        (negates(own.operands[0], own.operands[1]) || negates(own.operands[1], own.operands[0]))
            && (own.is_precise || !self.options.may_refactor[reading.side])
    }

    fn times_lone_zero(&mut self, term: Term) -> Term {
        let float = self.terms.float(term);
        let zero =
            if self.terms.floats(float).is_finite() { self.terms.word(0) } else { self.lone_zero };
        self.terms.make(Op::Mul, &[float, zero])
    }

    /// A port's minimum, maximum or clamp is undefined for a NaN, so a bound that only a NaN could
    /// meet may go. It does if the original has the one form and not the other.
    fn without_idle_bound(&mut self, term: Term) -> Term {
        let terms = &self.terms;
        let split = |term: Term, op| {
            let [a, b] = terms.operands(term, op)?;
            terms.number(b).map(|_| (a, b)).or_else(|| terms.number(a).map(|_| (b, a)))
        };
        let (raised, high) = split(term, Op::Min).map_or((term, None), |it| (it.0, Some(it.1)));
        let (value, low) = split(raised, Op::Max).map_or((raised, None), |it| (it.0, Some(it.1)));
        let range = terms.floats(value);
        let low = low.filter(|&it| range.low < terms.floats(it).high);
        let high = high.filter(|&it| range.high > terms.floats(it).low);
        if term < self.first_of_port || !range.has_nan || !self.is_rarely_nan(value) {
            return term;
        }
        let bounds = [(Op::Max, low), (Op::Min, high)].map(|(op, bound)| bound.map(|it| (op, it)));
        let lean = bounds
            .into_iter()
            .flatten()
            .fold(value, |value, (op, it)| self.terms.make(op, &[value, it]));
        if lean < self.first_of_port { lean } else { term }
    }

    /// Whether it takes the like of 0/0 to make a term NaN. The root of a negative number is an ordinary one.
    fn is_rarely_nan(&self, term: Term) -> bool {
        let (mut pending, mut seen) = (vec![term], FxHashSet::default());
        while let Some(term) = pending.pop() {
            let (node, floats) = (&self.terms[term], self.terms.floats(term));
            if floats.has_nan && floats.is_singular() && seen.insert(term) {
                let leaves_domain = matches!(node.op, Op::Sqrt | Op::Log2)
                    && self.terms.floats(node.operands[0]).low < 0.0;
                if leaves_domain || node.operands.is_empty() || seen.len() > MAX_TRACED {
                    return false;
                }
                // A NaN in the coordinates does not make a texel one.
                pending.extend(
                    node.operands
                        .iter()
                        .skip(usize::from(node.op == Op::Select))
                        .filter(|_| !matches!(node.op, Op::Channel(_))),
                );
            }
        }
        true
    }
}
