//! Runs generated inputs on both sides, and judges them.

use super::{
    Error, Options, State,
    inputs::Inputs,
    known,
    model::{Screen, Screened},
    plan::Plan,
    proof::Attempt,
    repeat::leave_out_unrepeatable,
    scene::{self, SceneBuilder},
    search::Simulator,
};
use crate::{
    engine::Engine,
    judge::{self, Observed, Ruling, Trial},
    verdict::Matched,
};
use casefile::{Setup, Tolerance};
use interpreter::Reason;
use shaders::{Known, Shader};
use std::{collections::BTreeSet, sync::Arc};
use translator::Opcode;

/// The loop turns that are allowed where no bytecode tells how many the original takes. It is the
/// most that lavapipe 22 makes.
const BLIND_LOOP_LIMIT: u32 = 65_000;

/// The nodes that the evaluator computes in the time of one instruction of the interpreter.
const NODES_PER_INSTRUCTION: u64 = 32;

/// The instructions that the interpreter gives any vertex, quad or group.
const LEAST_STEPS: u64 = 1 << 16;

/// How closely trials are looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// The tolerance is measured in full.
    Full,
    /// It is measured with a few runs, so a difference may yet be rounding.
    Brief,

    /// Only gross differences show, and no nudged pipeline is built.
    Glance,
}

/// A trial that has been judged.
pub struct Tried {
    pub inputs: Inputs,
    pub sides: [Observed; 2],
    pub ruling: Ruling,
}

impl Tried {
    pub fn trial(&self) -> Trial<'_> {
        Trial { original: &self.sides[0], port: &self.sides[1] }
    }
}

/// A trial in which the original ends, and what the interpreter found of each side that is bytecode.
pub type Ready = (Inputs, [Option<Screened>; 2]);

/// What trials have had to leave out.
#[derive(Clone, Default)]
pub struct Exclusions {
    /// Why samples were left out.
    pub undefined: BTreeSet<Reason>,
    /// Why the port's results were undefined where the original's were not.
    pub port_faults: BTreeSet<Reason>,
    /// The trials in which only the port indexed outside an array.
    pub port_strays: usize,
    /// The trials that were dropped because the original did not end.
    pub endless: usize,
}

/// Runs the trials of one plan.
pub struct Runner<'a> {
    pub engine: &'a Engine,
    pub plan: &'a Plan,
    pub scene_builder: SceneBuilder<'a>,
    /// For each side that is bytecode.
    pub screens: [Option<Screen<'a>>; 2],
    pub exclusions: Exclusions,
    pub terms: judge::Options,
    simulator: Option<Simulator<'a>>,
    accepts_nan: bool,
    packs_halves: bool,
    /// The steps of the original's longest trial that ended.
    longest: u64,
}

impl<'a> Runner<'a> {
    pub fn new(
        engine: &'a Engine,
        plan: &'a Plan,
        attempt: &'a Attempt,
        options: &Options,
    ) -> Result<Self, Error> {
        let [original, port] = plan
            .sides
            .each_ref()
            .map(|side| side.dxbc().map(|dxbc| Screen::new(plan, dxbc)).transpose());
        let screens = [original?, port?.filter(|_| plan.harness.is_none())];
        let terms = judge::Options {
            loop_limit: if screens[0].is_some() { 0 } else { BLIND_LOOP_LIMIT },
            excuse_extremes: !options.policy.strict,
            // The first difference may be one that a case lets pass.
            stop_at_first: !plan.state().is_some_and(State::has_tolerances),
            is_proved: attempt.matched() == Matched::Wholly
                && !options.policy.strict
                && !options.mutants,
            histogram: options.pictures,
            ..judge::Options::default()
        };
        Ok(Self {
            engine,
            plan,
            scene_builder: SceneBuilder::new(plan)?,
            screens,
            exclusions: Exclusions::default(),
            terms,
            simulator: Simulator::new(plan, attempt),
            longest: 0,
            packs_halves: plan.sides[0].dxbc().is_some_and(|it| {
                it.program.instructions.iter().any(|it| it.opcode == Opcode::F32tof16)
            }),
            accepts_nan: options.policy.accepted.contains(&Known::Nan),
        })
    }

    /// The instructions that the interpreter has run.
    pub fn steps(&self) -> u64 {
        self.screens.iter().flatten().map(|screen| screen.model.steps).sum()
    }

