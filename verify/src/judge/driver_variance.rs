//! Runs trials that passed again, as another driver is free to: with threads in another order,
//! with derivatives that are truly coarse, or with indices that are clamped.

use super::{GLANCE, Observed, Options, Ruling, Trial, shader_pairs};
use crate::{
    engine::{self, Engine, Perturbation, ThreadOrder},
    verdict::{Difference, Mismatch},
};
use casefile::Setup;
use d3d11::Stage;
use shaders::{Derivative, Shader};
use std::sync::Arc;

/// The most trials that run again.
const TRIALS: usize = 12;
/// The further orders in which an original has to give the same, before a port is blamed.
const ORDERS: usize = 16;

/// How the sides differ on some other driver, if they do.
pub fn hidden_difference(
    engine: &Engine,
    trials: &[Trial],
    options: &Options,
) -> Result<Option<Difference>, engine::Error> {
    let rerun = Rerun { engine, options };
    for (number, &trial) in trials.iter().step_by(trials.len().div_ceil(TRIALS).max(1)).enumerate()
    {
        if trial.shaders().any(may_race)
            && let Some(sample) = rerun.shuffled(trial, number)?
        {
            return Ok(Some(Difference::ThreadOrder(sample)));
        }
        if trial.shaders().any(mixes_derivatives)
            && let Some(sample) = rerun.coarsened(trial)?
        {
            return Ok(Some(Difference::FineDerivative(sample)));
        }
        if trial.port.shaders().any(|it| it.effects().may_stray)
            && let Some(sample) = rerun.clamped(trial)?
        {
            return Ok(Some(Difference::StrayIndex(sample)));
        }
    }
    Ok(None)
}

/// Whether [`hidden_difference`] has anything to try.
pub fn depends_on_driver(sides: [&Setup; 2]) -> bool {
    shader_pairs(sides).any(|shaders| may_race(shaders) || mixes_derivatives(shaders))
        || sides[1].scene.stages().any(|bound| bound.shader.effects().may_stray)
}

/// The races of bytecode are the interpreter's to find.
fn may_race([_, port]: [&Shader; 2]) -> bool {
    port.stage() == Stage::Compute
        && port.dxbc().is_none()
        && !port.effects().uses_subgroups
        && port.effects().channels().next().is_some()
}

/// An original that leaves its derivatives to the driver allows any.
fn mixes_derivatives(sides: [&Shader; 2]) -> bool {
    let [theirs, ours] = sides.map(|side| &side.effects().derivatives);
    let is_fine = |kind: &Derivative| *kind == Derivative::Fine;
    theirs.iter().any(|&it| it != Derivative::Either)
        && theirs.union(ours).any(is_fine)
        && !theirs.union(ours).all(is_fine)
}

struct Rerun<'a> {
    engine: &'a Engine,
    options: &'a Options,
}

impl Rerun<'_> {
    fn shuffled(&self, trial: Trial, number: usize) -> Result<Option<Mismatch>, engine::Error> {
        let Trial { original, port } = trial;
        for order in [ThreadOrder::REVERSED, ThreadOrder::scattered(number)] {
            let shuffled = self.run(port, Perturbation::Shuffle, order)?;
            if let Some(sample) = self.difference(original, original, &shuffled)
                && self.difference(original, original, port).is_none()
                && self.is_steady(original, order)?
            {
                return Ok(Some(sample));
            }
        }
        Ok(None)
    }

    /// What the order changes in the original too is no fault of the port's. A GPU adds an order of its
    /// own to each run, so one does not show that.
    fn is_steady(&self, original: &Observed, order: ThreadOrder) -> Result<bool, engine::Error> {
        for order in [order].into_iter().chain((0..ORDERS).map(ThreadOrder::scattered)) {
            let shuffled = self.run(original, Perturbation::Shuffle, order)?;
            if self.difference(original, original, &shuffled).is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn coarsened(&self, trial: Trial) -> Result<Option<Mismatch>, engine::Error> {
        let Trial { original, port } = trial;
        if self.difference(original, original, port).is_some() {
            return Ok(None);
        }
        let run = |side| self.run(side, Perturbation::Coarse, ThreadOrder::default());
        Ok(self.difference(original, &run(original)?, &run(port)?))
    }

    fn clamped(&self, Trial { original, port }: Trial) -> Result<Option<Mismatch>, engine::Error> {
        let run = |side| self.run(side, Perturbation::Clamp, ThreadOrder::default());
        // An original that leaves its own strays to the driver gets the same treatment.
        let strays = original.shaders().any(|it| it.effects().may_stray);
        let clamped = strays.then(|| run(original)).transpose()?;
        let sample = self.difference(original, clamped.as_ref().unwrap_or(original), &run(port)?);
        let sample = sample.filter(|_| self.difference(original, original, port).is_none());
        let has_threads = original.shaders().any(|it| it.stage() == Stage::Compute);
        let is_chance =
            sample.is_some() && has_threads && !self.is_steady(original, ThreadOrder::REVERSED)?;
        Ok(sample.filter(|_| !is_chance))
    }

    fn run(
        &self,
        side: &Observed,
        perturbation: Perturbation,
        order: ThreadOrder,
    ) -> Result<Observed, engine::Error> {
        side.perturbed(self.engine, self.options, perturbation, order)
    }

    /// The worst gross difference between two runs, among the samples that `judged` defines.
    fn difference(
        &self,
        judged: &Observed,
        original: &Observed,
        port: &Observed,
    ) -> Option<Mismatch> {
        let mut original = original.clone();
        for (plane, judged) in original.planes.iter_mut().zip(&judged.planes) {
            plane.holes.clone_from(&judged.holes);
        }
        let setup = Arc::make_mut(&mut original.setup);
        for output in &mut setup.outputs {
            output.tolerance.get_or_insert(GLANCE);
            output.alpha_tolerance.get_or_insert(GLANCE);
        }
        // They stand in for a picture only where there is none.
        let has_outputs = !setup.outputs.is_empty();
        setup.vertex_outputs.take_if(|_| has_outputs);
        if let Some(vertices) = &mut setup.vertex_outputs {
            vertices.tolerance.get_or_insert(GLANCE);
        }
        let ruling = Ruling::at_first_sight(&Trial { original: &original, port }, self.options);
        let finding = &ruling.worst()?.finding;
        let sample = finding.statistics.max_over_tolerance()?;
        Some(Mismatch {
            output: finding.name.clone(),
            original: sample.original,
            port: sample.port,
        })
    }
}
