//! How often an explanation names a planted fault, and how long explaining takes.
//!
//! `cargo bench --bench explain -- [time] [copies] [ports] [pairs] [slips] [faults=N] [seed=N]`
//!
//! `time` times the explanation of each wrong port of the corpus. The others draw faults until N,
//! by default 500, have been caught:
//!
//! - `copies` plants them in the corpus's originals, which are held against the sound ones.
//! - `ports` holds the same against each case's first port instead.
//! - `pairs` plants them in the bytecode of `tests/pairs`: in the port if it has any.
//! - `slips` makes them in the source of the WGSL and GLSL ports there, where the line must be named.

mod corpus;
mod pairs;
#[path = "../verdicts/sets.rs"]
#[allow(dead_code, reason = "the public shaders have no ports")]
mod sets;
#[path = "../verdicts/source_slips.rs"]
mod source_slips;
mod tally;

use tally::Tally;
use verify::engine::Engine;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Measure = fn(&Engine, u64, &mut Tally) -> Result<()>;

const SETS: [(&str, Measure); 4] = [
    ("copies", corpus::against_copies),
    ("ports", corpus::against_ports),
    ("pairs", pairs::mutants),
    ("slips", pairs::slips),
];

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let number = |key: &str| {
        let value = words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        value.map(str::parse::<u64>).transpose()
    };
    let wants = |set| words.iter().any(|it| it == set) || words.iter().all(|it| it.contains('='));
    if wants("time") {
        corpus::time_wrong_ports()?;
    }
    let engine = engine()?;
    for (name, measure) in SETS.into_iter().filter(|set| wants(set.0)) {
        let mut tally = Tally::new(number("faults")?.unwrap_or(500) as usize);
        measure(&engine, number("seed")?.unwrap_or(0), &mut tally)?;
        tally.print(name);
    }
    Ok(())
}

fn engine() -> Result<Engine> {
    Ok(Engine::new(runtime::Device::open(&runtime::Options::default())?))
}