    /// The same, with the work of the evaluator in instructions that take as long.
    pub fn work(&self) -> u64 {
        self.steps() + self.simulator.as_ref().map_or(0, |it| it.steps / NODES_PER_INSTRUCTION)
    }

    /// Trials in which the original does not end are dropped. With `is_special`, inputs may be NaN,
    /// infinite or denormal.
    pub fn run(
        &mut self,
        inputs: impl IntoIterator<Item = Inputs>,
        scrutiny: Scrutiny,
        is_special: bool,
    ) -> Result<Vec<Tried>, Error> {
        let trials = self.screen(inputs, is_special);
        self.run_screened(trials, scrutiny)
    }

    /// The same as [`Self::screen`], for an input that may as well be dropped. Once some have been
    /// endless, it gets little more time than the longest that ended.
    pub fn screen_any(&mut self, inputs: Option<Inputs>, is_special: bool) -> Vec<Ready> {
        let limit = |runner: &mut Self, steps| {
            runner.screens[0].iter_mut().for_each(|it| it.model.limit_steps(steps))
        };
        if self.exclusions.endless > 0 && self.longest > 0 {
            limit(self, (2 * self.longest).max(LEAST_STEPS));
        }
        let trials = self.screen(inputs, is_special);
        limit(self, u64::MAX);
        trials
    }

    /// The first half of [`Self::run`].
    pub fn screen(
        &mut self,
        inputs: impl IntoIterator<Item = Inputs>,
        is_special: bool,
    ) -> Vec<Ready> {
        let inputs: Vec<_> = inputs.into_iter().map(|it| self.plan.confine(it)).collect();
        let mut trials = Vec::new();
        for inputs in inputs {
            let [original, port] = &mut self.screens;
            // A port that takes an integer for a float has to answer for it.
            let is_answerable = original.is_some();
            let Some(original) =
                original.as_mut().map_or(Some(None), |it| it.screen(&inputs, is_special).map(Some))
            else {
                self.exclusions.endless += 1;
                continue;
            };
            let port = port.as_mut().and_then(|it| it.screen(&inputs, is_special || is_answerable));
            if let Some(screened) = &original {
                self.longest = self.longest.max(screened.steps);
                // No loop turns more often than instructions run; a port may unroll less.
                self.terms.loop_limit =
                    self.terms.loop_limit.max(4096 + 2 * screened.steps.min(1 << 20) as u32);
            }
            trials.push((inputs, [original, port]));
        }

        trials
    }

    /// The second half.
    pub fn run_screened(
        &mut self,
        trials: Vec<Ready>,
        scrutiny: Scrutiny,
    ) -> Result<Vec<Tried>, Error> {
        let setup = |(inputs, _): &Ready| {
            let mut setup = self.scene_builder.setup(inputs);
            if scrutiny == Scrutiny::Glance {
                state_tolerance(&mut setup, judge::GLANCE);
            }
            Arc::new(setup)
        };
        let setups: Vec<_> = trials.iter().map(setup).collect();
        let (originals, ports) = rayon::join(
            || judge::observe(self.engine, setups.iter().cloned(), &self.terms),
            || self.observe(&setups, &self.plan.sides[1]),
        );
        let (mut originals, ports) = (originals?, ports?);
        for ((inputs, screened), original) in trials.iter().zip(&mut originals) {
            self.leave_out(screened, inputs, original);
        }
        for (original, port) in originals.iter_mut().zip(&ports) {
            if self.accepts_nan {
                known::leave_out_nans(original, port);
            }
            if self.packs_halves {
                known::leave_out_nan_halves(original, port);
            }
        }
        let subjects = Vec::from_iter(trials.iter().map(|it| &it.0).zip(setups));
        let mut rulings = self.judge(&subjects, &mut originals, &ports, scrutiny)?;
        if let Some(state) = self.plan.state().filter(|it| it.has_tolerances()) {
            for (at, ruling) in rulings.iter_mut().enumerate().filter(|it| it.1.differs()) {
                let stated = self.judge(
                    &subjects[at..=at],
                    &mut [state.with_tolerances(&originals[at])],
                    &ports[at..=at],
                    scrutiny,
                )?;
                stated.into_iter().filter(|it| !it.differs()).for_each(|it| *ruling = it);
            }
        }
        let sides = originals.into_iter().zip(ports).map(<[_; 2]>::from);
        Ok(trials
            .into_iter()
            .zip(sides)
            .zip(rulings)
            .map(|(((inputs, _), sides), ruling)| Tried { inputs, sides, ruling })
            .collect())
    }

