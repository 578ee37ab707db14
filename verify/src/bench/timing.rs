//! Times a port against its original on a machine that may be busy.
//!
//! The sides take turns, so that both meet the same conditions. Of a few turns the fastest counts,
//! since a disturbance only ever adds time. The median over many such rounds removes the rest.

use super::{Interval, Times};
use crate::engine::{self, Engine, Request};
use casefile::Setup;
use runtime::{Clock, Timing};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Who draws when, within a round. Neither side is earlier on average.
const TURNS: [usize; 8] = [0, 1, 1, 0, 1, 0, 0, 1];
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
            let (first, later) = (time(engine, setup)?, time(engine, setup)?);
            // lavapipe compiles a pipeline when it first draws with it.
            if !first.compile.is_zero() {
                compile += first.compile + first.device.saturating_sub(later.device);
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

/// Times rounds until the ratio is known closely, or until time is up and it is known at all.
pub fn race(
    engine: &Engine,
    sides: [&TimedSide; 2],
    time_limit: Duration,
) -> Result<Race, engine::Error> {
    let start = Instant::now();
    let mut best = vec![[Duration::MAX; 2]; sides[0].setups.len()];
    let mut rounds = Vec::new();
    let ratio = loop {
        let turns = round(engine, sides)?;
        for (best, turn) in best.iter_mut().zip(&turns) {
            *best = [0, 1].map(|side| best[side].min(turn[side]));
        }
        rounds.push(total(&turns));
        let ratios = rounds.iter().map(|[original, port]| port.div_duration_f64(*original));
        let Some(ratio) = Interval::of(ratios) else { continue };
        let is_settled = rounds.len() >= FEWEST_ROUNDS && ratio.width() <= NARROW;
        if is_settled || start.elapsed() > time_limit {
            break ratio;
        }
    };
    let usual = [0, 1].map(|side| {
        rounds.sort_by_key(|round| round[side]);
        rounds[rounds.len() / 2][side]
    });
    let best = total(&best);
    // A wait that both sides share pulls their ratio towards 1. The best turns have least of it.
    let is_overloaded = engine.device().clock() == Clock::Device
        && (0..2).any(|side| usual[side] > best[side].mul_f64(OVERLOADED));
    let unhindered = best[1].div_duration_f64(best[0]);
    Ok(Race {
        times: [0, 1].map(|side| Times {
            compile_ms: milliseconds(sides[side].compile),
            draw_ms: milliseconds(usual[side]),
        }),
        ratio: if is_overloaded { ratio.including(unhindered) } else { ratio },
        rounds: rounds.len(),
    })
}

/// For each run, the fastest turn of each side.
fn round(engine: &Engine, sides: [&TimedSide; 2]) -> Result<Vec<[Duration; 2]>, engine::Error> {
    let mut runs = vec![[Duration::MAX; 2]; sides[0].setups.len()];
    for (run, fastest) in runs.iter_mut().enumerate() {
        for side in TURNS {
            fastest[side] = fastest[side].min(time(engine, &sides[side].setups[run])?.device);
        }
    }
    Ok(runs)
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
