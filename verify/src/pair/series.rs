//! The trials of one plan, and the report of them.

use super::{
    Error, Options,
    inputs::{Constants, Generator, Inputs},
    plan::Plan,
    proof::Attempt,
    scene, search, shrink,
    trials::{Ready, Runner, Scrutiny, Tried},
};
use crate::{
    engine::Engine,
    explain::{self, Explanation},
    judge,
    report::{Generated, Listing, RunReport},
    verdict::{Conclusion, Difference, Party, decide},
};

use std::time::Instant;

/// The random trials that run together, and the most such batches. Most faults show in the first.
const BATCH: usize = 16;
const RANDOM_BATCHES: usize = 6;
const SPECIAL_TRIALS: usize = 18;
/// The instructions that the interpreter may spend on screening the trials of one kind, and the trials
/// that run however long they take. The search tries many more on the evaluator.
const SCREENING_STEPS: u64 = 1_000_000;
const LEAST_TRIALS: usize = 4;
/// One in so many pixels of a long proved pair may stay unjudged.
const UNSETTLED: u64 = 8;
/// The words of input of all trials of one kind. Large buffers get fewer trials.
const TRIAL_WORDS: usize = 3 << 20;

pub struct Series<'a> {
    pub runner: Runner<'a>,
    pub generator: Generator<'a>,
    options: &'a Options,
    /// When the time for search and explanation is over.
    pub deadline: Option<Instant>,
    /// The trials that passed.
    pub tried: Vec<Tried>,
    /// Those that differ by what may yet be rounding.
    put_off: Option<Vec<Tried>>,
    pub generated: Generated,
}

/// A trial that differs.
pub struct Failure {
    tried: Tried,
    /// Its inputs, and those of any others that differ.
    others: Vec<Inputs>,
    /// Whether its inputs may be NaN, infinite or denormal.
    is_special: bool,
}

pub fn title(plan: &Plan) -> String {
    format!("the {} shader on generated inputs", plan.stage)
}

impl<'a> Series<'a> {
    pub fn new(
        engine: &'a Engine,
        plan: &'a Plan,
        constants: &Constants,
        attempt: &'a Attempt,
        options: &'a Options,
    ) -> Result<Self, Error> {
        Ok(Self {
            runner: Runner::new(engine, plan, attempt, options)?,
            generator: Generator::new(plan, &constants.all(), options.seed),
            options,
            deadline: options.time.and_then(|it| Instant::now().checked_add(it)),
            tried: Vec::new(),
            put_off: None,
            generated: Generated::default(),
        })
    }

    /// From now on, the trials that only a nudged pipeline could judge are put off. A search may find
    /// a clear difference, and spare that.
    pub fn try_random(&mut self) -> Result<Option<Failure>, Error> {
        self.put_off = Some(Vec::new());
        self.try_random_in(RANDOM_BATCHES, SCREENING_STEPS)
    }

    pub fn try_put_off(&mut self) -> Result<Option<Failure>, Error> {
        let inputs = Vec::from_iter(self.put_off.take().into_iter().flatten().map(|it| it.inputs));
        self.generated.trials -= inputs.len();
        if inputs.is_empty() { Ok(None) } else { self.try_all(inputs, false) }
    }

    /// A trial that has run, and has not been found to differ.
    pub fn find(&self, inputs: &Inputs) -> Option<&Tried> {
        self.tried.iter().chain(self.put_off.iter().flatten()).rfind(|it| it.inputs == *inputs)
    }

    /// The random trials that a long shader went without, for when the search has not made up for them.
    pub fn try_rest(&mut self) -> Result<Option<Failure>, Error> {
        let left = RANDOM_BATCHES.saturating_sub(self.generated.trials / BATCH);
        self.try_random_in(left, self.runner.steps() + 4 * SCREENING_STEPS)
    }

    /// For a proved pair. If it `is_thrifty`, a few pixels may stay unjudged that the CPU can neither
    /// explain nor confirm. A false proof would leave many.
    pub fn try_first(&mut self, is_thrifty: bool) -> Result<Option<Failure>, Error> {
        self.put_off = is_thrifty.then(Vec::new);
        let failure = self.try_random_in(1, SCREENING_STEPS)?;
        let all = self.tried.iter().chain(self.put_off.iter().flatten());
        let outputs = all.flat_map(|it| &it.ruling.outputs).map(|it| &it.finding.statistics);
        let (open, pixels) =
            outputs.fold((0, 0), |sum, it| (sum.0 + it.pixels_over_tolerance, sum.1 + it.pixels));
        match failure {
            None if open * UNSETTLED > pixels => self.try_put_off(),
            _ => Ok(failure),
        }
    }

    fn try_random_in(&mut self, batches: usize, steps: u64) -> Result<Option<Failure>, Error> {
        for _ in 0..batches {
            let trials = self.draw(BATCH, false, steps);
            if let found @ Some(_) = self.try_screened(trials, false)? {
                return Ok(found);
            }
            let words = self.generated.trials * self.runner.plan.words();
            if self.runner.steps() > steps || words > TRIAL_WORDS {
                break;
            }
        }
        Ok(None)
    }

