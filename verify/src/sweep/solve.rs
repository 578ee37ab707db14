//! Searches what a proof of a port leaves open, by turning the variables of a sweep.
//!
//! That finds what sampling misses, such as a threshold that the shader computes from several of them.

use super::{
    Effort, Error, Monitor, Sweeper,
    examine::{Scale, is_broken},
    knobs::Knobs,
    sweeper::Claim,
};
use crate::wiring::{self, Refusal, Swept, Wired};
use analysis::{
    prove::{self, Proof},
    search::{self, Device, Sample, Trial},
};
use casefile::{Overrides, Side};
use d3d11::Stage;
use ir::{Op, Program};

/// What a search showed of a claim.
#[derive(Default)]
pub struct Solved {
    /// Those that were drawn.
    pub trials: u64,
    /// The first that broke the claim.
    pub breach: Option<Overrides>,
    /// Why the port could not be searched.
    pub obstacle: Option<Refusal>,
}

/// Draws the case for each trial that a search asks about.
struct Drawer<'a> {
    sweeper: &'a Sweeper<'a>,
    claim: &'a Claim,
    knobs: Knobs<'a>,
    monitor: &'a dyn Monitor,
    solved: &'a mut Solved,
    error: Option<Error>,
}

fn prove(stage: &Wired, programs: &[Program; 2]) -> Proof {
    let (shaders, programs) = (stage.shaders.each_ref().map(|it| &**it), programs.each_ref());
    prove::prove(programs, &prove::Options::of(shaders, programs))
}

/// Whether a variable has any say in what a stage puts out.
fn is_varied(swept: &Swept) -> bool {
    swept
        .programs
        .iter()
        .flat_map(|it| &it.nodes)
        .any(|it| it.op == Op::Constant(wiring::VARIABLES))
}

impl Sweeper<'_> {
    /// Looks for a trial that breaks a claim of equality.
    pub(super) fn solve(
        &self,
        claim: &Claim,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<Solved, Error> {
        let open = match self.open_stages(claim.side)? {
            Ok(open) => open,
            Err(refusal) => return Ok(Solved { obstacle: Some(refusal), ..Solved::default() }),
        };
        let mut solved = Solved::default();
        for (stage, proof) in &open {
            let knobs = || Knobs::new(&self.space, stage, seed);
            let (sweeper, solved) = (self, &mut solved);
            let mut drawer =
                Drawer { sweeper, claim, knobs: knobs(), monitor, solved, error: None };
            let options =
                search::Options { seed, skips_evidence: true, ..search::Options::default() };
            let programs = stage.programs.each_ref();
            if search::search(programs, proof, (&mut knobs(), &mut drawer), &[], options).is_none()
            {
                drawer.error.map_or(Ok(()), Err)?;
                break;
            }
        }
        Ok(solved)
    }

    /// The stages of a port that are not proved and that the sweep bears on, with their open places.
    fn open_stages(&self, port: Side) -> Result<Result<Vec<(Swept, Proof)>, Refusal>, Error> {
        let (case, run) = (self.case, self.sweep.run);
        let own = |side| self.setup(side, &Overrides::default(), Scale::Own);
        let setups = [&own(Side::Original)?, &own(port)?];
        Ok(wiring::wire(case, run, port, setups).and_then(|stages| {
            let mut open = Vec::new();
            for (at, stage) in stages.iter().enumerate() {
                let is_drawn =
                    self.effort != Effort::Vertices || stage.shaders[0].stage() != Stage::Pixel;
                if !is_drawn || prove(stage, &stage.programs).is_complete() {
                    continue;
                }
                let variables = &self.sweep.variables;
                let swept = wiring::sweep(case, run, port, setups, (&stages, at), variables)?;
                if is_varied(&swept) {
                    let proof = prove(stage, &swept.programs);
                    open.push((swept, proof));
                }
            }
            Ok(open)
        }))
    }
}

impl Drawer<'_> {
    /// A search aims at the very edge of each threshold. Rounding moves that edge, and a stated
    /// tolerance does not allow for it, so a failure has to stand with a measured tolerance too.
    fn fails(&self, trial: &Overrides) -> Result<bool, Error> {
        let fails = |scale| self.sweeper.examine(self.claim, trial, scale).map(|it| is_broken(&it));
        Ok(fails(Scale::Swept)? && (!self.sweeper.states_tolerance || fails(Scale::Measured)?))
    }
}

impl Device for Drawer<'_> {
    fn run(&mut self, trials: &[Trial]) -> bool {
        trials.iter().all(|trial| {
            let trial = self.sweeper.space.overrides(&self.knobs.point(trial));
            self.solved.trials += 1;
            match self.fails(&trial) {
                Ok(fails) => self.solved.breach = fails.then_some(trial),
                Err(error) => self.error = Some(error),
            }
            self.solved.breach.is_none() && self.error.is_none() && !self.monitor.is_interrupted()
        })
    }

    /// A sweep's verdict does not rest on the evidence of single places.
    fn has_judged(&self, _: &Trial, _: Sample) -> bool {
        true
    }
}
