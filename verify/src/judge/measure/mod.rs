//! Measures how much of a difference rounding can explain.
//!
//! Both sides run again with each inexact result nudged. What they compute alike is nudged alike and
//! cancels, so the difference between them moves only by the rounding of what they compute in
//! different ways. A difference that rounding caused is no larger than that movement.

use super::{Basis, Observed, Options, Ruling, Trial, observe};
use crate::engine::{self, Engine, Nudge, Perturbation, Request};
use d3d11::Scene;
use diff::Value;
use rustc_hash::FxHashMap;
use std::{
    collections::{BTreeSet, hash_map::Entry},
    ops::Range,
    sync::Arc,
};

/// A sample's bound, as a multiple of how far its difference moved. A nudge is itself twice the
/// largest rounding error.
const BOUND_PER_SPREAD: f64 = 2.0;
/// A bound wider than this part of the value says little, and makes its sample unstable.
const WIDEST_STABLE_BOUND: f64 = 1e-3;
/// The runs that every suspect gets.
const FIRST_RUNS: Range<u32> = 0..4;
/// The runs that a difference must also survive. A nudge flips an unstable branch in a third of
/// runs or more, so one is blamed less than once in ten million times.
const FURTHER_RUNS: [Range<u32>; 3] = [4..8, 8..16, 16..40];
/// The trials that are confirmed at a time.
const CONFIRMED_TOGETHER: usize = 8;
/// The bytes of readback in flight.
const BATCH_BYTES: usize = 32 << 20;

/// A sample that is beyond the floor.
struct Suspect {
    output: usize,
    pixel: usize,
    channel: usize,
    difference: f64,
    /// The furthest that a perturbation moved the difference.
    spread: f64,
    is_extreme: bool,
}

impl Suspect {
    fn is_explained(&self) -> bool {
        self.difference.abs() <= self.spread * BOUND_PER_SPREAD
    }
}

/// A trial with suspects.
struct Inquiry<'a> {
    trial: Trial<'a>,
    ruling: &'a mut Ruling,
    suspects: Vec<Suspect>,
    /// The constants that both sides hold, which are not nudged.
    constants: Arc<BTreeSet<u32>>,
    runs: u32,
}

enum Round {
    Nudges(Range<u32>),
    Extremes,
}

pub fn measure(
    engine: &Engine,
    trials: &[Trial],
    rulings: &mut [Ruling],
    options: &Options,
) -> Result<(), engine::Error> {
    let mut inquiries = Vec::new();
    let mut shared = FxHashMap::default();
    for (&trial, ruling) in trials.iter().zip(rulings) {
        let suspects = suspects(ruling);
        if !suspects.is_empty() {
            let shaders = [trial.original, trial.port]
                .map(|side| stages(&side.setup.scene).map(Arc::as_ptr).collect::<BTreeSet<_>>());
            let constants = match shared.entry(shaders) {
                Entry::Occupied(known) => Arc::clone(known.get()),
                Entry::Vacant(new) => Arc::clone(new.insert(shared_constants(trial)?)),
            };
            inquiries.push(Inquiry { trial, ruling, suspects, constants, runs: 0 });
        }
    }
    let rerun = |inquiries: &mut [Inquiry], round| rerun(engine, inquiries, &round, options);

    rerun(&mut inquiries, Round::Nudges(FIRST_RUNS))?;
    inquiries.sort_by(|a, b| b.excess().total_cmp(&a.excess()));
    let mut confirmed = false;
    for group in inquiries.chunks_mut(CONFIRMED_TOGETHER) {
        if !confirmed {
            for runs in FURTHER_RUNS.into_iter().filter(|_| options.confirm) {
                rerun(group, Round::Nudges(runs))?;
            }
            if options.excuse_extremes && options.confirm {
                rerun(group, Round::Extremes)?;
            }
        }
        group.iter_mut().for_each(|inquiry| inquiry.close(!confirmed));
        confirmed |= options.stop_at_first && group.iter().any(Inquiry::is_open);
    }
    Ok(())
}

fn stages<S>(scene: &Scene<S>) -> impl Iterator<Item = &S> {
    scene.passes.iter().flat_map(|pass| pass.stages()).map(|bound| &bound.shader)
}

/// The magnitudes of the constants that both sides hold.
fn shared_constants(trial: Trial) -> Result<Arc<BTreeSet<u32>>, engine::Error> {
    let [original, port] = [trial.original, trial.port].map(|side| {
        let scene = shaders::lower(&side.setup.scene)?;
        let mut seen = BTreeSet::new();
        let mut constants = BTreeSet::new();
        for module in stages(&scene).filter(|it| seen.insert(Arc::as_ptr(it))) {
            constants.extend(
                shaders::instrument::constants(module)?.iter().map(|bits| bits & 0x7FFF_FFFF),
            );
        }
        Ok::<_, engine::Error>(constants)
    });
    Ok(Arc::new(&original? & &port?))
}

