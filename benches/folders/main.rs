//! `dxparity check` on bare shaders with cold caches: pairs alone, a long shader, and a folder of 900
//! distinct pairs. Needs `fxc`, and Linux for the memory.
//!
//! `cargo bench --bench folders -- [COUNT] [OTHER]` takes another number of pairs, and also times another
//! release. `DXPARITY` names a program to time in the place of the one that is built.

mod memory;
mod variants;

use std::{
    collections::BTreeMap,
    env,
    error::Error,
    fs::{self, File},
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};
use variants::Pair;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many of the pairs are also checked alone.
const ALONE: usize = 31;

fn main() -> Result<()> {
    let count = env::args().find_map(|word| word.parse().ok()).unwrap_or(900);
    let root = tempfile::tempdir()?;
    let pairs = variants::write(root.path(), count)?;
    let lengths = pairs.iter().map(|pair| pair.instructions).collect();
    let faulty = pairs.iter().filter(|pair| pair.is_faulty).count();
    println!(
        "{count} pairs, {faulty} of them with a wrong constant; median {} instructions",
        median(lengths)
    );

    let long = variants::long(&root.path().join("long"))?;
    let own = env::var("DXPARITY").unwrap_or(env!("CARGO_BIN_EXE_dxparity").into());
    let others = env::args().skip(1).filter(|it| Path::new(it).is_file());
    for program in [own].into_iter().chain(others) {
        println!("\n{program}");
        measure(&program, root.path(), &pairs, &long)?;
    }
    Ok(())
}

fn measure(program: &str, root: &Path, pairs: &[Pair], long: &Pair) -> Result<()> {
    let check = |original: &Path, port: &Path| check(program, original, port);
    let alone = pairs.iter().take(ALONE).map(|pair| Ok(check(&pair.original, &pair.port)?.time));
    println!("median pair alone: {:.2?}", median(alone.collect::<Result<_>>()?));

    let Run { time, report, .. } = check(&long.original, &long.port)?;
    println!("{} instructions: {time:.2?}, {}", long.instructions, report["verdict"]);

    let Run { time, peak, report } = check(&root.join("originals"), &root.join("ports"))?;
    println!("the folder: {time:.1?}, at most {} MB in all its processes", peak / 1_000_000);
    let mut tally = BTreeMap::<_, usize>::new();
    for (pair, case) in pairs.iter().zip(report["cases"].as_array().ok_or("no case was checked")?) {
        let kind = if pair.is_faulty { "wrong" } else { "right" };
        *tally.entry(format!("{kind} ports found {}", case["verdict"])).or_default() += 1;
    }
    tally.iter().for_each(|(outcome, count)| println!("{count:>6} {outcome}"));
    Ok(())
}

struct Run {
    time: Duration,
    /// Bytes.
    peak: u64,
    report: serde_json::Value,
}

fn check(program: &str, original: &Path, port: &Path) -> Result<Run> {
    let scratch = tempfile::tempdir()?;
    let report = scratch.path().join("report.json");
    let mut command = Command::new(program);
    command.args(["check", "--json"]).args([original, port]).stdout(File::create(&report)?);
    command.env("DXPARITY_CACHE", scratch.path()).env("MESA_SHADER_CACHE_DISABLE", "true");
    let start = Instant::now();
    let mut child = command.spawn()?;
    let id = child.id();
    let watcher = thread::spawn(move || memory::peak(id));
    child.wait()?;
    let time = start.elapsed();
    let peak = watcher.join().map_err(|_| "the memory could not be watched")?;
    Ok(Run { time, peak, report: serde_json::from_slice(&fs::read(report)?)? })
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values[values.len() / 2]
}
