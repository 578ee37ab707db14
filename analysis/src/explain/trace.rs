//! What one invocation computed, step by step, with what some others had at each step.

use crate::search::{Kind, Side, is_nan};
use ir::{
    Op, Program, Value,
    eval::{Columns, World},
};
use smallvec::SmallVec;

/// The invocations that a trace keeps: the one that it follows, and then its companions.
const WIDTH: usize = 16;
/// The events after which loops are no longer followed.
const MAX_EVENTS: usize = 1 << 18;

/// One computation of a node.
pub struct Event {
    pub node: Value,
    pub op: Op,
    pub kind: Kind,
    /// Earlier events. A loop's variable has the value that it takes over, and so has an exit.
    pub operands: SmallVec<[u32; 4]>,
    words: [u32; WIDTH],
    /// A bit for each invocation that took this turn.
    present: u16,
}

pub struct Trace<'a> {
    pub program: &'a Program,
    pub events: Vec<Event>,
    /// The last event of each node.
    last: Vec<Option<u32>>,
}

/// How far two words are apart, as a part of the greater. Integers that differ are wholly apart.
pub fn separation([a, b]: [u32; 2]) -> f64 {
    let [x, y] = [a, b].map(|bits| f64::from(f32::from_bits(bits)));
    let is_float = |bits: u32| bits << 1 == 0 || f32::from_bits(bits).is_normal();
    match (a == b || (is_nan(a) && is_nan(b)), is_float(a) && is_float(b)) {
        (true, _) => 0.0,
        (_, true) => ((x - y).abs() / x.abs().max(y.abs()).max(f64::MIN_POSITIVE)).min(1.0),
        _ => 1.0,
    }
}

/// Whether a word is a float that is unlikely to come about twice by chance.
pub fn is_rare(bits: u32) -> bool {
    f32::from_bits(bits).is_normal() && bits & 0xFFFF != 0
}

impl Event {
    /// What the followed invocation has.
    pub fn word(&self) -> u32 {
        self.words[0]
    }

    /// What this and another event have in each invocation that took both.
    pub fn beside(&self, other: &Self) -> impl Iterator<Item = [u32; 2]> + Clone {
        let both = self.present & other.present;
        (0..WIDTH).filter(move |at| both >> at & 1 != 0).map(|at| [self.words[at], other.words[at]])
    }

    /// The mean of their separations.
    pub fn gap(&self, other: &Self) -> f64 {
        self.beside(other).map(separation).sum::<f64>() / self.beside(other).count() as f64
    }

    /// Its word, if it is a literal, or a choice that gives the same in all invocations.
    pub fn constant(&self) -> Option<u32> {
        let is_same = || self.beside(self).all(|it| it[0] == self.word());
        (matches!(self.op, Op::Literal(_)) || (self.op == Op::Select && is_same()))
            .then(|| self.word())
    }

    /// Whether it only hands its first operand on.
    pub fn is_copy(&self) -> bool {
        matches!(self.op, Op::Copy | Op::Variable(..) | Op::Exit(_)) && !self.operands.is_empty()
    }

    /// Whether its words are so varied that another event does not have them by chance.
    pub fn is_telling(&self) -> bool {
        let others = self.beside(self).filter(|it| it[0] != self.word()).count();
        is_rare(self.word()) || (self.kind != Kind::Condition && others >= WIDTH / 2)
    }
}

impl<'a> Trace<'a> {
    /// A lane, and then its companions among `all`.
    pub fn lanes(lane: usize, all: usize) -> Vec<usize> {
        let companions = (0..all).step_by((all / WIDTH) | 1).filter(|&it| it != lane);
        [lane].into_iter().chain(companions).take(WIDTH).collect()
    }

    /// Runs some trials, and follows the first of some of their lanes.
    pub fn new(side: &mut Side<'a>, world: &dyn World, trials: usize, lanes: &[usize]) -> Self {
        let (program, kinds, homes, lane) =
            (side.program, side.kinds.clone(), side.homes.clone(), lanes[0]);
        let mut trace = Self { program, events: Vec::new(), last: vec![None; kinds.len()] };
        let mut is_again = vec![false; program.loops.len()];
        side.run(world, trials, None, &mut |node: Value, columns: &mut Columns| {
            let home = homes[node.index()];
            let running = home.map(|it| columns.words(program[it].running));
            let takes_part = |lane: usize| running.is_none_or(|it| it[lane] != 0);
            if !takes_part(lane) || (home.is_some() && trace.events.len() >= MAX_EVENTS) {
                return;
            }
            let Some(operands) = trace.operands(node, &mut is_again, columns.words(node)[lane])
            else {
                return;
            };
            let (op, kind) = (program[node].op, kinds[node.index()]);
            let mut event = Event { node, op, kind, operands, words: [0; WIDTH], present: 0 };
            for (at, &lane) in lanes.iter().enumerate() {
                event.words[at] = columns.words(node)[lane];
                event.present |= u16::from(takes_part(lane)) << at;
            }
            trace.last[node.index()] = Some(trace.events.len() as u32);
            trace.events.push(event);
        });
        trace
    }

