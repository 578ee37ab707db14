//! Draws trials from real shaders, and has a binary judge them.

mod faults;
mod fxc;
mod library;
mod process;
mod sets;
#[path = "../../verdicts/source_slips.rs"]
mod source_slips;
mod tally;

pub use sets::Set;
pub use tally::Tally;

use library::{Half, Library};
use process::Outcome;
use sets::Trial;
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

/// Measures the verdicts of a dxparity binary on real shaders
#[derive(clap::Parser)]
pub struct Options {
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_dxparity"))]
    binary: PathBuf,
    /// The sets to measure [default: all]
    #[arg(long = "set", value_name = "SET", value_delimiter = ',')]
    sets: Vec<Set>,
    /// The half of the shaders to draw from
    #[arg(long, default_value = "tuning")]
    half: Half,
    /// The checks of each set
    #[arg(long, default_value_t = 20)]
    sample: usize,
    /// Picks the shaders and their slips
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only shaders whose name holds this text
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
    /// Only originals of at most this many instructions
    #[arg(long)]
    longest: Option<usize>,
    /// The seconds of processor time after which a check is stopped
    #[arg(long, default_value_t = 60)]
    limit: u64,
    /// Further options of `check`
    #[arg(last = true)]
    flags: Vec<String>,
}

/// Measures each set, and prints each check that does not end as it should.
pub fn measure(options: &Options) -> Vec<Tally> {
    let library = Library::new(options);
    let all = <Set as clap::ValueEnum>::value_variants();
    let sets = if options.sets.is_empty() { all } else { &options.sets };
    sets.iter().map(|&set| measure_set(options, &library, set)).collect()
}

fn measure_set(options: &Options, library: &Library, set: Set) -> Tally {
    let check = |arguments: &[String]| {
        let arguments = [&["check".into()], arguments, &options.flags].concat();
        process::run(&options.binary, &arguments, Duration::from_secs(options.limit))
    };
    let mut controls = BTreeMap::new();
    let passes = |control: &Trial| {
        let entry = controls.entry(control.arguments.clone());
        *entry.or_insert_with(|| check(&control.arguments).outcome.is_equal())
    };
    let trials = set.trials(library, passes);
    let mut tally = Tally::new(set);
    for trial in trials.take(options.sample) {
        let ran = check(&trial.arguments);
        let place = trial.place.filter(|_| ran.outcome == Outcome::Different);
        let rank = place.map(|place| ran.suspects.iter().position(|&it| it == Some(place)));
        if !set.expects(ran.outcome) {
            println!("{set}: {}: {}\n    {}", ran.outcome, trial.name, ran.command);
        } else if rank.is_some_and(|rank| rank != Some(0)) {
            println!("{set}: not named first: {}\n    {}", trial.name, ran.command);
        }
        tally.ranks.extend(rank);
        tally.add(ran);
    }
    tally
}

impl Set {
    fn expects(self, outcome: Outcome) -> bool {
        if self.has_slips() { outcome == Outcome::Different } else { outcome.is_equal() }
    }
}
