//! A sweep's trials as a proptest strategy, which shrinks to few records and simple values.

use super::space::{Point, Space};
use casefile::Overrides;
use proptest::{
    strategy::{NewTree, Strategy, ValueTree},
    test_runner::TestRunner,
};
use rand::RngExt;
use std::sync::Arc;

/// The random trials of a sweep, as a proptest strategy.
#[derive(Clone, Debug)]
pub struct Trials(pub(super) Arc<Space>);

impl Strategy for Trials {
    type Tree = Shrinker;
    type Value = Overrides;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut point = self.0.base.clone();
        self.0.randomise(&mut point, runner.rng().random());
        Ok(Shrinker::new(self.0.clone(), point))
    }
}

/// A trial, and the simpler ones that are left to try. Records are dropped first; then each value
/// goes back to the run's own, or else as near to zero as it can.
#[derive(Debug)]
pub struct Shrinker {
    space: Arc<Space>,
    /// The simplest trial that is known to fail.
    best: Point,
    /// The trial on offer, and the move that made it.
    offer: Option<(Point, Move)>,
    /// The last is made first.
    moves: Vec<Move>,
}

/// A variable, and a record that it lives in.
type Slot = (usize, usize);

#[derive(Clone, Copy, Debug)]
enum Move {
    Drop {
        store: usize,
        start: usize,
        count: usize,
    },
    /// Stands for a move on each value that the drops have left.
    Values,
    Restore(Slot),
    /// Every complexity under `least` has passed.
    Bisect {
        slot: Slot,
        least: u64,
        tried: u64,
    },
}

impl Shrinker {
    pub(super) fn new(space: Arc<Space>, point: Point) -> Self {
        let is_named =
            |store| space.dimensions.iter().any(|it| it.store == store && it.record.is_some());
        let drop =
            |store| Move::Drop { store, start: 0, count: space.count(&point, store).div_ceil(2) };
        let drops = space.buffers().rev().filter(|&store| !is_named(store)).map(drop);
        let moves = [Move::Values].into_iter().chain(drops).collect();
        Self { space, best: point, offer: None, moves }
    }

    /// Takes in whether the trial on offer failed, and offers the next.
    fn advance(&mut self, failed: bool) -> bool {
        if let Some((point, made)) = self.offer.take() {
            self.moves.extend(match made {
                Move::Drop { store, start, count } if !failed => {
                    Some(Move::Drop { store, start: start + count, count })
                }
                Move::Restore(slot) if !failed => Some(Move::Bisect { slot, least: 0, tried: 0 }),
                Move::Bisect { slot, tried, .. } if !failed => {
                    Some(Move::Bisect { slot, least: tried + 1, tried })
                }
                Move::Drop { .. } | Move::Bisect { .. } => Some(made),
                Move::Restore(_) | Move::Values => None,
            });
            if failed {
                self.best = point;
            }
        }
        while self.offer.is_none() {
            let Some(next) = self.moves.pop() else { return false };
            self.offer = self.make(next);
        }
        true
    }

    /// The trial that a move gives. One that gives none may leave others in its place.
    fn make(&mut self, mut next: Move) -> Option<(Point, Move)> {
        let (space, mut point) = (&*self.space, self.best.clone());
        match &mut next {
            &mut Move::Drop { store, start, count } => {
                let (held, stride) = (space.count(&point, store), space.stores[store].stride);
                let fewest = space.records.as_ref().map_or(1, |range| *range.start());
                if count == 0 || start + count > held || held - count < fewest {
                    self.moves.extend((count > 1).then_some(Move::Drop {
                        store,
                        start: 0,
                        count: count / 2,
                    }));
                    return None;
                }
                point[store].drain(start * stride..(start + count) * stride);
            }
            Move::Values => {
                for (index, dimension) in space.dimensions.iter().enumerate().rev() {
                    let records = space.records_of(&point, dimension).rev();
                    self.moves.extend(records.map(|record| Move::Restore((index, record))));
                }
                return None;
            }
            &mut Move::Restore(slot @ (index, record)) => {
                let dimension = &space.dimensions[index];
                let own = space.own(dimension, record);
                if own == space.get(&point, dimension, record) {
                    return None;
                } else if dimension.axis.place(own).is_none() {
                    self.moves.push(Move::Bisect { slot, least: 0, tried: 0 });
                    return None;
                }
                space.set(&mut point, dimension, record, own);
            }
            Move::Bisect { slot: (index, record), least, tried } => {
                let dimension = &space.dimensions[*index];
                let bits = space.get(&point, dimension, *record);
                let most = dimension.axis.complexity(bits).filter(|most| most > least)?;
                // The simplest value of all is worth a try of its own.
                *tried = if *least == 0 { 0 } else { least.midpoint(most) };
                space.set(&mut point, dimension, *record, dimension.axis.simplified(bits, *tried));
            }
        }
        Some((point, next))
    }
}

impl ValueTree for Shrinker {
    type Value = Overrides;

    fn current(&self) -> Overrides {
        self.space.overrides(self.offer.as_ref().map_or(&self.best, |(point, _)| point))
    }

    fn simplify(&mut self) -> bool {
        self.advance(true)
    }

    fn complicate(&mut self) -> bool {
        self.offer.is_some() && self.advance(false)
    }
}