/// Runs both sides of each open inquiry again.
fn rerun(
    engine: &Engine,
    inquiries: &mut [Inquiry],
    round: &Round,
    options: &Options,
) -> Result<(), engine::Error> {
    let runs = match round {
        Round::Nudges(runs) => runs.clone(),
        Round::Extremes => 0..1,
    };
    let open = inquiries.iter().enumerate().filter(|(_, inquiry)| inquiry.is_open());
    let work: Vec<_> = open
        .flat_map(|(index, inquiry)| runs.clone().map(move |run| (index, inquiry.trial, run)))
        .collect();
    let bytes = |trial: Trial| {
        trial.original.planes.iter().map(|plane| 2 * size_of_val(plane.texels())).sum::<usize>()
    };
    let largest = work.iter().map(|&(_, trial, _)| bytes(trial)).max().unwrap_or(0);
    for batch in work.chunks((BATCH_BYTES / largest.max(1)).max(1)) {
        let originals =
            batch.iter().map(|&(index, trial, run)| (&trial.original.setup, index, run));
        let sides: Vec<_> = originals
            .chain(batch.iter().map(|&(index, trial, run)| (&trial.port.setup, index, run)))
            .collect();
        let requests: Vec<_> = sides
            .iter()
            .map(|&(setup, index, run)| {
                let perturbation = Some(match round {
                    Round::Nudges(_) => Perturbation::Rounding(inquiries[index].constants.clone()),
                    Round::Extremes => Perturbation::Extremes,
                });
                Request {
                    perturbation,
                    nudge: Nudge::of_run(run),
                    ..observe::request(setup, options)
                }
            })
            .collect();
        let readbacks = engine.run(&requests)?;
        let observed: Vec<_> = sides
            .iter()
            .zip(readbacks)
            .map(|((setup, ..), readback)| Observed::new(setup, readback))
            .collect();
        let (originals, ports) = observed.split_at(batch.len());
        for ((&(index, ..), original), port) in batch.iter().zip(originals).zip(ports) {
            inquiries[index].weigh(Trial { original, port }, matches!(round, Round::Extremes));
        }
    }
    Ok(())
}

/// The port's value less the original's; infinite if NaN or infinity faces something else.
fn difference(original: Value, port: u32) -> f64 {
    let (original, port) = (original.number(), Value { bits: port, ..original }.number());
    if original == port || (original.is_nan() && port.is_nan()) {
        0.0
    } else if original.is_finite() && port.is_finite() {
        port - original
    } else {
        f64::INFINITY
    }
}

fn suspects(ruling: &Ruling) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for (output, compared) in ruling.outputs.iter().enumerate() {
        if compared.finding.statistics.is_within_tolerance() || !compared.measured.contains(&true) {
            continue;
        }
        let comparison = compared.comparison();
        suspects.extend(
            comparison.over_tolerance().filter(|&(_, channel)| compared.measured[channel]).map(
                |(pixel, channel)| {
                    let sample = comparison.sample(pixel, channel);
                    Suspect {
                        output,
                        pixel,
                        channel,
                        difference: difference(sample.original, sample.port.bits),
                        spread: 0.0,
                        is_extreme: false,
                    }
                },
            ),
        );
    }
    suspects
}

impl Inquiry<'_> {
    fn is_open(&self) -> bool {
        !self.suspects.iter().all(Suspect::is_explained)
    }

    /// The part of its suspects that is still unexplained.
    fn excess(&self) -> f64 {
        self.suspects.iter().filter(|it| !it.is_explained()).count() as f64
            / self.suspects.len() as f64
    }

    fn weigh(&mut self, again: Trial, is_extreme: bool) {
        self.runs += u32::from(!is_extreme);
        if again.original.cut_off || again.port.cut_off {
            return;
        }
        let planes: Vec<_> = self
            .ruling
            .outputs
            .iter()
            .map(|compared| {
                // A side that cannot run again, such as a reference image, stays as it is.
                [(again.original, &compared.original), (again.port, &compared.port)]
                    .map(|(side, first)| side.plane(&first.name).unwrap_or(first))
            })
            .collect();
        for suspect in &mut self.suspects {
            let [original, port] = planes[suspect.output];
            let moved =
                match (original.texels().get(suspect.pixel), port.texels().get(suspect.pixel)) {
                    (Some(a), Some(b)) => match difference(
                        Value { scalar: original.scalar, bits: a[suspect.channel] },
                        b[suspect.channel],
                    ) {
                        same if same == suspect.difference => 0.0,
                        other => (other - suspect.difference).abs(),
                    },
                    _ => f64::INFINITY,
                };
            let was_explained = suspect.is_explained();
            if !(is_extreme && was_explained) {
                suspect.spread = suspect.spread.max(moved);
                suspect.is_extreme = is_extreme && suspect.is_explained();
            }
        }
    }

    /// Gives each suspect its bound, and counts again.
    fn close(&mut self, is_final: bool) {
        self.ruling.is_final = is_final;
        for suspect in &self.suspects {
            let Suspect { pixel, channel, .. } = *suspect;
            let compared = &mut self.ruling.outputs[suspect.output];
            let size = Value {
                scalar: compared.original.scalar,
                bits: compared.original.texels()[pixel][channel],
            }
            .number()
            .abs();
            let bound = suspect.spread * BOUND_PER_SPREAD;
            let is_stable = bound <= WIDEST_STABLE_BOUND * size && size.is_finite();
            if suspect.is_explained() && (suspect.is_extreme || !is_stable) {
                let counts = if suspect.is_extreme {
                    &mut compared.finding.extreme
                } else {
                    &mut compared.finding.unstable
                };
                counts[channel] += 1;
                compared.exclude(pixel, channel);
                continue;
            }
            // Rounded so that the comparison in floats agrees with the one made here.
            let rounded = if suspect.is_explained() {
                (bound as f32).next_up()
            } else {
                (bound as f32).next_down().max(0.0)
            };
            compared.allow(pixel, channel, rounded);
            if let Basis::Measured { runs, widest } = &mut compared.finding.tolerance {
                *runs = self.runs;
                *widest = if is_stable && bound > 0.0 { widest.max(bound / size) } else { *widest };
            }
        }
        self.ruling.outputs.iter_mut().for_each(super::Compared::count);
    }
}