    /// Those of the next event of a node, unless it gets none. `is_again` says of each loop whether it
    /// is past its first turn.
    fn operands(
        &mut self,
        node: Value,
        is_again: &mut [bool],
        word: u32,
    ) -> Option<SmallVec<[u32; 4]>> {
        let own = &self.program[node];
        let last = |value: &Value| self.last[value.index()];
        match own.op {
            Op::Defined(_) => {
                self.last[node.index()] = last(&own.operands[1]);
                return None;
            }
            Op::Variable(id, at) if is_again[id.0 as usize] => {
                return Some(
                    last(&self.program[id].variables[at as usize].next).into_iter().collect(),
                );
            }
            Op::Exit(_) => {
                let is_taken = |it: &u32| self[*it].word() == word;
                return Some(last(&own.operands[1]).filter(is_taken).into_iter().collect());
            }
            Op::Repeat(id) => is_again[id.0 as usize] = word != 0,
            _ => {}
        }
        own.operands.iter().map(last).collect()
    }

    pub fn last(&self, node: Value) -> Option<u32> {
        self.last[node.index()]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &Event)> + Clone {
        self.events.iter().enumerate().map(|(at, event)| (at as u32, event))
    }

    /// The operands that an event's word comes from: no states, and only the arm that is taken.
    pub fn used(&self, event: u32) -> impl Iterator<Item = u32> {
        let own = &self[event];
        let is_used = move |at: usize| match own.op {
            Op::Select => at == 0 || (at == 1) == (self[own.operands[0]].word() != 0),
            Op::Pick => at == 0 || at - 1 == self[own.operands[0]].word() as usize,
            _ => self[own.operands[at]].kind != Kind::State,
        };
        (0..own.operands.len()).filter(move |&at| is_used(at)).map(|at| own.operands[at])
    }

    /// Whether an event changed nothing of an operand but its sign, as a product with 1 does.
    pub fn is_idle(&self, event: u32) -> bool {
        self.used(event).any(|it| self[it].word() << 1 == self[event].word() << 1)
    }

    /// For each event up to one, whether that one's word comes from it.
    pub fn slice(&self, event: u32) -> Vec<bool> {
        let mut is_behind = vec![false; event as usize + 1];
        is_behind[event as usize] = true;
        for at in (0..=event).rev() {
            if is_behind[at as usize] {
                self.used(at).for_each(|it| is_behind[it as usize] = true);
            }
        }
        is_behind
    }

    /// The event that made the word which some copies hand on.
    pub fn source(&self, mut event: u32) -> u32 {
        while self[event].is_copy() {
            event = self[event].operands[0];
        }
        event
    }

    /// The same, through selections too.
    pub fn maker(&self, event: u32) -> u32 {
        let source = self.source(event);
        let arm = self.used(source).last().filter(|_| self[source].op == Op::Select);
        arm.filter(|&it| !self.is_leaf(it)).map_or(source, |it| self.maker(it))
    }

    /// Whether it is a literal, an input, or a constant at a fixed place.
    pub fn is_leaf(&self, event: u32) -> bool {
        let own = &self[event];
        matches!(own.op, Op::Input(_) | Op::Constant(_) | Op::Literal(_) | Op::Undefined)
            && own.operands.iter().all(|&it| matches!(self[it].op, Op::Literal(_)))
    }

    /// For each event, those that use it.
    pub fn users(&self) -> Vec<Vec<u32>> {
        let mut users = vec![Vec::new(); self.events.len()];
        for (at, _) in self.iter() {
            self.used(at).for_each(|it| users[it as usize].push(at));
        }
        users
    }

    /// The stores and atomics that took place.
    pub fn effects(&self) -> impl Iterator<Item = u32> {
        let takes_place = |it: &Event| {
            matches!(it.op, Op::Store(_) | Op::Atomic(..)) && self[it.operands[1]].word() != 0
        };
        self.iter().filter(move |it| takes_place(it.1)).map(|it| it.0)
    }
}

impl std::ops::Index<u32> for Trace<'_> {
    type Output = Event;

    fn index(&self, event: u32) -> &Event {
        &self.events[event as usize]
    }
}
