//! Proves a port in each run of a case that it is drawn in.

use super::{Error, Options, generate::Searches};
use crate::{
    engine::Engine,
    reach::{self, shaders_of},
    report::{ProofReport, ProofSide, RunReport},
    verdict::Doubt,
    wiring::{Wired, wire},
};
use analysis::prove::{self, Proof};
use casefile::{Case, Setup, Side};
use ir::Program;
use shaders::Names;

/// What has been proved of a port so far. Runs that differ only in their data add nothing.
#[derive(Default)]
pub struct Proofs {
    reports: Vec<ProofReport>,
    /// Each with the number of its report.
    seen: Vec<([Program; 2], usize)>,
    searches: Searches,
    /// Whether a run has no proof, and no shader to say so of.
    has_gap: bool,
}

impl Proofs {
    /// Adds a run. `setups` are the original's and the port's.
    pub fn add(
        &mut self,
        case: &Case,
        run: usize,
        port: Side,
        setups: [&Setup; 2],
        options: &Options,
    ) {
        match wire(case, run, port, setups) {
            Ok(stages) => {
                let mut open = Vec::new();
                for stage in stages {
                    let known = self.seen.iter().find(|it| it.0 == stage.programs).map(|it| it.1);
                    let at = known.unwrap_or_else(|| {
                        let at = self.file(prove(&stage, &stage.programs, options).1);
                        self.seen.push((stage.programs.clone(), at));
                        at
                    });
                    open.extend((!self.reports[at].complete).then_some((stage, at)));
                }
                if options.generate.is_some() {
                    self.searches.add(case, run, port, setups, open);
                }
            }
            Err(refusal) => {
                if options.generate.is_some() {
                    self.searches.refuse(&refusal);
                }
                let own = reach::own_shaders(setups[0], setups[1]).into_iter();
                match own.chain(setups.into_iter().flat_map(shaders_of)).next() {
                    Some(shader) => _ = self.file(ProofReport::impossible(shader, refusal)),
                    None => self.has_gap = true,
                }
            }
        }
    }

    /// Searches the open places, if that is asked for. It gives a run for each stage that has any,
    /// and why others could not be searched.
    pub fn search(
        &mut self,
        engine: &Engine,
        case: &Case,
        options: &Options,
    ) -> Result<(Vec<RunReport>, Vec<Doubt>), Error> {
        let runs = self.searches.run(engine, case, options, &mut self.reports)?;
        Ok((runs, std::mem::take(&mut self.searches.doubts)))
    }

    pub fn into_reports(self) -> Vec<ProofReport> {
        if self.has_gap { Vec::new() } else { self.reports }
    }

    fn file(&mut self, new: ProofReport) -> usize {
        let says_the_same = |old: &ProofReport| {
            (&old.shader, &old.stage, old.complete, old.exact)
                == (&new.shader, &new.stage, new.complete, new.exact)
                && (&old.obstacle, &old.assumptions, &old.open)
                    == (&new.obstacle, &new.assumptions, &new.open)
        };
        self.reports.iter().position(says_the_same).unwrap_or_else(|| {
            self.reports.push(new);
            self.reports.len() - 1
        })
    }
}

/// Proves the `programs` of a stage, which may be narrowed further than it has them.
pub fn prove(stage: &Wired, programs: &[Program; 2], options: &Options) -> (Proof, ProofReport) {
    let (shaders, programs) = (stage.shaders.each_ref().map(|it| &**it), programs.each_ref());
    let terms =
        prove::Options { strict: options.policy.strict, ..prove::Options::of(shaders, programs) };
    let names = Names::of_case(shaders);
    let side =
        |at: usize| ProofSide { shader: shaders[at], program: programs[at], names: &names[at] };
    let proof = prove::prove(programs, &terms);
    let mut report = ProofReport::new(&[0, 1].map(side), &proof, options.pictures);
    report.assumptions.extend(stage.given.iter().map(|it| format!("The case has {it}.")));
    (proof, report)
}
