//! Checks one stage: random trials, a search for better ones, and then the unusual ones.

use super::{
    Error, Options, SCREENING_STEPS, depth_tests,
    inputs::{Generator, Inputs, Mood},
    model::Reached,
    plan::{self, Plan, Stretch},
    scene, search, shrink,
    trials::{Runner, Scrutiny, Tried},
};
use crate::{
    Verdict,
    engine::{self, Engine},
    explain::explain,
    judge::{self, Conclusion},
    mutate,
    report::{Coverage, Generated, Listing, Mutants, RunReport},
};
use interpreter::Reason;
use shaders::Shader;
use std::{collections::BTreeSet, sync::Arc};
use translator::Opcode;

/// The random trials that come first, in which most faults show; and those that follow.
const FIRST_TRIALS: usize = 16;
const RANDOM_TRIALS: usize = 80;
/// The most trials that a search adds.
const FOUND_TRIALS: usize = 500;
const STRETCHED_TRIALS: usize = 12;
const SPECIAL_TRIALS: usize = 18;
const MUTANTS: usize = 40;
/// The words of input of all trials of one kind. Large buffers get fewer trials.
const TRIAL_WORDS: usize = 3 << 20;

/// A check in progress.
struct Check<'a> {
    runner: Runner<'a>,
    generator: Generator<'a>,
    options: &'a Options,
    tried: Vec<Tried>,
    generated: Generated,
}

/// A trial that differs, and whether its inputs are special.
type Failure = Option<(Tried, bool)>;

pub fn check(
    engine: &Engine,
    sides: [Arc<Shader>; 2],
    options: &Options,
) -> Result<(RunReport, Mutants), Error> {
    let plan = &Plan::new(sides.clone(), &options.pins, None)?;
    let misfits = plan::misfits(&plan.sides[0], &plan.sides[1]);
    if !misfits.is_empty() {
        let conclusion =
            Conclusion { verdict: Verdict::Different, reasons: misfits, outputs: Vec::new() };
        return Ok((RunReport::new(title(plan), conclusion), Mutants::default()));
    }
    let constants = constants(plan, &scene::Stager::new(plan)?)?;
    let mut check = Check::new(engine, plan, &constants, options)?;
    if let Some(failure) = check.try_random()? {
        return check.fail(failure);
    }

    // The search keeps the interpreter busy, and stretches the driver.
    let stretch = |stretches: &[Stretch]| {
        stretches
            .iter()
            .map(|&it| stretch(engine, &sides, it, &constants, options))
            .collect::<Result<Vec<_>, _>>()
    };
    let usual = plan.stretches(&BTreeSet::new());
    let (found, stretched) = rayon::join(|| check.try_search(), || stretch(&usual));
    if let Some(failure) = found? {
        return check.fail(failure);
    }
    let mut stretched = stretched?;
    // A test that went only one way may be waiting for a large ID.
    let Generated { original, port, .. } = &check.generated;
    let longer = plan.stretches(&constants);
    if longer != usual && !(original.one_sided.is_empty() && port.one_sided.is_empty()) {
        stretched.extend(stretch(&longer)?);
    }
    for outcome in stretched {
        match outcome {
            Stretched::Failed(report) => return Ok((*report, Mutants::default())),
            Stretched::Passed { trials, reached } => {
                check.generated.trials += trials;
                check
                    .runner
                    .screens
                    .iter_mut()
                    .flatten()
                    .zip(reached)
                    .for_each(|(own, more)| own.reached.add(more));
            }
        }
    }
    if let Some(failure) = check.try_special()? {
        return check.fail(failure);
    }

    let mutants = if options.mutants { check.plant_faults()? } else { Mutants::default() };
    let conclusion = check.conclude()?;
    let shown = check.tried.drain(..).next();
    Ok((check.report(conclusion, shown), mutants))
}

/// What came of the trials of one stretch.
enum Stretched {
    Failed(Box<RunReport>),
    Passed { trials: usize, reached: Vec<Reached> },
}

fn stretch(
    engine: &Engine,
    sides: &[Arc<Shader>; 2],
    stretch: Stretch,
    constants: &BTreeSet<u32>,
    options: &Options,
) -> Result<Stretched, Error> {
    let plan = &Plan::new(sides.clone(), &options.pins, Some(stretch))?;
    let mut check = Check::new(engine, plan, constants, options)?;
    if let Some(failure) = check.try_stretched()? {
        return Ok(Stretched::Failed(Box::new(check.fail(failure)?.0)));
    }
    let reached = check.runner.screens.into_iter().flatten().map(|screen| screen.reached).collect();
    Ok(Stretched::Passed { trials: check.generated.trials, reached })
}

fn title(plan: &Plan) -> String {
    format!("the {} shader on generated inputs", plan.stage)
}

/// Says so if one side's value is only what the target was cleared to.
fn one_sided_discard(failure: &Tried) -> Option<String> {
    let worst = failure.ruling.worst()?.finding.statistics.max_over_tolerance()?;
    let sides = [("original", worst.original), ("port", worst.port)];
    let (side, _) =
        sides.into_iter().find(|(_, value)| value.bits == scene::UNTOUCHED.to_bits())?;
    Some(format!(
        "only the {side} leaves a pixel unwritten, where the target still holds {}",
        scene::UNTOUCHED
    ))
}

