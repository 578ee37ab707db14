//! How a sweep's trials get simpler, and the same as a proptest strategy.

use super::space::{Point, Space};
use crate::shrink::{self, Simplify};
use casefile::Overrides;
use proptest::{
    strategy::{NewTree, Strategy, ValueTree},
    test_runner::TestRunner,
};
use rand::RngExt;
use std::{ops::Range, sync::Arc};

/// The random trials of a sweep, as a proptest strategy.
#[derive(Clone, Debug)]
pub struct Trials(pub(super) Arc<Space>);

/// A trial, and the simpler ones that are left to try. Records are dropped first; then each value
/// goes back to the run's own, or else as near to zero as it can.
pub struct Shrinker(shrink::Shrinker<Trials>);

/// A variable, and a record that it lives in.
type Slot = (usize, usize);

impl Simplify for Trials {
    type Trial = Point;
    type Knob = Slot;

    fn lists(&self, point: &Point) -> Vec<(usize, usize)> {
        let is_named =
            |store| self.0.dimensions.iter().any(|it| it.store == store && it.record.is_some());
        let lists = self.0.buffers().filter(|&store| !is_named(store));
        lists.map(|store| (store, self.0.count(point, store))).collect()
    }

    fn without(&self, point: &Point, store: usize, records: Range<usize>) -> Option<Point> {
        let (held, stride) = (self.0.count(point, store), self.0.stores[store].stride);
        let fewest = self.0.records.as_ref().map_or(1, |range| *range.start());
        (!records.is_empty() && records.end <= held && held - records.len() >= fewest).then(|| {
            let mut point = point.clone();
            point[store].drain(records.start * stride..records.end * stride);
            point
        })
    }

    fn groups(&self, point: &Point) -> Vec<Vec<Slot>> {
        let slots = |(index, it)| self.0.records_of(point, it).map(move |record| (index, record));
        self.0.dimensions.iter().enumerate().map(|it| slots(it).collect()).collect()
    }

    fn reset(&self, point: &Point, slots: &[Slot]) -> Point {
        let mut point = point.clone();
        for &(index, record) in slots {
            let dimension = &self.0.dimensions[index];
            let (own, now) = (self.0.own(dimension, record), self.0.get(&point, dimension, record));
            let is_allowed = own == now || dimension.axis.place(own).is_some();
            let plain = if is_allowed { own } else { dimension.axis.simplified(now, 0) };
            self.0.set(&mut point, dimension, record, plain);
        }
        point
    }

    fn simpler_values(&self, point: &Point, (index, record): Slot) -> u64 {
        let dimension = &self.0.dimensions[index];
        dimension.axis.complexity(self.0.get(point, dimension, record)).unwrap_or(0)
    }

    fn simplified(&self, point: &Point, (index, record): Slot, nth: u64) -> Point {
        let (dimension, mut point) = (&self.0.dimensions[index], point.clone());
        let bits = dimension.axis.simplified(self.0.get(&point, dimension, record), nth);
        self.0.set(&mut point, dimension, record, bits);
        point
    }
}

impl Strategy for Trials {
    type Tree = Shrinker;
    type Value = Overrides;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut point = self.0.base.clone();
        self.0.randomise(&mut point, runner.rng().random());
        Ok(Shrinker(shrink::Shrinker::new(self.clone(), point)))
    }
}

impl ValueTree for Shrinker {
    type Value = Overrides;

    fn current(&self) -> Overrides {
        self.0.ways.0.overrides(self.0.offered().unwrap_or(&self.0.best))
    }

    fn simplify(&mut self) -> bool {
        self.0.answer(self.0.offered().cloned());
        self.0.offer().is_some()
    }

    fn complicate(&mut self) -> bool {
        self.0.offered().is_some() && {
            self.0.answer(None);
            self.0.offer().is_some()
        }
    }
}
