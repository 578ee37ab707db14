//! Pairs values of the port with those of the original that they were likely meant to be.
//!
//! A pair starts from two results that differ, or from two strays that look alike, and leads on to the
//! pairs of their operands.

use super::{
    Hints,
    edits::afterwards,
    strays::{Standing, Strays},
    trace::Event,
};
use crate::search::Kind;
use ir::{Node, Op, Span};
use rustc_hash::FxHashSet;

/// The strays of each side that are held against each other, and the most leads.
const MAX_STRAYS: usize = 500;
const MAX_LEADS: usize = 4000;
/// The most strays that come before a likely fault, with the fault itself.
const SHALLOW: u32 = 2;
/// The twins of a value that are followed, and the models that are kept for one stray.
const TWINS: usize = 12;
const MODELS: usize = 2;
/// The events of the original that are searched for what the port has left out.
const STEPS_BACK: usize = 24;

/// An event of the port that may be at fault.
#[derive(Clone, Copy, Debug)]
pub struct Lead {
    pub event: u32,
    /// What the original has in its place.
    pub model: Option<u32>,
    pub rank: Rank,
}

/// The less, the likelier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank {
    pub is_unchanged: bool,
    /// Whether a proof matches both the port's place and its model, and whether it matches the port's.
    pub is_proved: [bool; 2],
    pub is_deep: bool,
    pub depth: u32,
    unlikeness: u32,
}