/// The words that either side holds as constants.
pub fn constants(plan: &Plan, stager: &scene::Stager) -> Result<BTreeSet<u32>, Error> {
    let mut constants = BTreeSet::new();
    for side in &plan.sides {
        if let Some(program) = side.dxbc().map(|it| &it.program) {
            constants.extend(program.constant_words());
        } else {
            let module = stager.module(side, &Generator::new(plan, &constants, 0).next())?;
            constants.extend(shaders::instrument::constants(&module).map_err(engine::Error::from)?);
        }
    }
    Ok(constants)
}

impl<'a> Check<'a> {
    fn new(
        engine: &'a Engine,
        plan: &'a Plan,
        constants: &BTreeSet<u32>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (runner, generator) =
            (Runner::new(engine, plan, options)?, Generator::new(plan, constants, options.seed));
        Ok(Self { runner, generator, options, tried: Vec::new(), generated: Generated::default() })
    }

    fn fail(mut self, (failure, is_special): (Tried, bool)) -> Result<(RunReport, Mutants), Error> {
        let failure = shrink::shrink(&mut self.runner, failure, is_special)?;
        self.generated = Generated {
            trials: self.generated.trials,
            counterexample: shrink::settings(self.runner.plan, &failure.inputs),
            stretched: self.runner.plan.stretch.is_some(),
            failure: Some(failure.sides.each_ref().map(|side| side.setup.clone())),
            ..Generated::default()
        };
        let mut conclusion = judge::conclude([&failure.ruling], false);
        conclusion.reasons.extend(one_sided_discard(&failure));
        Ok((self.report(conclusion, Some(failure)), Mutants::default()))
    }

    fn report(self, conclusion: Conclusion, shown: Option<Tried>) -> RunReport {
        let mut report = RunReport::new(title(self.runner.plan), conclusion);
        report.generated = Some(self.generated);
        let Some(shown) = shown else { return report };
        if self.options.explain {
            report.explanation = explain(self.runner.engine, &shown.trial(), &shown.ruling);
        }
        if self.options.pictures {
            (report.listings, report.pictures) =
                (Listing::of(&shown.trial()), shown.ruling.outputs);
        }
        report
    }

