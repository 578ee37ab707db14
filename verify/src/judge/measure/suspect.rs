//! A sample that is beyond the floor, and what nudged runs have shown of it.

use super::{Round, Spot};
use crate::{
    judge::{Compared, Ruling},
    verdict::Basis,
};
use d3d11::Scalar;
use diff::{Comparison, Value};
use std::cmp::Ordering;

/// A sample's bound, as a multiple of how far its difference moved. A nudge is itself twice the
/// largest rounding error.
const BOUND_PER_SPREAD: f64 = 2.0;
/// A bound wider than this part of the value says little, and makes its sample unstable.
const WIDEST_STABLE_BOUND: f64 = 1e-3;
/// Two values within this part of each other took the same branches and texels, however far a nudge
/// throws them. It is a quarter of what the nearest wrong constant does.
const CLOSE: f64 = 4e-6;

/// The multiple for an unstable sample. Its few nudged values may all fall close together, as when
/// a coordinate moves by a whole period of a texture.
const UNSTABLE_BOUND_PER_SPREAD: f64 = 16.0;

/// The nudged runs, of 40, that must be free of a NaN of the port's for rounding to excuse it. A sum
/// that happens to cancel rarely does so again, while half of all nudges keep a root negative.
const RUNS_WITHOUT_NAN: u8 = 31;

/// A sample that is beyond the floor. A picture may have millions.
#[derive(Clone)]
pub struct Suspect {
    output: u32,
    pixel: u32,
    channel: u8,
    /// The nudged runs that it has been through.
    runs: u8,
    /// Those in which its NaN was gone, and the original as before.
    reprieves: u8,
    is_extreme: bool,
    /// The larger magnitude of its two values.
    size: f32,
    difference: f64,
    /// The furthest that a perturbation moved the difference.
    spread: f64,
}

impl Suspect {
    fn new(output: u32, comparison: &Comparison, pixel: usize, channel: usize) -> Self {
        let original =
            Value { scalar: comparison.scalar, bits: comparison.original[pixel][channel] };
        let port = Value { bits: comparison.port[pixel][channel], ..original };
        let sizes = [original, port].map(|it| it.number().abs() as f32);
        Self {
            size: sizes.into_iter().filter(|it| it.is_finite()).fold(0.0, f32::max),
            output,
            pixel: pixel as u32,
            channel: channel as u8,
            runs: 0,
            reprieves: 0,
            is_extreme: false,
            difference: difference(original, port.bits),
            spread: 0.0,
        }
    }

    pub fn is_stable(&self) -> bool {
        self.spread * BOUND_PER_SPREAD <= WIDEST_STABLE_BOUND * f64::from(self.size)
    }

    pub fn bound(&self) -> f64 {
        self.spread * if self.is_stable() { BOUND_PER_SPREAD } else { UNSTABLE_BOUND_PER_SPREAD }
    }

    pub fn is_open(&self) -> bool {
        self.difference.abs() > self.bound()
    }

    pub fn awaits(&self, round: &Round) -> bool {
        self.is_open()
            && match round {
                Round::Nudges(runs) => self.runs < runs.end,
                Round::Extremes => true,
            }
    }

    pub fn size(&self) -> f64 {
        self.size.into()
    }

    pub fn spot(&self) -> Spot {
        Spot {
            output: self.output as usize,
            pixel: self.pixel as usize,
            channel: self.channel.into(),
        }
    }

    /// The order in which a report names samples: by output, and then the worst first.
    pub fn rank(&self, other: &Self) -> Ordering {
        self.output
            .cmp(&other.output)
            .then(other.difference.abs().total_cmp(&self.difference.abs()))
    }

    /// Takes in that the programs themselves agree. A driver's own way to compute an operation may be
    /// as far off as any rounding, even where the programs have none.
    pub fn allow_close(&mut self) {
        if self.difference.abs() <= CLOSE * self.size() {
            self.spread = self.spread.max(self.difference.abs());
        }
    }

