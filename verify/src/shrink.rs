//! Makes a failing trial as simple as it can be while it still fails.
//!
//! Records are dropped first. Then knobs are reset, many at once, and a group that cannot be is halved.
//! Last, each knob that the failure needs gets the simplest value that keeps it.

use std::{collections::VecDeque, ops::Range};

/// So few values are tried in turn, since a bolder one may fail where a milder one does not.
const FEW_VALUES: u64 = 5;

/// The ways in which trials of some kind get simpler.
pub trait Simplify {
    type Trial: Clone + PartialEq;
    type Knob: Copy;

    /// The number of each list whose records may be dropped, and how many it has.
    fn lists(&self, _: &Self::Trial) -> Vec<(usize, usize)> {
        Vec::new()
    }

    /// A copy without some records, if the list has them and can spare them.
    fn without(&self, _: &Self::Trial, _list: usize, _: Range<usize>) -> Option<Self::Trial> {
        None
    }

    /// All knobs, in groups that are likely to matter alike.
    fn groups(&self, trial: &Self::Trial) -> Vec<Vec<Self::Knob>>;

    /// A copy in which some knobs have their plainest values.
    fn reset(&self, trial: &Self::Trial, knobs: &[Self::Knob]) -> Self::Trial;

    /// How many values are simpler than the one that a knob has.
    fn simpler_values(&self, trial: &Self::Trial, knob: Self::Knob) -> u64;

    /// A copy with the `nth` of those, counted from the simplest.
    fn simplified(&self, trial: &Self::Trial, knob: Self::Knob, nth: u64) -> Self::Trial;
}

/// A trial that fails, and the simpler ones that are left to try.
pub struct Shrinker<S: Simplify> {
    pub ways: S,
    /// The simplest trial that is known to fail.
    pub best: S::Trial,
    offer: Option<(S::Trial, Move<S>)>,
    moves: VecDeque<Move<S>>,
    /// The knobs that could not be reset.
    needed: VecDeque<S::Knob>,
}

enum Move<S: Simplify> {
    Drop {
        list: usize,
        start: usize,
        count: usize,
    },
    /// Stands for a reset of each group that the drops have left.
    Groups,
    Reset(Vec<S::Knob>),
    /// Tries one of the values that are `left` of those simpler than the one in `from`.
    Lower {
        knob: S::Knob,
        from: S::Trial,
        left: Range<u64>,
    },
}

/// The value that is tried next. The simplest of all is worth a try of its own.
fn next_value(left: &Range<u64>) -> u64 {
    match left.start == 0 || left.end - left.start <= FEW_VALUES {
        true => left.start,
        false => left.start.midpoint(left.end),
    }
}

impl<S: Simplify> Shrinker<S> {
    pub fn new(ways: S, failing: S::Trial) -> Self {
        let drop =
            |(list, held): (_, usize)| Move::Drop { list, start: 0, count: held.div_ceil(2) };
        let moves = ways.lists(&failing).into_iter().map(drop).chain([Move::Groups]).collect();
        Self { ways, best: failing, offer: None, moves, needed: VecDeque::new() }
    }

    /// The trial that waits for an [`answer`](Self::answer).
    pub fn offered(&self) -> Option<&S::Trial> {
        self.offer.as_ref().map(|it| &it.0)
    }

    /// Offers a simpler trial, unless none is left.
    pub fn offer(&mut self) -> Option<&S::Trial> {
        while self.offer.is_none() {
            let next = self.moves.pop_front().or_else(|| {
                let (knob, from) = (self.needed.pop_front()?, self.best.clone());
                Some(Move::Lower { left: 0..self.ways.simpler_values(&from, knob), knob, from })
            })?;
            self.offer = self.make(&next).map(|trial| (trial, next));
            if self.offered() == Some(&self.best) {
                self.answer(Some(self.best.clone()));
            }
        }
        self.offered()
    }

    /// Takes in the trial on offer as it ran, if it failed.
    pub fn answer(&mut self, failing: Option<S::Trial>) {
        let has_failed = failing.map(|it| self.best = it).is_some();
        match self.offer.take().map(|it| it.1) {
            Some(Move::Drop { list, start, count }) => {
                let start = if has_failed { start } else { start + count };
                self.moves.push_front(Move::Drop { list, start, count });
            }
            Some(Move::Reset(mut knobs)) if !has_failed => match knobs[..] {
                [knob] => self.needed.push_back(knob),
                _ => {
                    let later = knobs.split_off(knobs.len() / 2);
                    self.moves.extend([knobs, later].map(Move::Reset));
                }
            },
            Some(Move::Lower { knob, from, left }) => {
                let tried = next_value(&left);
                let left = if has_failed { left.start..tried } else { tried + 1..left.end };
                self.moves.push_front(Move::Lower { knob, from, left });
            }
            _ => {}
        }
    }

    /// The trial that a move gives. One that gives none may leave others in its place.
    fn make(&mut self, next: &Move<S>) -> Option<S::Trial> {
        match *next {
            Move::Drop { list, start, count } => {
                let shorter = self.ways.without(&self.best, list, start..start + count);
                if shorter.is_none() && count > 1 {
                    self.moves.push_front(Move::Drop { list, start: 0, count: count / 2 });
                }
                shorter
            }
            Move::Groups => {
                self.moves.extend(self.ways.groups(&self.best).into_iter().map(Move::Reset));
                None
            }
            Move::Reset(ref knobs) => Some(self.ways.reset(&self.best, knobs)),
            Move::Lower { knob, ref from, ref left } => {
                (!left.is_empty()).then(|| self.ways.simplified(from, knob, next_value(left)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Numbers;

    impl Simplify for Numbers {
        type Trial = Vec<u64>;
        type Knob = usize;

        fn lists(&self, trial: &Vec<u64>) -> Vec<(usize, usize)> {
            vec![(0, trial.len())]
        }

        fn without(&self, trial: &Vec<u64>, _: usize, gone: Range<usize>) -> Option<Vec<u64>> {
            Some([&trial[..gone.start.min(trial.len())], trial.get(gone.end..)?].concat())
        }

        fn groups(&self, trial: &Vec<u64>) -> Vec<Vec<usize>> {
            vec![(0..trial.len()).collect()]
        }

        fn reset(&self, trial: &Vec<u64>, knobs: &[usize]) -> Vec<u64> {
            knobs.iter().fold(trial.clone(), |trial, &knob| self.simplified(&trial, knob, 0))
        }

        fn simpler_values(&self, trial: &Vec<u64>, knob: usize) -> u64 {
            trial[knob]
        }

        fn simplified(&self, trial: &Vec<u64>, knob: usize, nth: u64) -> Vec<u64> {
            let mut trial = trial.clone();
            trial[knob] = nth;
            trial
        }
    }

    #[test]
    fn only_what_the_failure_needs_is_left() {
        let fails = |it: &Vec<u64>| it.len() >= 3 && it.iter().any(|&value| value > 123_456);
        let mut shrinker = Shrinker::new(Numbers, vec![7, 8, 9, 1, 2, 3, 4, 5, 6, 1 << 40]);
        while let Some(trial) = shrinker.offer().cloned() {
            shrinker.answer(Some(trial).filter(fails));
        }
        assert_eq!(shrinker.best, [0, 0, 123_457]);
    }
}
