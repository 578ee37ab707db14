//! Finds the samples on which the original does not agree with itself.
//!
//! Only bytecode has the interpreter to tell what is undefined, and that sees one order of threads.
//! So before a trial counts as a failure, the device runs the original again.

use super::{Error, plan::Plan};
use crate::{
    engine::{Engine, Perturbation, ThreadOrder},
    judge::{self, Observed, Plane},
};
use d3d11::Stage;

const PLAIN_RUNS: usize = 2;

/// Marks as undefined each sample of `original` that another run changes, and says whether there
/// was one. A `port` that is the same program is such a run.
pub fn leave_out_unrepeatable(
    engine: &Engine,
    plan: &Plan,
    terms: &judge::Options,
    original: &mut Observed,
    port: &Observed,
) -> Result<bool, Error> {
    let shader = &plan.sides[0];
    let mut runs = judge::observe(engine, vec![original.setup.clone(); PLAIN_RUNS], terms)?;
    if plan.stage == Stage::Compute && shader.dxbc().is_none() && !shader.effects().uses_subgroups {
        for order in [ThreadOrder::REVERSED, ThreadOrder::scattered(0)] {
            runs.push(original.perturbed(engine, terms, Perturbation::Shuffle, order)?);
        }
    }
    runs.extend(plan.is_same_program().then(|| port.clone()));
    let mut is_changed = false;
    for run in runs.iter().filter(|it| it.cut_off.is_none()) {
        for (plane, again) in original.planes.iter_mut().zip(&run.planes) {
            is_changed |= leave_out_changes(plane, again);
        }
    }
    Ok(is_changed)
}

fn leave_out_changes(plane: &mut Plane, again: &Plane) -> bool {
    if plane.texels().len() != again.texels().len() {
        return std::mem::replace(&mut plane.undefined, plane.channels) != plane.channels;
    }
    let texels = plane.texels().iter().zip(again.texels()).enumerate();
    let changed = texels.flat_map(|(pixel, (first, second))| {
        (0..4).filter(|&channel| first[channel] != second[channel]).map(move |it| (pixel, it))
    });
    let (changed, before) = (Vec::from_iter(changed), plane.holes.len());
    plane.holes.extend(changed);
    plane.holes.len() > before
}