    /// Judges trials, and again if a difference was on samples that the original does not repeat.
    fn judge(
        &mut self,
        subjects: &[(&Inputs, Arc<Setup>)],
        originals: &mut [Observed],
        ports: &[Observed],
        scrutiny: Scrutiny,
    ) -> Result<Vec<Ruling>, Error> {
        let is_full = scrutiny == Scrutiny::Full;
        let terms = judge::Options { confirm: is_full, bound_all: is_full, ..self.terms };
        let mut is_repeated = vec![!is_full; ports.len()];
        loop {
            let pairs = originals.iter().zip(ports);
            let pairs: Vec<_> = pairs.map(|(original, port)| Trial { original, port }).collect();
            let mut simulation = self.simulator.as_mut().map(|it| it.of(subjects));
            let simulator = simulation.as_mut().map(|it| it as &mut dyn judge::Simulator);
            let rulings = judge::judge_with(self.engine, &pairs, &terms, simulator)?;
            let mut is_changed = false;
            for at in (0..ports.len()).filter(|&at| rulings[at].differs()) {
                if !std::mem::replace(&mut is_repeated[at], true) {
                    let (original, port) = (&mut originals[at], &ports[at]);
                    is_changed |=
                        leave_out_unrepeatable(self.engine, self.plan, &terms, original, port)?;
                }
            }
            if !is_changed {
                return Ok(rulings);
            }
            self.exclusions.undefined.insert(Reason::Unrepeatable);
        }
    }

    /// Marks what is undefined, unless that is the port's own doing.
    fn leave_out(
        &mut self,
        screened: &[Option<Screened>; 2],
        inputs: &Inputs,
        original: &mut Observed,
    ) {
        let mut is_at_fault = false;
        if let [Some(theirs), Some(ours)] = screened
            && theirs.reasons.iter().all(|&it| it == Reason::Unwritten)
        {
            // A generated index may leave an array that only the port has, and a generated bias its range.
            let (strays, faults): (Vec<Reason>, _) =
                ours.reasons.difference(&theirs.reasons).partition(|it| {
                    matches!(
                        it,
                        Reason::RegisterIndex | Reason::UndeclaredConstant | Reason::LodBias
                    )
                });
            is_at_fault = !faults.is_empty();
            self.exclusions.port_strays += usize::from(!strays.is_empty());
            self.exclusions.port_faults.extend(faults);
        }
        let sides =
            screened.iter().zip(&self.plan.sides).enumerate().take(if is_at_fault { 1 } else { 2 });
        for (side, (screened, shader)) in sides {
            if let Some((screened, dxbc)) = screened.as_ref().zip(shader.dxbc()) {
                screened.punch(original, inputs, dxbc, side == 0);
                self.exclusions.undefined.extend(&screened.reasons);
            }
        }
    }

    /// Whether trials that were made show another port to differ.
    pub fn catches(&self, tried: &[Tried], port: &Arc<Shader>) -> Result<bool, Error> {
        // Most faults show at once.
        let (first, rest) = tried.split_at(tried.len().min(16));
        for tried in [first, rest] {
            let setups: Vec<_> = tried.iter().map(|it| it.sides[0].setup.clone()).collect();
            let ports = self.observe(&setups, port)?;
            let pairs: Vec<_> = tried
                .iter()
                .zip(&ports)
                .map(|(it, port)| Trial { original: &it.sides[0], port })
                .collect();
            if judge::judge(self.engine, &pairs, &self.terms)?
                .iter()
                .any(|it| it.differs() || matches!(it.cut_off, [None, Some(_)]))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn observe(&self, setups: &[Arc<Setup>], shader: &Arc<Shader>) -> Result<Vec<Observed>, Error> {
        let ports = setups.iter().map(|it| match &self.plan.harness {
            Some(harness) => harness.rewire.port(it),
            None => scene::with_shader(it, shader),
        });
        Ok(judge::observe(self.engine, ports, &self.terms)?)
    }
}

fn state_tolerance(setup: &mut Setup, tolerance: Tolerance) {
    for output in &mut setup.outputs {
        (output.tolerance, output.alpha_tolerance) = (Some(tolerance), Some(tolerance));
    }
    setup.vertex_outputs.iter_mut().for_each(|it| it.tolerance = Some(tolerance));
}
