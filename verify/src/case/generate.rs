//! Searches what the proofs of a port leave open, on values that its case does not hold.

use super::{Error, Options, proof};
use crate::{
    Verdict,
    engine::Engine,
    limits::Limits,
    pair::{self, Harness},
    report::{ProofReport, RunReport},
    verdict::{Doubt, Policy},
    wiring::{self, Refusal, Wired},
};
use casefile::{Case, Setup, Side};
use ir::Program;
use std::sync::Arc;

/// The stages of a port that wait for a search. Runs that differ only in their data add nothing.
#[derive(Default)]
pub struct Searches {
    stages: Vec<Open>,
    /// Why others cannot be searched.
    pub doubts: Vec<Doubt>,
}

/// A stage that has open places.
struct Open {
    /// The first run that has it.
    run: usize,
    wired: Wired,
    harness: Arc<Harness>,
    /// Its proof, among those of its port.
    proof: usize,
}

impl Searches {
    /// Adds the open stages of a run, each with the number of its proof.
    pub fn add(
        &mut self,
        case: &Case,
        run: usize,
        port: Side,
        setups: [&Setup; 2],
        stages: Vec<(Wired, usize)>,
    ) {
        let mut entangled = None;
        for (wired, proof) in stages {
            let harness = match wiring::harness(case, run, port, setups, &wired) {
                Ok((harness, gap)) => {
                    gap.into_iter().for_each(|it| self.refuse(it));
                    Arc::new(harness)
                }
                Err(refusal) => {
                    // The next stage may make up for what this one does differently.
                    entangled = matches!(refusal, Refusal::Entangled(_)).then_some(wired.pass);
                    self.refuse(refusal);
                    continue;
                }
            };
            let is_it = |it: &Open| {
                it.wired.programs == wired.programs && it.harness.state == harness.state
            };
            if entangled != Some(wired.pass) && !self.stages.iter().any(is_it) {
                self.stages.push(Open { run, wired, harness, proof });
            }
        }
    }

    pub fn refuse(&mut self, why: impl ToString) {
        let doubt = Doubt::NotSearched(why.to_string());
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }

    /// Searches each stage, until one differs. Its proof then says which places were tested.
    pub fn run(
        &mut self,
        engine: &Engine,
        case: &Case,
        options: &Options,
        proofs: &mut [ProofReport],
    ) -> Result<Vec<RunReport>, Error> {
        let (mut runs, mut searched) = (Vec::new(), Vec::new());
        for open in std::mem::take(&mut self.stages) {
            let (mut run, proof) = match open.search(engine, options) {
                Ok(found) => found,
                Err(pair::Error::Engine(error)) => return Err(error.into()),
                Err(error) => {
                    self.refuse(error);
                    continue;
                }
            };
            if case.runs.len() > 1 {
                run.name += &format!(", set up as in {}", case.runs[open.run].name);
            }
            // Of several searches of one proof, the report keeps one that leaves a place untested.
            // One that is complete only within the case's formats does not make the port proved.
            let is_news = !searched.contains(&open.proof) || proof.open.iter().any(|it| !it.tested);
            if is_news && !proof.complete {
                proofs[open.proof] = proof;
                searched.push(open.proof);
            }
            let differs = run.conclusion.verdict == Verdict::Different;
            runs.push(run);
            if differs {
                break;
            }
        }
        Ok(runs)
    }
}

impl Open {
    fn search(
        &self,
        engine: &Engine,
        options: &Options,
    ) -> Result<(RunReport, ProofReport), pair::Error> {
        let original = &*self.wired.shaders[0];
        let limits = Limits::of(&self.harness.state.limits, [original; 2])?;
        let programs: [Program; 2] =
            self.wired.programs.each_ref().map(|it| limits.restrict(it, original));
        let (proof, mut report) = proof::prove(&self.wired, &programs, options);
        let accepted = self.wired.shaders[1].source().map(|it| it.accepted.clone());
        let terms = pair::Options {
            seed: options.generate.unwrap_or_default(),
            policy: Policy {
                proof: false,
                accepted: accepted.unwrap_or_default(),
                ..options.policy.clone()
            },
            pictures: options.pictures,
            explain: !options.skips_explanations,
            time: options.time,
            ..pair::Options::default()
        };
        let checked =
            pair::search_stage(engine, &self.harness, &limits, (programs, proof), &terms)?;
        report.open.iter_mut().zip(checked.is_tested).for_each(|(place, it)| place.tested = it);
        Ok((checked.run, report))
    }
}