    /// Takes in one run of a round, given what the sides left without nudges. A run that was cut off
    /// has no words, and a side has none whose list came out shorter.
    pub fn weigh(
        &mut self,
        [original, port]: [Value; 2],
        again: Option<[Option<u32>; 2]>,
        round: &Round,
    ) {
        if !self.awaits(round) {
            return;
        }
        let is_extreme = matches!(round, Round::Extremes);
        self.runs += u8::from(!is_extreme);
        let Some(again) = again else { return };
        let plain = difference(original, port.bits);
        let numbers =
            again.map(|it| it.map_or(f64::NAN, |bits| Value { bits, ..original }.number()));
        let is_lone_nan = !is_extreme
            && port.number().is_nan()
            && (numbers[0] - original.number()).abs()
                <= WIDEST_STABLE_BOUND * original.number().abs();
        self.reprieves += u8::from(is_lone_nan && !numbers[1].is_nan());
        let moved = match again {
            _ if is_lone_nan && self.reprieves < RUNS_WITHOUT_NAN => 0.0,
            [Some(bits), Some(port)] => match difference(Value { bits, ..original }, port) {
                same if same == plain => 0.0,
                other => (other - plain).abs(),
            },
            _ => f64::INFINITY,
        };
        self.spread = self.spread.max(moved);
        self.is_extreme = is_extreme && !self.is_open();
    }
}

/// The port's value less the original's; infinite if NaN or infinity faces something else.
pub fn difference(original: Value, port: u32) -> f64 {
    let (original, port) = (original.number(), Value { bits: port, ..original }.number());
    if original == port || (original.is_nan() && port.is_nan()) {
        0.0
    } else if original.is_finite() && port.is_finite() {
        port - original
    } else {
        f64::INFINITY
    }
}

/// Each sample that is over tolerance, and whose tolerance is measured.
pub fn suspects(ruling: &Ruling) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for (output, compared) in (0..).zip(&ruling.outputs) {
        if compared.finding.statistics.is_within_tolerance() || !compared.measured.contains(&true) {
            continue;
        }
        let comparison = compared.comparison();
        let over = comparison.over_tolerance().filter(|&(_, channel)| compared.measured[channel]);
        over.for_each(|(pixel, channel)| {
            suspects.push(Suspect::new(output, &comparison, pixel, channel))
        });
    }
    suspects
}

/// The one of those that a report would name, if the figures point to one.
pub fn worst(ruling: &Ruling) -> Option<Suspect> {
    let (output, compared, sample) =
        (0..).zip(&ruling.outputs).find_map(|(output, compared)| {
            Some((output, compared, compared.finding.statistics.max_over_tolerance()?))
        })?;
    let pixel = sample.y as usize * compared.original.width as usize + sample.x as usize;
    compared.measured[sample.channel]
        .then(|| Suspect::new(output, &compared.comparison(), pixel, sample.channel))
}

/// Gives a suspect its bound, if it has been through any run.
pub fn bound(suspect: &Suspect, compared: &mut Compared) {
    if suspect.runs == 0 && !suspect.is_extreme {
        return;
    }
    let (pixel, channel) = (suspect.pixel as usize, usize::from(suspect.channel));
    let size = f64::from(suspect.size);
    // However wide its bound, a float on which the sides agree closely is evidence. An integer is
    // never close: if rounding flips it, it is unstable.
    let is_float = compared.original.scalar == Scalar::Float;
    let is_within = |part: f64| is_float && suspect.difference.abs() <= part * size;
    let (mut bound, mut is_stable) = (suspect.bound(), is_float && suspect.is_stable());
    if is_within(CLOSE) && !suspect.is_extreme {
        (bound, is_stable) = (bound.min(CLOSE * size), true);
    }
    if is_within(WIDEST_STABLE_BOUND) && !suspect.is_open() {
        (bound, is_stable) = (bound.min(WIDEST_STABLE_BOUND * size), true);
    }
    if !suspect.is_open() && (suspect.is_extreme || !is_stable) {
        let finding = &mut compared.finding;
        let counts = if suspect.is_extreme { &mut finding.extreme } else { &mut finding.unstable };
        counts[channel] += 1;
        return compared.exclude(pixel, channel);
    }
    // Rounded so that the comparison in floats agrees with the one made here.
    let rounded = if suspect.is_open() {
        (bound as f32).next_down().max(0.0)
    } else {
        (bound as f32).next_up()
    };
    compared.allow(pixel, channel, rounded);
    if let Basis::Measured { runs, widest } = &mut compared.finding.tolerance {
        *runs = (*runs).max(suspect.runs.into());
        *widest = if is_stable && bound > 0.0 { widest.max(bound / size) } else { *widest };
    }
}
