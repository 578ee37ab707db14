//! Measures how far the check of two bare shaders can be trusted.
//!
//! `cargo bench --bench verdicts -- [pairs] [public] [interpreter] [mutants=N] [slips=N] [seed=N] [only=TEXT] [shard=I/N] [device=NAME]`
//!
//! `pairs` checks the equal pairs of `tests/pairs`, and `public` each public shader against itself.
//! `interpreter` holds their lifted code against the interpreter instead.
//! `mutants` plants N faults in each original of both sets, and checks each as a port. The public
//! shaders are read from the `dxbc` folder of `DXPARITY_FIXTURES`.
//! `slips` makes N faults in the source of each WGSL and GLSL port.

mod mutants;
mod sets;
mod slips;
mod source_slips;

use dxparity::verify::{Verdict, engine::Engine, pair, report::CaseReport};
use sets::Pair;
use std::{collections::BTreeMap, time::Instant};

fn main() {
    runtime::favour_compile_time();
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let value = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    let number = |key| value(key).map(|text| text.parse::<u64>().expect("a whole number"));
    let wants = |set: &str| {
        words.iter().any(|word| word == set)
            || !words.iter().any(|word| ["pairs", "public"].contains(&&**word))
    };
    let engine = Engine::new(
        runtime::Device::open(&runtime::Options {
            selector: value("device").map(String::from),
            ..runtime::Options::default()
        })
        .expect("a Vulkan device"),
    );
    let options = pair::Options {
        seed: number("seed").unwrap_or(0),
        explain: false,
        ..pair::Options::default()
    };

    let mut originals = Vec::new();
    for (name, set) in [("pairs", sets::pairs as fn() -> Vec<Pair>), ("public", sets::public)] {
        let mut pairs = if wants(name) { set() } else { continue };
        pairs.retain(|pair| {
            value("only").is_none_or(|only| only.split(',').any(|text| pair.name.contains(text)))
        });
        if let Some((index, of)) = value("shard").and_then(|text| text.split_once('/')) {
            let [index, of] = [index, of].map(|it| it.parse::<u64>().expect("a whole number"));
            pairs.retain(|pair| sets::key(pair) % of == index);
        }
        if number("mutants").is_some() {
            originals.extend(pairs);
        } else if let Some(count) = number("slips") {
            slips::measure(&engine, &pairs, count as usize, &options);
        } else if words.iter().any(|word| word == "interpreter") {
            agreement(&engine, name, &pairs, options.seed);
        } else {
            false_alarms(&engine, name, &pairs, &options);
        }
    }
    if let Some(count) = number("mutants") {
        originals.dedup_by(|a, b| a.sides[0].sha256() == b.sides[0].sha256());
        mutants::measure(&engine, &originals, count as usize, &options);
    }
}

/// Holds each original's lifted code against the interpreter, and names those that disagree.
fn agreement(engine: &Engine, set: &str, pairs: &[Pair], seed: u64) {
    let (mut compared, mut agreeing, mut samples) = (0, 0, 0);
    for Pair { name, sides } in pairs {
        match pair::cross_check(engine, &sides[0], 24, seed) {
            Ok(found) if found.samples > 0 => {
                (compared, samples) = (compared + 1, samples + found.samples);
                match found.apart {
                    0 => agreeing += 1,
                    _ => println!("{name}: {found:?}"),
                }
            }
            Ok(_) => {}
            Err(error) => println!("{name}: {error}"),
        }
    }
    println!("{set}: {agreeing} of {compared} shaders agree, in {samples} samples");
}

/// Checks pairs that are all equal, and says why any is not found so.
fn false_alarms(engine: &Engine, set: &str, pairs: &[Pair], options: &pair::Options) {
    let mut verdicts = BTreeMap::new();
    let mut times = Vec::new();
    for Pair { name, sides } in pairs {
        let start = Instant::now();
        let report = pair::check(engine, std::slice::from_ref(sides), options)
            .unwrap_or_else(|error| CaseReport::failed(name, error));
        times.push((start.elapsed(), name));
        *verdicts.entry(report.verdict).or_insert(0) += 1;
        if report.verdict != Verdict::Equal {
            let runs = report.ports.iter().flat_map(|port| &port.runs);
            let reasons: Vec<_> = runs
                .flat_map(|run| &run.conclusion.reasons)
                .map(ToString::to_string)
                .chain(report.error.clone())
                .collect();
            println!("{name}: {}; {}", report.verdict, reasons.join("; "));
        }
    }
    times.sort();
    println!("{set}: {verdicts:?}");
    if let Some((median, _)) = times.get(times.len() / 2) {
        println!(
            "median {median:.2?}; slowest {:.2?}",
            times.iter().rev().take(6).collect::<Vec<_>>()
        );
    }
}