    pub fn try_special(&mut self) -> Result<Option<Failure>, Error> {
        let noted = self.runner.exclusions.clone();
        let trials = self.draw(SPECIAL_TRIALS, true, self.runner.steps() + SCREENING_STEPS / 2);
        self.generated.special_trials = trials.len();
        if self.options.policy.strict {
            return self.try_screened(trials, true);
        }
        let tried = self.runner.run_screened(trials, Scrutiny::Glance)?;
        self.generated.special_differences = tried.iter().filter(|it| it.ruling.differs()).count();
        self.runner.exclusions = noted;
        Ok(None)
    }

    /// As many of `count` new trials as memory allows, and the interpreter's `steps` in all.
    fn draw(&mut self, count: usize, is_special: bool, steps: u64) -> Vec<Ready> {
        let mut trials = Vec::new();
        for _ in 0..count.min((TRIAL_WORDS / self.runner.plan.words()).max(BATCH / 2)) {
            let inputs =
                if is_special { self.generator.special() } else { Some(self.generator.next()) };
            trials.extend(self.runner.screen_any(inputs, is_special));
            let is_enough = trials.len() >= LEAST_TRIALS || (is_special && !trials.is_empty());
            if is_enough && self.runner.steps() > steps {
                break;
            }
        }
        trials
    }

    /// Those of the trials that passed.
    pub fn inputs(&self) -> Vec<Inputs> {
        self.tried.iter().map(|it| it.inputs.clone()).collect()
    }

    /// Runs trials, and gives the clearest that differs.
    pub fn try_all(
        &mut self,
        inputs: Vec<Inputs>,
        is_special: bool,
    ) -> Result<Option<Failure>, Error> {
        let trials = self.runner.screen(inputs, is_special);
        self.try_screened(trials, is_special)
    }

    fn try_screened(
        &mut self,
        trials: Vec<Ready>,
        is_special: bool,
    ) -> Result<Option<Failure>, Error> {
        self.runner.terms.nudges_on_device = self.put_off.is_none() || is_special;
        let tried = self.runner.run_screened(trials, Scrutiny::Full)?;
        self.generated.trials += tried.len();
        let (mut failures, passed): (Vec<_>, Vec<_>) =
            tried.into_iter().partition(|it| it.ruling.differs());
        let (put_off, passed): (Vec<_>, Vec<_>) =
            passed.into_iter().partition(|it| it.ruling.worst().is_some());
        if let Some(waiting) = &mut self.put_off {
            waiting.extend(put_off);
        }
        self.tried.extend(passed);
        // A difference between numbers says more than a NaN does.
        failures.sort_by_key(|it| !shrink::is_between_numbers(it));
        let others = failures.iter().map(|it| it.inputs.clone()).collect();
        Ok(failures.into_iter().next().map(|tried| Failure { tried, others, is_special }))
    }

    pub fn fail(mut self, failure: Failure, attempt: &Attempt) -> Result<RunReport, Error> {
        let Failure { tried, others, is_special } = failure;
        let failure = shrink::shrink(&mut self.runner, tried, is_special)?;
        let has_time = self.deadline.is_none_or(|it| Instant::now() < it);
        let explanation =
            (self.options.explain && has_time).then(|| self.explain(attempt, &failure, &others));
        self.generated = Generated {
            trials: self.generated.trials,
            counterexample: shrink::settings(self.runner.plan, &failure.inputs),
            stretched: self.runner.plan.has_odd_sizes(&failure.inputs),
            failure: Some(failure.sides.each_ref().map(|side| side.setup.clone())),
            ..Generated::default()
        };
        let evidence = judge::sum_up(&[&failure.ruling]).with(one_sided_discard(&failure));
        let conclusion = decide(evidence, &self.options.policy);
        Ok(self.report(conclusion, Some(failure), explanation))
    }

    pub fn pass(mut self, conclusion: Conclusion) -> RunReport {
        let shown = self.tried.drain(..).next();
        let explained = shown.as_ref().filter(|_| self.options.explain);
        let explanation =
            explained.map(|it| explain::explain(self.runner.engine, &it.trial(), &it.ruling));
        self.report(conclusion, shown, explanation)
    }

    /// On the trials that failed, or else on the invocations of the last as the device has them.
    fn explain(&self, attempt: &Attempt, shrunk: &Tried, others: &[Inputs]) -> Explanation {
        search::explain(&self.runner, attempt, shrunk, others).unwrap_or_else(|| {
            explain::explain(self.runner.engine, &shrunk.trial(), &shrunk.ruling)
        })
    }

    fn report(
        self,
        conclusion: Conclusion,
        shown: Option<Tried>,
        explanation: Option<Explanation>,
    ) -> RunReport {
        let mut report = RunReport::new(title(self.runner.plan), conclusion);
        (report.generated, report.explanation) =
            (Some(self.generated), explanation.unwrap_or_default());
        let Some(shown) = shown else { return report };
        if self.options.pictures {
            (report.listings, report.pictures) =
                (Listing::of(&shown.trial()), shown.ruling.outputs);
        }
        report
    }
}

/// Says so if one side's value is only what the target was cleared to.
fn one_sided_discard(failure: &Tried) -> Option<Difference> {
    let worst = failure.ruling.worst()?.finding.statistics.max_over_tolerance()?;
    let sides = [(Party::Original, worst.original), (Party::Port, worst.port)];
    let (side, _) =
        sides.into_iter().find(|(_, value)| value.bits == scene::UNTOUCHED.to_bits())?;
    Some(Difference::OneSidedDiscard { side, cleared: scene::UNTOUCHED })
}
