//! Proposes inputs on which a comparison ties, and nothing before it is rounded.
//!
//! A tie that rounding has made is gone with another rounding, so it shows nothing. Here each sum gets
//! zeros for all its terms but one, and each product ones for all its factors but one.

use super::{Knob, Random, invert::knobs, trace::Trace};
use ir::{Op, Value, flushed};
use rand::{RngExt, seq::IndexedRandom};
use rustc_hash::FxHashMap;

/// The most steps that are given a value.
const MAX_STEPS: usize = 400;
/// What two values that can both be moved are to meet at.
const MEETINGS: [f32; 4] = [0.0, 0.5, 1.0, 1.0];

struct Plan<'a> {
    trace: &'a Trace,
    random: &'a mut Random,
    /// What each step so far is to give.
    values: FxHashMap<Value, f32>,
    turns: Vec<(Knob, u32)>,
}

/// Turns of knobs that might make the operands of a step equal.
pub fn propose_tie(trace: &Trace, step: Value, random: &mut Random) -> Vec<(Knob, u32)> {
    let meeting = MEETINGS.choose(random).copied().unwrap_or_default();
    let mut plan = Plan { trace, random, values: FxHashMap::default(), turns: Vec::new() };
    let operands = &trace.program[step].operands;
    let meeting = operands.iter().find_map(|&it| plan.known(it)).unwrap_or(meeting);
    operands.iter().for_each(|&it| plan.give(it, meeting));
    plan.turns
}

impl Plan<'_> {
    fn known(&self, step: Value) -> Option<f32> {
        let fixed = (!self.trace.is_free(step)).then(|| flushed(self.trace.word(step)));
        fixed.or_else(|| self.values.get(&step).copied())
    }

    fn give(&mut self, step: Value, wanted: f32) {
        if self.known(step).is_some() || self.values.len() > MAX_STEPS || !wanted.is_finite() {
            return;
        }
        self.values.insert(step, wanted);
        if let Some(&knob) = knobs(self.trace, step).first() {
            return self.turns.push((knob, wanted.to_bits()));
        }
        let node = &self.trace.program[step];
        let (Some(&first), Some(&last)) = (node.operands.first(), node.operands.last()) else {
            return;
        };
        match node.op {
            Op::Add => self.sum(&[[Some(first), None], [Some(last), None]], wanted),
            Op::Mul => self.product([Some(first), Some(last)], wanted),
            Op::Dot => {
                let (left, right) = node.operands.split_at(node.operands.len() / 2);
                let terms = left.iter().zip(right).map(|(&a, &b)| [Some(a), Some(b)]);
                self.sum(&Vec::from_iter(terms), wanted);
            }
            Op::Div => {
                self.give(last, 1.0);
                self.give(first, wanted * self.known(last).unwrap_or(1.0));
            }
            Op::Min | Op::Max => node.operands.iter().for_each(|&it| self.give(it, wanted)),
            Op::Neg => self.give(first, -wanted),
            Op::Rcp => self.give(first, wanted.recip()),
            Op::Sqrt => self.give(first, wanted * wanted),
            Op::Rsq => self.give(first, (wanted * wanted).recip()),
            Op::Select | Op::Defined(_) => self.give(self.trace.sources(step)[0], wanted),
            Op::Exit(_) => self.give(node.operands[1], wanted),
            Op::Abs | Op::Saturate | Op::Fract | Op::Floor | Op::Variable(..) => {
                self.give(first, wanted)
            }
            _ => {}
        }
    }

    /// The value of a product, if its factors so far settle it. A missing factor is one.
    fn settled(&self, factors: [Option<Value>; 2]) -> Option<f32> {
        match factors.map(|it| it.map_or(Some(1.0), |it| self.known(it))) {
            [Some(a), Some(b)] => Some(a * b),
            known => known.contains(&Some(0.0)).then_some(0.0),
        }
    }

    fn sum(&mut self, terms: &[[Option<Value>; 2]], wanted: f32) {
        let open = Vec::from_iter(terms.iter().filter(|it| self.settled(**it).is_none()));
        let Some(&&chosen) = open.choose(self.random) else { return };
        open.into_iter().filter(|it| **it != chosen).for_each(|&it| self.product(it, 0.0));
        let others = terms.iter().filter(|it| **it != chosen).filter_map(|&it| self.settled(it));
        self.product(chosen, wanted - others.sum::<f32>());
    }

    fn product(&mut self, mut factors: [Option<Value>; 2], wanted: f32) {
        factors.rotate_left(self.random.random_range(0..2));
        factors.sort_by_key(|it| it.is_none_or(|it| self.known(it).is_some()));
        let [Some(own), other] = factors else { return };
        match other {
            Some(other) if other == own => self.give(own, wanted.sqrt()),
            Some(other) if wanted != 0.0 => {
                self.give(other, 1.0);
                self.give(own, wanted / self.known(other).unwrap_or(1.0));
            }
            _ => self.give(own, wanted),
        }
    }
}