impl Strays<'_> {
    /// The likeliest first.
    pub fn leads(&self, hints: &Hints) -> Vec<Lead> {
        let [original, port] = &self.traces;
        let (mut pending, mut leads) = (Vec::new(), Vec::new());
        for side in [1, 0] {
            let users = self.traces[1 - side].users();
            for stray in self.shallowest(side) {
                let pairs = self.likely_pairs(side, stray, &users);
                if side == 1
                    && pairs.is_empty()
                    && self.standings[1][stray as usize] == Standing::Stray
                {
                    leads.push(Lead {
                        event: stray,
                        model: None,
                        rank: self.rank(None, stray, hints),
                    });
                }
                pending.extend(pairs.into_iter().map(|it| (it, None)));
            }
        }
        pending.extend(self.roots.iter().filter_map(|it| Some(([it[0]?, it[1]?], None))));
        pending.extend(hints.heads.iter().flat_map(|&it| self.events_of(it)).map(|it| (it, None)));
        let lone = self.roots.iter().filter(|it| it[0].is_none()).filter_map(|it| it[1]);
        leads.extend(lone.map(|event| Lead {
            event,
            model: None,
            rank: self.rank(None, event, hints),
        }));
        pending.reverse();

        let mut seen = FxHashSet::default();
        while let Some(([model, event], user)) = pending.pop().filter(|_| leads.len() < MAX_LEADS) {
            let model = original.source(model);
            let is_shared = [(0, model), (1, port.source(event))]
                .iter()
                .any(|&(side, it)| !self.is_astray(side, it));
            // A value that is right in itself is a lead only because of what uses it.
            let mut rank =
                user.filter(|_| is_shared).unwrap_or_else(|| self.rank(Some(model), event, hints));
            rank.is_unchanged = !hints.changed.contains(&port.program[port[event].node].span);
            if port.is_leaf(event) || !seen.insert((original[model].node, port[event].node, rank)) {
                continue;
            }
            leads.push(Lead { event, model: Some(model), rank });
            if port[event].is_copy() || !is_shared || user.is_none() {
                let pairs = self.differing_operands(model, event).into_iter();
                pending.extend(pairs.map(|(at, it)| ([it, port[event].operands[at]], Some(rank))));
            }
        }
        leads.retain(|it| match port[it.event].op {
            Op::Exit(_) | Op::Running(_) | Op::Repeat(_) => false,
            _ if it.model.is_some_and(|model| self.is_lost_modifier(model, it.event)) => false,
            // A step is seldom left out of a line that only picks lanes.
            Op::Copy => {
                !(it.rank.is_unchanged && it.rank.is_proved[1])
                    || it.model.is_none_or(|model| !self.comes_from(model, it.event))
            }
            _ => true,
        });
        let is_other_op =
            |it: &Lead| it.model.is_none_or(|model| original[model].op != port[it.event].op);
        leads.sort_by_key(|it| (it.rank, it.event, is_other_op(it)));
        let mut seen = FxHashSet::default();
        leads.retain(|it| seen.insert((it.model.map(|it| original[it].node), port[it.event].node)));
        leads
    }

    /// The first events of two heads of an open place that differ, each with the likest of the other's.
    fn events_of(&self, heads: [(Span, Op); 2]) -> Vec<[u32; 2]> {
        let [models, events] = [0, 1].map(|side| {
            let trace = &self.traces[side];
            // Another build numbers its loops' variables in its own way.
            let is_head = |it: &Event| match (it.op, heads[side].1) {
                (Op::Variable(..), Op::Variable(..)) => true,
                (own, op) => own == op,
            };
            let own = trace.iter().filter(|it| trace.program[it.1.node].span == heads[side].0);
            let mut seen = FxHashSet::default();
            let firsts = own.filter(|it| is_head(it.1) && seen.insert(it.1.node));
            Vec::from_iter(firsts.map(|it| it.0).take(TWINS))
        });
        let likest = |event: u32| {
            let model = models.iter().copied().min_by_key(|&it| self.unlikeness(it, event))?;
            (!self.agree(&self.traces[0][model], &self.traces[1][event])).then_some([model, event])
        };
        events.into_iter().filter_map(likest).collect()
    }

    /// The events that a stray of one side may stand for: those that have one of its operands too, and
    /// in the port also those operands. The original's comes first in each pair.
    fn likely_pairs(&self, side: usize, stray: u32, users: &[Vec<u32>]) -> Vec<[u32; 2]> {
        let (own, other) = (&self.traces[side], &self.traces[1 - side]);
        let pair = |it: u32| if side == 0 { [stray, it] } else { [it, stray] };
        let telling = own.used(stray).filter(|&it| own[it].is_telling());
        let twins =
            Vec::from_iter(telling.flat_map(|it| self.twins(1 - side, &own[it]).take(TWINS)));
        let is_shallow = self.depths[side][stray as usize] <= SHALLOW;
        let users = |it: u32| users[it as usize].iter().take(TWINS).copied();
        let readers = twins.iter().flat_map(|&it| users(it));
        // The other side may do the same after one step more, or to another value with the same literal.
        let literals = own.used(stray).filter(|&it| matches!(own[it].op, Op::Literal(_)));
        let literals = literals.flat_map(|it| self.twins(1 - side, &own[it]).take(TWINS));
        let further = readers.clone().chain(literals).flat_map(users).filter(|&it| {
            let is_shared = self.standings[1 - side][it as usize] == Standing::Shared;
            is_shallow && other[it].op == own[stray].op && !is_shared
        });
        let readers = readers.chain(further);
        let is_alike = |&it: &u32| {
            let is_same_op = other[it].op == own[stray].op;
            (is_same_op || is_shallow)
                && !other[it].is_copy()
                && (own[stray].kind == Kind::State) == (other[it].kind == Kind::State)
        };
        let mut pairs = Vec::from_iter(readers.filter(is_alike).map(pair));
        pairs.sort_by_cached_key(|&[model, event]| (self.unlikeness(model, event), model, event));
        pairs.dedup();
        let differs = |&[model, event]: &[u32; 2]| {
            own[stray].kind == Kind::State
                || !self.agree(&self.traces[0][model], &self.traces[1][event])
        };
        // A comparison that the other side makes too is none of the suspects.
        if pairs.first().is_some_and(|it| {
            !differs(it) && self.standings[side][stray as usize] != Standing::Stray
        }) {
            return Vec::new();
        }
        pairs.retain(differs);
        pairs.truncate(MODELS);
        let is_clamp = afterwards(own.program, own[stray].node).is_some();
        pairs.extend(
            twins
                .into_iter()
                .filter(|_| side == 0 && is_clamp && is_shallow)
                .map(pair)
                .filter(differs),
        );
        pairs
    }

    /// Whether a model only changes the sign of an event for the instruction that reads it. The port's
    /// fault is then where it reads that value, and not where it makes it.
    fn is_lost_modifier(&self, model: u32, event: u32) -> bool {
        let [original, port] = &self.traces;
        let (program, node) = (original.program, original[model].node);
        let is_reader = |it: &Node| it.span == program[node].span && it.operands.contains(&node);
        matches!(program[node].op, Op::Neg | Op::Abs)
            && self.agree(&original[original[model].operands[0]], &port[event])
            && program.nodes[node.index()..].iter().any(is_reader)
    }

    /// Whether the original makes a model from the value that the port has in its place.
    pub fn comes_from(&self, model: u32, event: u32) -> bool {
        let [original, port] = &self.traces;
        let (mut earlier, mut next) = (vec![model], 0);
        while let Some(&step) = earlier.get(next).filter(|_| next < STEPS_BACK) {
            earlier.extend(original.used(step).filter(|_| self.is_astray(0, step) || next == 0));
            next += 1;
        }
        earlier[1..].iter().any(|&it| self.agree(&original[it], &port[event]))
    }

    /// Whether an event is computed, lies behind the difference, and is not known to be shared.
    pub fn is_astray(&self, side: usize, event: u32) -> bool {
        matches!(self.standings[side][event as usize], Standing::Stray | Standing::Unsure)
            && !self.traces[side].is_leaf(event)
    }

    /// The first event of each node that is astray, for those with the fewest strays before them.
    fn shallowest(&self, side: usize) -> Vec<u32> {
        let trace = &self.traces[side];
        let is_stray = |event: u32| self.standings[side][event as usize] == Standing::Stray;
        // Most conditions and clamped values are like some other by chance.
        let counts = |&(at, event): &(u32, &Event)| {
            let is_chance = !event.is_telling() && trace.used(at).any(|it| trace[it].is_telling());
            self.is_astray(side, at) && !event.is_copy() && (is_stray(at) || is_chance)
        };
        let mut all = Vec::from_iter(trace.iter().filter(counts).map(|it| it.0));
        all.sort_by_key(|&it| (!is_stray(it), self.depths[side][it as usize]));
        let mut seen = FxHashSet::default();
        all.into_iter().filter(|&it| seen.insert(trace[it].node)).take(MAX_STRAYS).collect()
    }

    /// The port's operands that do not agree with their counterparts, each with that counterpart.
    pub fn differing_operands(&self, model: u32, event: u32) -> Vec<(usize, u32)> {
        let [original, port] = &self.traces;
        let (theirs, ours) = (&original[model], &port[event]);
        if ours.is_copy() {
            return vec![(0, model)];
        } else if std::mem::discriminant(&theirs.op) != std::mem::discriminant(&ours.op)
            || theirs.operands.len() != ours.operands.len()
        {
            return Vec::new();
        }
        let count = ours.operands.len();
        let pairs =
            |turn: usize| (0..count).map(move |at| (at, theirs.operands[(at + turn) % count]));
        let gap = |(at, it): (usize, u32)| original[it].gap(&port[ours.operands[at]]);
        let is_crossed = (ours.op.commutes() || ours.op == Op::Dot)
            && pairs(count / 2).map(gap).sum::<f64>() < pairs(0).map(gap).sum::<f64>();
        let mut pairs = Vec::from_iter(pairs(if is_crossed { count / 2 } else { 0 }));
        if ours.op == Op::Select {
            let taken = |trace: &super::trace::Trace, it: &Event| {
                2 - usize::from(trace[it.operands[0]].word() != 0)
            };
            pairs = vec![pairs[0], (taken(port, ours), theirs.operands[taken(original, theirs)])];
        }
        pairs.retain(|&(at, it)| {
            original[it].kind != Kind::State && !self.agree(&original[it], &port[ours.operands[at]])
        });
        pairs
    }

    /// In eighths of another operation.
    fn unlikeness(&self, model: u32, event: u32) -> u32 {
        let (theirs, ours) = (&self.traces[0][model], &self.traces[1][event]);
        let [original, port] = &self.traces;
        let is_lone_input = |side: usize, it: u32| {
            self.traces[side].is_leaf(it) && self.standings[side][it as usize] == Standing::Stray
        };
        if is_lone_input(0, model) && is_lone_input(1, event) {
            return 0;
        }
        let is_own =
            |&own: &u32| !original.used(model).any(|it| self.agree(&original[it], &port[own]));
        let unshared = port.used(event).filter(is_own).count();
        let is_lost_step = original.used(model).any(|it| self.agree(&original[it], ours));
        let steps = if is_lost_step && !port.is_idle(event) {
            1
        } else {
            u32::from(theirs.op != ours.op) + unshared.min(2) as u32
        };
        8 * steps + (8.0 * theirs.gap(ours)) as u32
    }

    fn rank(&self, model: Option<u32>, event: u32, hints: &Hints) -> Rank {
        let [original, port] = &self.traces;
        let source = port.source(event);
        let span = |event: u32| port.program[port[event].node].span;
        let own = self.depths[1][source as usize];
        let depth = model.map_or(own, |it| own.min(self.depths[0][it as usize])).max(1);
        let is_proved = [event, source].iter().all(|&it| !hints.open[1].contains(&span(it)));
        let is_open = |it: u32| hints.open[0].contains(&original.program[original[it].node].span);
        Rank {
            is_unchanged: !hints.changed.contains(&span(event)),
            is_deep: depth > SHALLOW,
            is_proved: [is_proved && !model.is_some_and(is_open), is_proved],
            depth,
            unlikeness: model.map_or(32, |it| self.unlikeness(it, source)),
        }
    }
}
