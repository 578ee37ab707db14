//! Checks one stage: random trials, a search for better ones, and then the unusual ones.

use super::{
    Error, Options,
    conclusion::{gather, take_account},
    inputs::{Constants, Generator},
    plan::{self, Plan},
    proof::Attempt,
    search::{self, Searched},
    series::{Series, title},
};
use crate::{
    Verdict,
    engine::Engine,
    mutate,
    report::{Mutants, RunReport},
    verdict::{Evidence, Matched, Note, Policy, decide},
};
use shaders::Shader;
use std::{ops::ControlFlow, sync::Arc};

const MUTANTS: usize = 40;
/// lavapipe's time to compile grows with the square of a shader's length. From so many nodes, a proved
/// pair is spared a nudged pipeline if it can be, and then all but the trials that differ on the CPU.
const LONG: usize = 3_000;
const VERY_LONG: usize = 12_000;

/// The result of one stage.
pub struct Checked {
    pub run: RunReport,
    /// For each open place of the proof, whether it has its evidence; empty if none was looked for.
    pub is_tested: Vec<bool>,
    /// Those that a pass would miss.
    pub mutants: Mutants,
}

impl From<RunReport> for Checked {
    fn from(run: RunReport) -> Self {
        Self { run, is_tested: Vec::new(), mutants: Mutants::default() }
    }
}

pub fn check(
    engine: &Engine,
    sides: &[Arc<Shader>; 2],
    attempt: &Attempt,
    options: &Options,
) -> Result<Checked, Error> {
    let plan = &Plan::new(sides.clone(), &options.pins)?.within(options.limits_of(sides)?);
    let misfits = plan::misfits(&sides[0], &sides[1]);
    if !misfits.is_empty() {
        let evidence = Evidence::default().with(misfits);
        return Ok(RunReport::new(title(plan), decide(evidence, &options.policy)).into());
    }
    follow(engine, plan, attempt, options)
}

/// Runs the trials of a plan.
pub fn follow(
    engine: &Engine,
    plan: &Plan,
    attempt: &Attempt,
    options: &Options,
) -> Result<Checked, Error> {
    let constants = &Constants::of(plan)?;
    let (mut series, matched) =
        (Series::new(engine, plan, constants, attempt, options)?, attempt.matched());
    let searching = || Generator::new(plan, &constants.all(), !options.seed);
    // A proof says nothing of the size of the rounding, which a few trials show. Nor does it say where
    // reordered arithmetic overflows, and a strict check has to look for that.
    if series.runner.terms.is_proved {
        let failure = match attempt.nodes() {
            VERY_LONG.. if !options.pictures => {
                search::search(&mut series, searching(), attempt, options)?.break_value()
            }
            nodes => series.try_first(nodes >= LONG)?,
        };
        if let Some(failure) = failure {
            return Ok(series.fail(failure, attempt)?.into());
        }
        let note = (series.generated.trials == 0 && attempt.nodes() >= VERY_LONG)
            .then_some(Note::NotDrawn);
        let evidence = Evidence { matched, ..gather(&series)? }.with(note);
        return Ok(series.pass(decide(evidence, &options.policy)).into());
    }
    if let Some(failure) = series.try_random()? {
        return Ok(series.fail(failure, attempt)?.into());
    }
    let Searched { is_tested, doubts, note } = match matched {
        Matched::Wholly => Searched::default(),
        _ => match search::search(&mut series, searching(), attempt, options)? {
            ControlFlow::Continue(searched) => searched,
            ControlFlow::Break(failure) => return Ok(series.fail(failure, attempt)?.into()),
        },
    };
    if let Some(failure) = series.try_put_off()? {
        return Ok(series.fail(failure, attempt)?.into());
    }
    if !doubts.is_empty()
        && let Some(failure) = series.try_rest()?
    {
        return Ok(series.fail(failure, attempt)?.into());
    }
    if let Some(failure) = series.try_special()? {
        return Ok(series.fail(failure, attempt)?.into());
    }

    let mutants =
        if options.mutants { plant_faults(&series, options)? } else { Mutants::default() };
    take_account(&mut series)?;
    let evidence = Evidence { matched, ..gather(&series)? }.with(doubts).with(note);
    Ok(Checked { run: series.pass(decide(evidence, &options.policy)), is_tested, mutants })
}

/// A fault that the trials so far do not show gets a check of its own, as a port would.
fn plant_faults(series: &Series, options: &Options) -> Result<Mutants, Error> {
    let (mut mutants, original) = (Mutants::default(), &series.runner.plan.sides[0]);
    let policy = Policy { strict: options.policy.strict, ..Policy::default() };
    let options =
        Options { policy, explain: false, pictures: false, mutants: false, ..options.clone() };
    for planted in mutate::plant(original, MUTANTS, options.seed)? {
        mutants.planted += 1;
        if series.runner.catches(&series.tried, &planted.shader)? {
            continue;
        }
        let sides = [original.clone(), planted.shader];
        let checked =
            check(series.runner.engine, &sides, &Attempt::new(&sides, &options), &options)?;
        if checked.run.conclusion.verdict != Verdict::Different {
            mutants.missed.push(planted.description);
        }
    }
    Ok(mutants)
}
