//! Runs what a search finds, and tells it which samples were judged.

use super::{Watched, spots::Layout};
use crate::pair::{
    Error,
    inputs::Inputs,
    plan::{Kind, Plan},
    series::{Failure, Series},
    trials::Tried,
};
use analysis::search::{Device, Sample, Trial};

pub struct Bench<'s, 'a> {
    series: &'s mut Series<'a>,
    /// Whether a whole quad is watched.
    is_quad: bool,
    outcome: Result<Option<Failure>, Error>,
}

/// Whether a word that is made as a float is NaN or infinite.
fn is_special(plan: &Plan, inputs: &Inputs) -> bool {
    plan.sources.iter().zip(&inputs.sources).any(|(source, words)| {
        let mut words = words.words().iter().zip(source.kinds.iter().cycle());
        words.any(|(&word, &kind)| kind == Kind::Float && !f32::from_bits(word).is_finite())
    })
}

impl<'s, 'a> Bench<'s, 'a> {
    pub fn new(series: &'s mut Series<'a>, team: usize) -> Self {
        Self { series, is_quad: team > 1, outcome: Ok(None) }
    }

    pub fn finish(self) -> Result<Option<Failure>, Error> {
        self.outcome
    }
}

impl Device for Bench<'_, '_> {
    fn run(&mut self, trials: &[Trial]) -> bool {
        let mut new = Vec::<Inputs>::new();
        for Watched { inputs, .. } in trials.iter().map(Watched::from) {
            if self.series.find(&inputs).is_none() && !new.contains(&inputs) {
                new.push(inputs);
            }
        }
        let (special, ordinary): (Vec<_>, Vec<_>) =
            new.into_iter().partition(|it| is_special(self.series.runner.plan, it));
        for (inputs, is_special) in [(ordinary, false), (special, true)] {
            if !inputs.is_empty() && matches!(self.outcome, Ok(None)) {
                self.outcome = self.series.try_all(inputs, is_special);
            }
        }
        matches!(self.outcome, Ok(None))
    }

    fn has_judged(&self, trial: &Trial, sample: Sample) -> bool {
        let Watched { inputs, focus } = trial.into();
        self.series.find(&inputs).is_some_and(|Tried { inputs, sides, ruling }| {
            let (plan, setup) = (self.series.runner.plan, &sides[0].setup);
            Layout { plan, inputs, setup, ruling, is_quad: self.is_quad }.has_judged(focus, sample)
        })
    }
}
