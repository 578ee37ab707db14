//! Makes nudged runs on the CPU, where they need no pipeline of their own.
//!
//! Compiling a nudged pipeline takes lavapipe several times as long as all the rest of a check. The CPU
//! settles a suspect where it computes what the device did, and the device measures the others. Behind a
//! proof it also sets aside an unstable one, which no two machines compute alike.

use super::{
    FIRST_RUNS, FURTHER_RUNS, Round,
    inquiry::Inquiry,
    suspect::{Suspect, difference},
};
use crate::judge::{Options, Ruling};
use analysis::rounding::Run;
use d3d11::Scalar;
use diff::Value;

/// A difference must be this many times its bound, and more while few runs have measured that. One that
/// is less may be the rounding of an operation which the driver computes in its own way.
const CLEAR: f64 = 4.0;
const CLEAR_AT_FIRST: f64 = 16.0;
/// The part of its value by which the CPU may be off, as it is where it filters a texture.
const NEAR: f64 = 1e-2;

/// One sample of a [`Ruling`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    /// An index into its outputs.
    pub output: usize,
    /// An index into that one's texels.
    pub pixel: usize,
    /// From 0 to 3.
    pub channel: usize,
}

/// What the original and the port leave in a sample, in each of some runs. A run that does not end has `None`.
pub type Reruns = Vec<Option<[u32; 2]>>;

/// Computes samples of trials on the CPU.
pub trait Simulator {
    /// `None` for a spot that it cannot compute, or not in good time.
    fn run(
        &mut self,
        trial: usize,
        ruling: &Ruling,
        spots: &[Spot],
        runs: &[Run],
    ) -> Vec<Option<Reruns>>;
}

/// A copy of a suspect, which takes in the CPU's runs.
struct Shadow {
    index: usize,
    suspect: Suspect,
    /// What the device gave, and what the CPU's plain run did.
    seen: [Value; 2],
    plain: [Value; 2],
    /// The rounds that it has been through.
    rounds: usize,
}

impl Shadow {
    /// Whether its bound can be trusted. A wide one sets a sample aside, and has to be that sample's own.
    fn is_faithful(&self) -> bool {
        let is_near = |(seen, plain): (&Value, &Value)| {
            let gap = difference(*seen, plain.bits).abs();
            gap == 0.0 || gap <= NEAR * self.suspect.size() + self.suspect.bound()
        };
        self.suspect.is_stable() || self.seen.iter().zip(&self.plain).all(is_near)
    }

    /// Takes in the runs of a round.
    fn weigh(&mut self, reruns: Reruns, round: &Round, excuses_extremes: bool) {
        let [seen, plain] = self.differences();
        // A difference that is not in the programs comes from an operation that the driver computes in its own
        // way, such as `mix`. What the sides have alike does not cancel then, so only one of them is nudged.
        let is_drivers = plain == 0.0 || plain.abs() < seen.abs() / 4.0;
        // A driver may also take it that no value is infinite, and so make a number of one.
        let is_wild = [self.seen[0], self.plain[0]].iter().all(|it| !it.number().is_finite());
        if is_drivers && is_wild && excuses_extremes {
            self.suspect.weigh(self.plain, Some([None; 2]), round);
        }
        for (run, mut again) in reruns.into_iter().enumerate() {
            let still = 1 - run / 2 % 2;
            again
                .iter_mut()
                .filter(|_| is_drivers)
                .for_each(|it| it[still] = self.plain[still].bits);
            self.suspect.weigh(self.plain, again.map(|it| it.map(Some)), round);
        }
        if plain == 0.0 && self.seen[0].scalar == Scalar::Float {
            self.suspect.allow_close();
        }
        self.rounds += 1;
    }

    /// That of the device, and that of the CPU.
    fn differences(&self) -> [f64; 2] {
        [self.seen, self.plain].map(|[original, port]| difference(original, port.bits))
    }

    /// Whether the CPU shows the same difference, and rounding comes nowhere near it.
    fn is_clear(&self, margin: f64) -> bool {
        let [seen, plain] = self.differences();
        let is_float = self.seen[0].scalar == Scalar::Float;
        let is_same = seen == plain || (is_float && (0.5..=2.0).contains(&(seen / plain)));
        is_same && seen.abs() > margin * self.suspect.bound()
    }
}

/// Explains those suspects of a trial that it can, and says whether it has confirmed one.
pub fn settle(
    inquiry: &mut Inquiry,
    trial: usize,
    simulator: &mut dyn Simulator,
    options: &Options,
) -> bool {
    let mut rounds = vec![Round::Nudges(0..FIRST_RUNS[1].end)];
    if options.confirm {
        rounds.extend(FURTHER_RUNS.map(Round::Nudges));
        rounds.extend(options.excuse_extremes.then_some(Round::Extremes));
    }
    let (mut shadows, margin) =
        (shadows(inquiry, trial, simulator), if options.confirm { CLEAR } else { CLEAR_AT_FIRST });
    let is_confirmed = loop {
        // One sample that survives is proof enough. It is the one that a report would name.
        let is_waiting = |it: &&mut Shadow| it.suspect.is_open() && it.rounds < rounds.len();
        if shadows.iter().any(|it| it.rounds == rounds.len() && it.is_clear(margin)) {
            break true;
        }
        let mut heard = Vec::from_iter(shadows.iter_mut().filter(is_waiting));
        let clear =
            (0..heard.len()).filter(|&it| heard[it].rounds > 0 && heard[it].is_clear(margin));
        if let Some(worst) = clear.min_by(|&a, &b| heard[a].suspect.rank(&heard[b].suspect)) {
            heard = vec![heard.swap_remove(worst)];
        }
        let Some(next) = heard.iter().map(|it| it.rounds).min() else { break false };
        heard.retain(|it| it.rounds == next);
        let runs = match &rounds[next] {
            Round::Nudges(runs) => runs.clone().map(Run::Nudged).collect(),
            Round::Extremes => vec![Run::Extremes],
        };
        let spots = Vec::from_iter(heard.iter().map(|it| it.suspect.spot()));
        for (shadow, reruns) in
            heard.into_iter().zip(simulator.run(trial, inquiry.ruling, &spots, &runs))
        {
            match reruns {
                Some(reruns) => shadow.weigh(reruns, &rounds[next], options.excuse_extremes),
                None => return false,
            }
        }
    };
    for shadow in shadows {
        if is_confirmed
            || (!shadow.suspect.is_open() && (options.is_proved || shadow.is_faithful()))
        {
            inquiry.suspects[shadow.index] = shadow.suspect;
        }
    }
    is_confirmed
}

fn shadows(inquiry: &Inquiry, trial: usize, simulator: &mut dyn Simulator) -> Vec<Shadow> {
    let spots = Vec::from_iter(inquiry.suspects.iter().map(Suspect::spot));
    let plain = simulator.run(trial, inquiry.ruling, &spots, &[Run::Plain]);
    let each = plain.into_iter().zip(spots).enumerate().filter_map(|(index, (reruns, spot))| {
        let seen = inquiry.values(spot);
        let plain = reruns?[0]?.map(|bits| Value { bits, ..seen[0] });
        // Whether rounding excuses a NaN of the port's can be told only from runs that start with it.
        let is_lost = seen[1].number().is_nan() && !plain[1].number().is_nan();
        (!is_lost).then(|| Shadow {
            index,
            suspect: inquiry.suspects[index].clone(),
            seen,
            plain,
            rounds: 0,
        })
    });
    each.collect()
}
