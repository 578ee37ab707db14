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

/// Whether the sides draw in reverse order, for each turn of a round. None is earlier on average.
const TURNS: [bool; 4] = [false, true, true, false];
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
struct Rounds {
    /// The time of each round, over all runs.
    totals: Vec<[Duration; 2]>,
    /// The fastest turn of each run.
    best: Vec<[Duration; 2]>,
}

/// Times rounds until each port's ratio is known closely, or until its time is up and it is known at
/// all. The original's turns serve all ports.
pub fn race(
    engine: &Engine,
    original: &TimedSide,
    ports: &[&TimedSide],
    time_limit: Duration,
) -> Result<Vec<Race>, engine::Error> {
    let start =
        |_| Rounds { totals: Vec::new(), best: vec![[Duration::MAX; 2]; original.setups.len()] };
    let mut rounds = Vec::from_iter(ports.iter().map(start));
    let (mut open, mut spent) = (Vec::from_iter(0..ports.len()), Duration::ZERO);
    while !open.is_empty() {
        let (sides, start) =
            ([original].into_iter().chain(open.iter().map(|&it| ports[it])), Instant::now());
        let fastest = round(engine, &Vec::from_iter(sides))?;
        // A port's time is that of its own turns and the original's.
        spent += start.elapsed() * 2 / fastest.len() as u32;
        for (&port, own) in open.iter().zip(&fastest[1..]) {
            rounds[port].add(&Vec::from_iter(fastest[0].iter().zip(own).map(|(&a, &b)| [a, b])));
        }
        open.retain(|&port| {
            let has_enough = rounds[port].totals.len() >= FEWEST_ROUNDS;
            rounds[port]
                .ratio()
                .is_none_or(|it| spent <= time_limit && !(has_enough && it.width() <= NARROW))
        });
    }
    let each = rounds.into_iter().zip(ports);
    Ok(each
        .map(|(rounds, &port)| rounds.finish([original, port], engine.device().clock()))
        .collect())
}

impl Rounds {
    fn add(&mut self, runs: &[[Duration; 2]]) {
        for (best, run) in self.best.iter_mut().zip(runs) {
            *best = [0, 1].map(|side| best[side].min(run[side]));
        }
        self.totals.push(total(runs));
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

/// For each side, its fastest turn in each run.
fn round(engine: &Engine, sides: &[&TimedSide]) -> Result<Vec<Vec<Duration>>, engine::Error> {
    let mut fastest = vec![vec![Duration::MAX; sides[0].setups.len()]; sides.len()];
    for (run, is_reversed) in (0..sides[0].setups.len()).flat_map(|run| TURNS.map(|it| (run, it))) {
        for nth in 0..sides.len() {
            let side = if is_reversed { sides.len() - 1 - nth } else { nth };
            fastest[side][run] =
                fastest[side][run].min(time(engine, &sides[side].setups[run])?.device);
        }
    }
    Ok(fastest)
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
