//! Holds the two values of an open place against each other, turn by turn.

use super::{
    ORIGINAL, PORT, Search, Trial,
    side::{Kind, Side, gap},
};
use crate::rounding::Run;
use ir::{
    Value,
    eval::{Columns, Observer},
};

/// The turns in which a value is followed.
const MAX_TURNS: usize = 512;
/// Two floats that are this many ULP apart have parted.
const PARTED_ULPS: f64 = 24.0;

/// Notes a node's word in each turn that a lane takes, or puts other words in its place.
pub struct Log {
    node: Value,
    /// The [`ir::Op::Running`] of its loop.
    running: Option<Value>,
    /// For each lane.
    pub words: Vec<Vec<u32>>,
    /// For each lane, what it gets instead.
    pub grafts: Vec<Vec<u32>>,
}

impl Log {
    pub fn new(side: &Side, node: Value, trials: usize) -> Self {
        let running = side.homes[node.index()].map(|id| side.program[id].running);
        Self { node, running, words: vec![Vec::new(); trials * side.team], grafts: Vec::new() }
    }
}

impl Observer for Log {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        if value != self.node {
            return;
        }
        for (lane, words) in self.words.iter_mut().enumerate() {
            if words.len() < MAX_TURNS && self.running.is_none_or(|it| columns.words(it)[lane] != 0)
            {
                words.push(columns.words(value)[lane]);
                if let Some(&word) = self.grafts.get(lane).and_then(|it| it.get(words.len() - 1)) {
                    columns.words_mut(value)[lane] = word;
                }
            }
        }
    }
}

impl Search<'_> {
    /// For each lane of some runs, and each turn that both sides take, the words of two heads.
    pub(super) fn words_of(
        &mut self,
        heads: [Value; 2],
        trials: &[Trial],
        runs: &[Run],
    ) -> Vec<Vec<[u32; 2]>> {
        let [mut theirs, mut ours] = [ORIGINAL, PORT]
            .map(|side| Log::new(&self.pair.sides[side], heads[side], trials.len()));
        let world = self.space.world(trials, self.team);
        self.steps += self.pair.run_observed(&*world, runs, [&mut theirs, &mut ours]);
        let lanes = theirs.words.iter().zip(&ours.words);
        lanes.map(|(a, b)| a.iter().zip(b).map(|(&a, &b)| [a, b]).collect()).collect()
    }

    /// Whether the words of two heads are more than a rounding or two apart.
    pub(super) fn are_apart(&self, heads: [Value; 2], [a, b]: [u32; 2]) -> bool {
        let is_float = self.pair.sides[PORT].kind(heads[PORT]) == Kind::Float;
        gap(a, b).abs() >= if is_float { PARTED_ULPS } else { 1.0 }
    }

    /// The turns in which two heads part in a lane.
    pub(super) fn partings(&mut self, heads: [Value; 2], trial: &Trial, lane: usize) -> Vec<usize> {
        let words = &self.words_of(heads, std::slice::from_ref(trial), &[Run::Plain])[lane];
        (0..words.len()).filter(|&turn| self.are_apart(heads, words[turn])).collect()
    }
}
