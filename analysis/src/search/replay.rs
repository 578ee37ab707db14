//! Reads some steps of a trace in many other trials at once.

use super::{
    Search, Trial,
    relation::{Reading, Relation},
    side::Kind,
    slips::Slip,
    trace::{Clock, Moment, Trace},
};
use ir::{
    Value,
    eval::{Columns, Observer, World},
};
use rustc_hash::FxHashMap;

/// What one trial has at the steps that were asked for.
pub struct Replay<'a> {
    trace: &'a Trace,
    rows: &'a FxHashMap<Moment, usize>,
    words: &'a [Option<u32>],
    world: &'a dyn World,
    lane: usize,
    /// How much longer than its code it ran.
    pub length: f64,
}

impl Replay<'_> {
    /// `None` if the trial has no such turn.
    pub fn word(&self, step: Value) -> Option<u32> {
        self.words[self.rows[&self.trace.moment(step)]]
    }

    /// Whether a relation holds, and its residual.
    pub fn check(&self, relation: &Relation) -> Option<(bool, f64)> {
        relation.reads().all(|it| self.word(it).is_some()).then_some(())?;
        let word = |it| self.word(it).unwrap_or_default();
        let reading = Reading { word: &word, world: self.world, lane: self.lane };
        Some((relation.holds(reading), relation.residual(reading)))
    }
}

struct Replayer<'a> {
    clock: Clock<'a>,
    is_wanted: Vec<bool>,
    rows: FxHashMap<Moment, usize>,
    /// The kinds of the first rows, which slip.
    slipping: Vec<Kind>,
    /// For each trial and row.
    words: Vec<Option<u32>>,
}

impl Observer for Replayer<'_> {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        self.clock.tick(value, columns);
        if !self.is_wanted[value.index()] {
            return;
        }
        let lanes = columns.words(value).len();
        for (trial, &lane) in self.clock.lanes.iter().enumerate() {
            let Some(&row) = self.clock.now(value, trial).and_then(|it| self.rows.get(&it)) else {
                continue;
            };
            if let Some(&kind) = self.slipping.get(row).filter(|_| trial % 2 == 1) {
                let slip = if kind == Kind::Float { Slip::FarUp } else { Slip::Up };
                // An earlier slip may have moved it already, so this one starts from the plain trial's words.
                for column in columns.words_mut(value).chunks_mut(lanes) {
                    column[lane] = slip.apply(column[self.clock.lanes[trial - 1]], kind, false);
                }
            }
            self.words[trial * self.rows.len() + row] = Some(columns.words(value)[lane]);
        }
    }
}

impl Search<'_> {
    /// Runs trials, and gives what `read` makes of each that ends. In every second one, the steps that
    /// are `slipping` get a large slip.
    pub(super) fn replay<T>(
        &mut self,
        trace: &Trace,
        (steps, slipping): (&[Value], &[Value]),
        trials: &[Trial],
        mut read: impl FnMut(Replay) -> T,
    ) -> Vec<Option<T>> {
        let side = &mut self.pair.sides[trace.watch.side];
        let (mut rows, mut is_wanted) =
            (FxHashMap::default(), vec![false; side.program.nodes.len()]);
        for moment in slipping.iter().chain(steps).map(|&it| trace.moment(it)) {
            let row = rows.len();
            rows.entry(moment).or_insert(row);
            is_wanted[moment.node.index()] = true;
        }
        let mut replayer = Replayer {
            clock: Clock::new(side, trials.len(), trace.watch),
            is_wanted,
            words: vec![None; trials.len() * rows.len()],
            rows,
            slipping: slipping.iter().map(|&it| trace.kind(it)).collect(),
        };
        let (world, work) = trace.watch.run(side, self.space, trials, &mut replayer);
        self.steps += work;
        let Replayer { clock, rows, words, .. } = &replayer;
        let each = clock.lanes.iter().enumerate().map(|(nth, &lane)| {
            let (words, length) = (
                &words[nth * rows.len()..][..rows.len()],
                side.length(side.evaluator.loop_steps(lane)),
            );
            side.has_ended(nth)
                .then(|| read(Replay { trace, rows, words, world: &*world, lane, length }))
        });
        each.collect()
    }
}
