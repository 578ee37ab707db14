//! Measures how much of a difference rounding can explain.
//!
//! Both sides run again with each inexact result nudged. What they compute alike is nudged alike and
//! cancels, so the difference between them moves only by the rounding of what they compute in
//! different ways. A difference that rounding caused is no larger than that movement.

mod constants;
mod inquiry;
mod scope;
mod simulation;
mod suspect;

pub use simulation::{Reruns, Simulator, Spot};

use super::{Observed, Options, Ruling, Trial, observe};
use crate::engine::{self, Engine, Nudge, Perturbation, Request};
use constants::KnownConstants;
use d3d11::Scene;
use inquiry::Inquiry;
use std::ops::Range;

/// The runs that every suspect gets, until one explains it.
const FIRST_RUNS: [Range<u8>; 2] = [0..2, 2..4];
/// The runs that a difference must also survive. A nudge flips an unstable branch in a third of
/// runs or more, so one is blamed less than once in ten million times.
const FURTHER_RUNS: [Range<u8>; 3] = [4..8, 8..16, 16..40];
/// The trials that are confirmed at a time.
const CONFIRMED_TOGETHER: usize = 8;
/// The same, on the CPU.
const SIMULATED_TOGETHER: usize = 4;
/// The bytes of readback in flight.
const BATCH_BYTES: usize = 16 << 20;

enum Round {
    Nudges(Range<u8>),
    Extremes,
}

pub fn measure(
    engine: &Engine,
    trials: &[Trial],
    rulings: &mut [Ruling],
    options: &Options,
    simulator: Option<&mut dyn Simulator>,
) -> Result<(), engine::Error> {
    let (each, lists_all) =
        (trials.iter().zip(rulings).enumerate(), options.bound_all || simulator.is_some());
    let each = each
        .filter_map(|(at, (&trial, ruling))| Some((at, Inquiry::new(trial, ruling, lists_all)?)));
    let (numbers, mut inquiries): (Vec<_>, Vec<_>) = each.unzip();
    if let Some(simulator) = simulator {
        let mut confirmed = 0;
        for (inquiry, trial) in inquiries.iter_mut().zip(numbers) {
            let is_confirmed = confirmed < SIMULATED_TOGETHER
                && simulation::settle(inquiry, trial, simulator, options);
            inquiry.ruling.is_simulated = is_confirmed;
            confirmed += usize::from(is_confirmed);
        }
        if confirmed > 0 || !options.nudges_on_device {
            inquiries.iter_mut().for_each(|it| it.close(it.ruling.is_simulated));
            return Ok(());
        }
    }
    let mut constants = KnownConstants::default();
    let mut hold = |inquiries: &mut [Inquiry], rounds: &[Round]| {
        rounds.iter().try_for_each(|round| rerun(engine, inquiries, round, &mut constants, options))
    };
    if options.bound_all {
        hold(&mut inquiries, &FIRST_RUNS.map(Round::Nudges))?;
        inquiries.sort_by_cached_key(|inquiry| std::cmp::Reverse(inquiry.excess().to_bits()));
    }
    let mut rounds = Vec::from(FIRST_RUNS.map(Round::Nudges));
    if options.confirm {
        rounds.extend(FURTHER_RUNS.map(Round::Nudges));
        rounds.extend(options.excuse_extremes.then_some(Round::Extremes));
    }
    let mut confirmed = false;
    for group in inquiries.chunks_mut(CONFIRMED_TOGETHER) {
        if !confirmed {
            // One sample that survives is proof enough, and needs only a few pixels drawn.
            group.iter_mut().for_each(Inquiry::call_witness);
            hold(group, &rounds)?;
            group.iter_mut().for_each(Inquiry::hear_the_rest);
            hold(group, &rounds)?;
        }
        group.iter_mut().for_each(|inquiry| inquiry.close(!confirmed));
        confirmed |= options.stop_at_first && group.iter().any(Inquiry::is_open);
    }
    Ok(())
}

fn stages<S>(scene: &Scene<S>) -> impl Iterator<Item = &S> {
    scene.stages().map(|bound| &bound.shader)
}

/// Runs both sides again, for each inquiry that awaits the round.
fn rerun(
    engine: &Engine,
    inquiries: &mut [Inquiry],
    round: &Round,
    constants: &mut KnownConstants,
    options: &Options,
) -> Result<(), engine::Error> {
    let (mut work, mut largest) = (Vec::new(), 1);
    for (index, inquiry) in inquiries.iter().enumerate() {
        let Some(scope) = inquiry.scope(round) else { continue };
        let Trial { original, port } = inquiry.trial;
        let setups = [original, port].map(|side| scope.narrow(&side.setup));
        let (runs, perturbation) = match round {
            Round::Nudges(runs) => {
                (runs.clone(), Perturbation::Rounding(constants.of(inquiry.trial)?))
            }
            Round::Extremes => (0..1, Perturbation::Extremes),
        };
        work.extend(
            runs.map(|run| {
                (index, setups.clone(), perturbation.clone(), Nudge::of_run(run.into()))
            }),
        );
        largest = largest.max(original.planes.iter().map(|it| 2 * size_of_val(it.texels())).sum());
    }
    for batch in work.chunks((BATCH_BYTES / largest).max(1)) {
        let requests = batch.iter().flat_map(|(_, setups, perturbation, nudge)| {
            setups.iter().map(|setup| Request {
                perturbation: Some(perturbation.clone()),
                nudge: *nudge,
                ..observe::request(setup, options)
            })
        });
        let setups = batch.iter().flat_map(|(_, setups, ..)| setups);
        let readbacks = engine.run(&requests.collect::<Vec<_>>())?;
        let observed: Vec<_> =
            setups.zip(readbacks).map(|(setup, it)| Observed::new(setup, it)).collect();
        for ((index, ..), [original, port]) in batch.iter().zip(observed.as_chunks().0) {
            inquiries[*index].weigh(Trial { original, port }, round);
        }
    }
    Ok(())
}
