//! The processor time of a proof, from two loaded shaders to its open places.

use crate::{Options, attempt, generate::Recipe, library::Library, sets::Trial};
use analysis::prove::{Place, Proof};
use cpu_time::ProcessTime;
use dxparity::verify::pair;
use shaders::{Shader, Source};
use std::{sync::Arc, time::Duration};

const LENGTHS: [usize; 3] = [500, 5_000, 50_000];

fn timed(sides: [&Shader; 2]) -> Option<(Duration, Proof)> {
    let start = ProcessTime::now();
    let (_, proof) = attempt(sides, |_| {})?;
    Some((start.elapsed(), proof))
}

fn extent(places: &[Place]) -> String {
    let nodes = places.iter().flat_map(|it| &it.nodes).map(Vec::len).sum::<usize>();
    format!("{} open places of {nodes} nodes", places.len())
}

/// Whether a pair would be proved if no value were ever NaN or infinite.
fn differs_only_by_nan(sides: [&Shader; 2]) -> bool {
    attempt(sides, |it| (it.ignores_nan, it.skips_places) = (true, true))
        .is_some_and(|it| it.1.is_complete())
}

fn load(Trial { arguments, .. }: &Trial) -> Option<[Arc<Shader>; 2]> {
    let by_name = arguments.iter().any(|it| it == "--by-name");
    pair::load(&[Source::new(&arguments[0]), Source { by_name, ..Source::new(&arguments[1]) }]).ok()
}

pub fn field(library: &Library, options: &Options) {
    let sample = options.sample.unwrap_or(usize::MAX);
    for set in &options.sets {
        let pairs =
            set.trials(library, |_| true).take(sample).filter_map(|it| Some((load(&it)?, it.name)));
        let mut by_nan = 0;
        let mut times = Vec::from_iter(pairs.filter_map(|([a, b], name)| {
            let (time, Proof { open, open_for_numbers, .. }) = timed([&a, &b])?;
            by_nan += usize::from(!open.is_empty() && differs_only_by_nan([&a, &b]));
            if options.verbose && !open.is_empty() {
                let rest = open_for_numbers.map(|it| format!(", and without NaN {}", extent(&it)));
                println!("{name}, {time:.0?}: {}{}", extent(&open), rest.unwrap_or_default());
            }
            Some(((time, open.len()), name))
        }));
        times.sort();
        let Some(((longest, _), name)) = times.last() else { continue };
        println!(
            "{set}: {} of {} proved, and {by_nan} open only for a NaN or an infinity; median {:.1?}, 90th percentile {:.0?}, longest {longest:.0?} ({name})",
            times.iter().filter(|it| it.0.1 == 0).count(),
            times.len(),
            times[times.len() / 2].0.0,
            times[times.len() * 9 / 10].0.0,
        );
    }
}

pub fn growth(seed: u64) {
    for length in LENGTHS {
        let recipe = |spelling, steps| Recipe { meaning: seed, spelling, steps, slip: None };
        let steps = length * length / recipe(1, length).listing().lines().count();
        let [original, right, wrong] = [
            recipe(1, steps),
            recipe(2, steps),
            Recipe { slip: Some(steps / 2), ..recipe(2, steps) },
        ]
        .map(|it| Shader::from_assembly("generated", &it.listing()).expect("it assembles"));
        let instructions = original.dxbc().map_or(0, |it| it.program.instructions.len());
        for (name, port) in [("right", right), ("wrong", wrong)] {
            let (time, proof) = timed([&original, &port]).expect("it can be analysed");
            let outcome = if proof.is_complete() { "proved".into() } else { extent(&proof.open) };
            println!("{instructions} instructions, a {name} port: {outcome} in {time:.0?}");
        }
    }
}
