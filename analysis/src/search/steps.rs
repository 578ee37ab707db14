//! Finds the very place where a result steps.

use super::{
    Knob, Search, Trial,
    needs::reference,
    path::Plan,
    relation::{Relation, Test},
};
use ir::flushed;
use rand::RngExt;

/// The most moves towards the other side of a step, and towards a tie.
const CROSSING_MOVES: usize = 8;
const TIE_MOVES: usize = 5;

/// Words in the order of the floats that they are, or as they stand.
fn ordinal(word: u32, is_float: bool) -> i64 {
    if is_float { super::ordinal(word) } else { word.cast_signed().into() }
}

fn of_ordinal(ordinal: i64, is_float: bool) -> u32 {
    let word = if is_float && ordinal < 0 { -ordinal as u32 | 1 << 31 } else { ordinal as u32 };
    if is_float { flushed(word).to_bits() } else { word }
}

impl Search<'_> {
    /// Two trials on either side of the step of a path, with one knob at neighbouring values.
    pub(super) fn straddle(&mut self, plan: &Plan) -> Option<([Trial; 2], Knob)> {
        let (step, rises) = (plan.path.step?, self.random.random());
        let before = plan.trace.word(step);
        let mut nearer = None::<Plan>;
        let (far, knob) = (0..CROSSING_MOVES).find_map(|nth| {
            let from = nearer.as_ref().unwrap_or(plan);
            let own = &from.trace.program[from.path.step?];
            let (x, whole) =
                (own.operands[0], f64::from(flushed(from.trace.word(own.operands[0]))).floor());
            // Depths lie between zero and one, and so has a reference to.
            let (x, [above, below]) =
                reference(own).map_or((x, [whole + 1.5, whole - 0.5]), |it| (it, [0.9, 0.1]));
            let rounding = match rises {
                true => Relation::floats(above, Test::Less, x),
                false => Relation::floats(x, Test::Less, below),
            };
            // The path may be open at the step itself, though not far beyond it.
            let kept = if nth < CROSSING_MOVES / 4 { &from.path.relations[..] } else { &[] };
            let target = Relation::outcome(own, before == 0).unwrap_or(rounding);
            let made = self.improve(from, kept, &target, true)?;
            if made.holds && made.is_clean {
                return Some((made.trial, made.knob?));
            }
            let moved = plan.moved(self.trace(&made.trial, plan.trace.watch)?)?;
            if moved.trace.word(moved.path.step?) == before {
                nearer = Some(moved);
            }
            None
        })?;
        let near = nearer.as_ref().unwrap_or(plan).trace.trial.clone();
        let is_float = self.space.is_float(knob);
        let [mut low, mut high] =
            [&near, &far].map(|it| ordinal(self.space.get(it, knob).unwrap_or(0), is_float));
        let mut ends = [near, far];
        while low.abs_diff(high) > 1 && !self.is_spent() {
            let parts = (self.batch_size(8).max(2) as i64).min((high - low).abs());
            let places = Vec::from_iter((1..parts).map(|nth| low + (high - low) * nth / parts));
            let made = places
                .iter()
                .map(|&it| self.turned(&ends[1], &[(knob, of_ordinal(it, is_float))], false));
            let trials = made.collect::<Option<Vec<_>>>()?;
            let words = self.replay(&plan.trace, (&[step], &[]), &trials, |it| it.word(step));
            for ((place, trial), word) in places.into_iter().zip(trials).zip(words) {
                if word.flatten() != Some(before) {
                    (high, ends[1]) = (place, trial);
                    break;
                }
                (low, ends[0]) = (place, trial);
            }
        }
        Some((ends, knob))
    }

    /// A trial on which the step of a path is a comparison that ties, and its relations still hold.
    pub(super) fn tie(&mut self, plan: &Plan) -> Option<Trial> {
        let mut nearer = None::<Plan>;
        for _ in 0..TIE_MOVES {
            let from = nearer.as_ref().unwrap_or(plan);
            let target = Relation::tie(&from.trace.program[from.path.step?])?;
            if self.read(&from.trace, |it, _| {
                target.holds(it) && from.path.relations.iter().all(|own| own.holds(it))
            }) {
                return Some(from.trace.trial.clone());
            }
            let made = self.improve(from, &from.path.relations, &target, false)?;
            nearer = Some(plan.moved(self.trace(&made.trial, plan.trace.watch)?)?);
        }
        None
    }

    /// Trials ever further from one along a knob. A threshold that the other side has a little
    /// elsewhere shows best in the middle of the gap.
    pub(super) fn fan(&self, trial: &Trial, knob: Knob) -> Vec<Trial> {
        let is_float = self.space.is_float(knob);
        let centre = ordinal(self.space.get(trial, knob).unwrap_or(0), is_float);
        let distances = if is_float {
            &[1, 2, 3, 4, 6, 9, 16, 32, 128, 512, 1 << 11, 1 << 14, 1 << 17][..]
        } else {
            &[1, 2]
        };
        let places = distances.iter().flat_map(|it| [centre - it, centre + it]);
        places
            .filter_map(|it| self.turned(trial, &[(knob, of_ordinal(it, is_float))], false))
            .collect()
    }
}