    fn try_random(&mut self) -> Result<Failure, Error> {
        for count in [FIRST_TRIALS, RANDOM_TRIALS] {
            let inputs: Vec<_> =
                (0..self.affordable(count)).map(|_| self.generator.next()).collect();
            if let found @ Some(_) = self.try_all(inputs, false)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn try_search(&mut self) -> Result<Failure, Error> {
        let plan = self.runner.plan;
        let mut known: Vec<_> = self.tried.iter().map(|it| it.inputs.clone()).collect();
        if known.is_empty() {
            known.push(self.generator.in_mood(Mood::Binary));
        }
        let mut found = search::search(
            self.runner.engine,
            plan,
            &self.runner.stager,
            &mut self.generator,
            &known,
        )?;
        [self.generated.original.one_sided, self.generated.port.one_sided] = found.one_sided;
        found.inputs.truncate(self.affordable(FOUND_TRIALS));
        self.try_all(found.inputs, false)
    }

    /// Nudged pipelines for these would double the time, so only gross differences get measured.
    fn try_stretched(&mut self) -> Result<Failure, Error> {
        let moods = [Mood::Unit, Mood::Large, Mood::Signed, Mood::Unit].into_iter().cycle();
        for (nth, mood) in moods.take(STRETCHED_TRIALS).enumerate() {
            if nth > 0 && self.runner.steps() > SCREENING_STEPS / 2 {
                break;
            }
            self.generated.trials += 1;
            let inputs = self.generator.in_mood(mood);
            let suspects = self.glance(vec![inputs], false)?;
            if let found @ Some(_) = self.try_all(suspects, false)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn try_special(&mut self) -> Result<Failure, Error> {
        let special: Vec<_> =
            (0..self.affordable(SPECIAL_TRIALS)).map_while(|_| self.generator.special()).collect();
        self.generated.special_trials = special.len();
        if self.options.strict {
            return self.try_all(special, true);
        }
        let noted = (self.runner.undefined.clone(), self.runner.port_faults.clone());
        self.generated.special_differences = self.glance(special, true)?.len();
        (self.runner.undefined, self.runner.port_faults) = noted;
        Ok(None)
    }

    /// As many of `count` trials as memory and the interpreter's time allow.
    fn affordable(&self, count: usize) -> usize {
        let steps = self.runner.steps() / (self.tried.len() + self.runner.endless).max(1) as u64;
        let most =
            (TRIAL_WORDS / self.runner.plan.words()).min((SCREENING_STEPS / steps.max(1)) as usize);
        count.min(most.max(FIRST_TRIALS / 2))
    }

    fn try_all(&mut self, inputs: Vec<Inputs>, is_special: bool) -> Result<Failure, Error> {
        let (failures, passed): (Vec<_>, Vec<_>) = self
            .runner
            .run(inputs, Scrutiny::Full, is_special)?
            .into_iter()
            .partition(|it| it.ruling.differs());
        self.generated.trials += passed.len() + failures.len();
        self.tried.extend(passed);
        // A difference between numbers says more than a NaN does.
        Ok(failures
            .into_iter()
            .min_by_key(|it| !shrink::is_between_numbers(it))
            .map(|it| (it, is_special)))
    }

    /// The inputs on which the sides differ grossly.
    fn glance(&mut self, inputs: Vec<Inputs>, is_special: bool) -> Result<Vec<Inputs>, Error> {
        let tried = self.runner.run(inputs, Scrutiny::Glance, is_special)?;
        Ok(tried.into_iter().filter(|it| it.ruling.differs()).map(|it| it.inputs).collect())
    }

    /// The verdict when nothing differed.
    fn conclude(&mut self) -> Result<Conclusion, Error> {
        let Self { runner, generated, .. } = self;
        let plan = runner.plan;
        let sides = [&mut generated.original, &mut generated.port].into_iter().zip(&plan.sides);
        for ((coverage, shader), screen) in sides.zip(&runner.screens) {
            coverage.shader = shader.name().into();
            if let Some((screen, dxbc)) = screen.as_ref().zip(shader.dxbc()) {
                cover(coverage, &screen.reached, dxbc);
            }
        }
        let inputs: Vec<_> = self.tried.iter().map(|it| it.inputs.clone()).collect();
        generated.idle_inputs = search::idle_knobs(plan, &mut self.generator, &inputs)?
            .into_iter()
            .map(|it| plan.name(it))
            .collect();
        generated.undefined = runner.undefined.iter().map(Reason::to_string).collect();
        generated.endless = runner.endless;

        let mut conclusion = judge::conclude(self.tried.iter().map(|it| &it.ruling), false);
        let trials: Vec<_> = self.tried.iter().map(Tried::trial).collect();
        if let Some(reason) = judge::hidden_difference(runner.engine, &trials, &runner.terms)? {
            return Ok(Conclusion {
                verdict: Verdict::Different,
                reasons: vec![reason],
                ..conclusion
            });
        }
        let mut objections = Vec::from_iter(depth_tests::objection(&plan.sides));
        if self.tried.is_empty() {
            conclusion.reasons.clear();
            objections.push("the original did not end on any generated input; bound its loops with --set, or write a case".into());
        }
        if conclusion.verdict == Verdict::Inconclusive
            && runner.undefined.is_empty()
            && !self.tried.is_empty()
            && conclusion.outputs.iter().all(|it| it.written == [0; 4])
        {
            objections.push("if it writes only at large coordinates or on rare inputs, state those with --set, or in a case".into());
        }
        if runner.undefined.iter().any(|&it| it != Reason::Unwritten) {
            let unshown =
                conclusion.outputs.iter().filter(|it| it.written == [0; 4] && it.undefined > 0);
            let why = generated.undefined.join(", or ");
            objections.extend(unshown.map(|it| {
                format!("what is written to {} is never defined: it depends on {why}", it.name)
            }));
        }
        let strays = (runner.port_strays * 2 > self.tried.len()).then_some(&Reason::RegisterIndex);
        objections.extend(runner.port_faults.iter().chain(strays).map(|why| {
            format!("the port agrees on this driver, but Direct3D leaves its results undefined: they depend on {why}")
        }));
        if !objections.is_empty() {
            conclusion.verdict = Verdict::Inconclusive;
            conclusion.reasons.extend(objections);
        }
        Ok(conclusion)
    }

    fn plant_faults(&self) -> Result<Mutants, Error> {
        let mut mutants = Mutants::default();
        for planted in mutate::plant(&self.runner.plan.sides[0], MUTANTS, self.options.seed)? {
            mutants.planted += 1;
            if !self.runner.catches(&self.tried, &planted.shader)? {
                mutants.missed.push(planted.description);
            }
        }
        Ok(mutants)
    }
}

/// Replaces what steering saw of one invocation with what all of them did, where that is known.
fn cover(coverage: &mut Coverage, reached: &Reached, dxbc: &translator::Dxbc) {
    use Opcode::*;
    let code = &dxbc.program.instructions;
    // These only mark places, and a jump may land past them.
    let does_work = |number: &usize| {
        !matches!(
            code[*number].opcode,
            Else | Endif | Endloop | Endswitch | Case | Default | Label | Break | Ret | Nop
        )
    };
    coverage.instructions = code.len();
    coverage.never_ran = (0..code.len()).filter(|&it| !reached.ran[it]).filter(does_work).collect();
    let ways = |number: usize| reached.branches.iter().filter(|it| it.0 as usize == number).count();
    let is_open = |place: &String| {
        let number = place.rsplit(' ').next().and_then(|it| it.parse::<usize>().ok());
        number.is_some_and(|it| ways(it) < 2)
    };
    coverage.one_sided.retain(is_open);
}
