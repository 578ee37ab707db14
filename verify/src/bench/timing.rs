//! Times ports against their original on a machine that may be busy.
//!
//! The sides take turns, so that all meet the same conditions. Of a few turns the fastest counts,
//! since a disturbance only ever adds time. The median over many such rounds removes the rest.

use super::{Interval, Times};
use crate::engine::{self, Engine, Request};
use casefile::Setup;
use runtime::{Clock, Timing};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// The draws of a side in a row. All but the first find its data in the caches.
const DRAWS: usize = 2;
/// Timing ends once the ratio's interval is this narrow.
const NARROW: f64 = 0.03;
/// Fewer rounds would all fall within one passing state of the machine.
const FEWEST_ROUNDS: usize = 20;
/// When the usual time is this many times the best, even the fastest turns have had to wait.
const OVERLOADED: f64 = 1.5;
/// Stands in for a time that the device's clock cannot resolve, so that ratios stay finite.
const SHORTEST: Duration = Duration::from_nanos(1);

/// One side, with its pipelines built.
pub struct TimedSide {
    /// A setup for each run.
    pub setups: Vec<Arc<Setup>>,
    compile: Duration,
}

impl TimedSide {
    pub fn warm_up(engine: &Engine, setups: Vec<Arc<Setup>>) -> Result<Self, engine::Error> {
        let mut compile = Duration::ZERO;
        for setup in &setups {
            let first = time(engine, setup)?;
            // lavapipe compiles a pipeline when it first draws with it.
            if !first.compile.is_zero() {
                compile += first.compile + first.device.saturating_sub(time(engine, setup)?.device);
            }
        }
        Ok(Self { setups, compile })
    }
}

/// The times of the original and of the port.
pub struct Race {
    pub times: [Times; 2],
    pub ratio: Interval,
    pub rounds: usize,
}

/// What the rounds so far have shown of the original and one port.
#[derive(Clone)]
struct Rounds {
    /// The time of each round, over all runs.
    totals: Vec<[Duration; 2]>,
    /// The fastest turn of each run.
    best: Vec<[Duration; 2]>,
    /// On the turns of both.
    spent: Duration,
}

/// What one side did in a round.
#[derive(Clone)]
struct Turns {
    /// For each run.
    fastest: Vec<Duration>,
    spent: Duration,
}

/// Times rounds until each port's ratio is known closely, or until its time is up and it is known at
/// all. The original's turns serve all ports.
pub fn race(
    engine: &Engine,
    original: &TimedSide,
    ports: &[&TimedSide],
    time_limit: Duration,
) -> Result<Vec<Race>, engine::Error> {
    let best = vec![[Duration::MAX; 2]; original.setups.len()];
    let mut rounds = vec![Rounds { totals: Vec::new(), best, spent: Duration::ZERO }; ports.len()];
    let mut open = Vec::from_iter(0..ports.len());
    while !open.is_empty() {
        let sides = [original].into_iter().chain(open.iter().map(|&it| ports[it]));
        let turns = round(engine, &Vec::from_iter(sides))?;
        for (&port, own) in open.iter().zip(&turns[1..]) {
            rounds[port].add([&turns[0], own]);
        }
        open.retain(|&port| !rounds[port].is_over(time_limit));
    }
    let each = rounds.into_iter().zip(ports);
    Ok(each
        .map(|(rounds, &port)| rounds.finish([original, port], engine.device().clock()))
        .collect())
}

impl Rounds {
    fn add(&mut self, [original, port]: [&Turns; 2]) {
        let runs =
            Vec::from_iter(original.fastest.iter().zip(&port.fastest).map(|(&a, &b)| [a, b]));
        for (best, run) in self.best.iter_mut().zip(&runs) {
            *best = [0, 1].map(|side| best[side].min(run[side]));
        }
        self.totals.push(total(&runs));
        self.spent += original.spent + port.spent;
    }

    fn is_over(&self, time_limit: Duration) -> bool {
        let has_enough = self.totals.len() >= FEWEST_ROUNDS;
        self.ratio()
            .is_some_and(|it| self.spent > time_limit || (has_enough && it.width() <= NARROW))
    }

    fn ratio(&self) -> Option<Interval> {
        Interval::of(self.totals.iter().map(|[original, port]| port.div_duration_f64(*original)))
    }

    fn finish(mut self, sides: [&TimedSide; 2], clock: Clock) -> Race {
        let (ratio, best) =
            (self.ratio().expect("rounds go on until there is one"), total(&self.best));
        let usual = [0, 1].map(|side| {
            self.totals.sort_by_key(|round| round[side]);
            self.totals[self.totals.len() / 2][side]
        });
        // A wait that both sides share pulls their ratio towards 1. The best turns have least of it.
        let is_overloaded = clock == Clock::Device
            && (0..2).any(|side| usual[side] > best[side].mul_f64(OVERLOADED));
        let unhindered = best[1].div_duration_f64(best[0]);
        Race {
            times: [0, 1].map(|side| Times {
                compile_ms: milliseconds(sides[side].compile),
                draw_ms: milliseconds(usual[side]),
            }),
            ratio: if is_overloaded { ratio.including(unhindered) } else { ratio },
            rounds: self.totals.len(),
        }
    }
}

/// In each run the sides draw forwards and then backwards, so that none is earlier on average.
fn round(engine: &Engine, sides: &[&TimedSide]) -> Result<Vec<Turns>, engine::Error> {
    let (runs, order) = (sides[0].setups.len(), (0..sides.len()).chain((0..sides.len()).rev()));
    let mut turns =
        vec![Turns { fastest: vec![Duration::MAX; runs], spent: Duration::ZERO }; sides.len()];
    for run in 0..runs {
        for side in order.clone().flat_map(|it| [it; DRAWS]) {
            let (own, start) = (&mut turns[side], Instant::now());
            own.fastest[run] = own.fastest[run].min(time(engine, &sides[side].setups[run])?.device);
            own.spent += start.elapsed();
        }
    }
    Ok(turns)
}

fn total(runs: &[[Duration; 2]]) -> [Duration; 2] {
    [0, 1].map(|side| runs.iter().map(|run| run[side]).sum::<Duration>().max(SHORTEST))
}

fn time(engine: &Engine, setup: &Setup) -> Result<Timing, engine::Error> {
    Ok(engine.run_timed(&[Request::new(&setup.scene, Vec::new())])?.1)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
