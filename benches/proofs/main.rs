//! Looks for false proofs among mutants, and measures how long a proof takes.
//!
//! `cargo bench --bench proofs -- --help` lists the options.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../ir/tests/dxbc/agreement.rs"]
mod agreement;
#[path = "../field/suite/faults.rs"]
mod faults;
#[path = "../field/suite/fxc.rs"]
mod fxc;
#[path = "../../analysis/tests/prove/generate.rs"]
mod generate;
#[path = "../field/suite/library.rs"]
mod library;
mod mutants;
#[allow(dead_code, reason = "the benchmark of verdicts uses the rest")]
#[path = "../verdicts/sets.rs"]
mod pairs;
mod referee;
#[allow(dead_code, reason = "this benchmark explains nothing")]
#[path = "../field/suite/sets.rs"]
mod sets;
#[path = "../verdicts/source_slips.rs"]
mod source_slips;
mod times;

use analysis::prove::{self, Proof};
use clap::Parser;
use ir::Program;
use library::{Half, Library};
use sets::Set;
use shaders::Shader;
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// Faults in the ports of tests/pairs and in real shaders
    Mutants,
    /// The time of a proof on real shaders
    Field,
    /// The time of a proof on generated shaders of growing length
    Growth,
}

/// Looks for false proofs, and measures how long a proof takes
#[derive(Parser)]
struct Options {
    /// What to measure
    #[arg(default_values = ["mutants", "field", "growth"])]
    parts: Vec<Part>,
    /// The sets of real pairs to time
    #[arg(long = "set", value_delimiter = ',', default_value = "spirv-pairs,wgsl-pairs")]
    sets: Vec<Set>,
    /// The half of the real shaders to draw from
    #[arg(long, default_value = "tuning")]
    half: Half,
    /// The most pairs of each set [default: all]
    #[arg(long)]
    sample: Option<usize>,
    /// The most mutants of one shader in bytecode
    #[arg(long, default_value_t = 400)]
    mutants: usize,
    /// The most slips in one WGSL or GLSL port
    #[arg(long, default_value_t = 15)]
    slips: usize,
    /// Picks the mutants
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only shaders whose name holds this text
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
    /// Only real shaders of at most this many instructions [default: 60 for mutants]
    #[arg(long)]
    longest: Option<usize>,
    /// Also print the real pairs that stay open, and the proved mutants that no input tells from their originals
    #[arg(long)]
    verbose: bool,
}

/// The programs of a pair, and what is proved of them.
fn attempt(
    sides: [&Shader; 2],
    adjust: impl FnOnce(&mut prove::Options),
) -> Option<([Program; 2], Proof)> {
    let programs = shaders::programs(sides).ok()?;
    let mut options = prove::Options::of(sides, programs.each_ref());
    adjust(&mut options);
    let proof = prove::prove(programs.each_ref(), &options);
    Some((programs, proof))
}

fn main() -> ExitCode {
    let options = Options::parse_from(std::env::args().filter(|word| word != "--bench"));
    let mut false_proofs = 0;
    for part in &options.parts {
        match part {
            Part::Mutants => false_proofs += mutants::measure(&options, &Library::new(&options)),
            Part::Field => times::field(&Library::new(&options), &options),
            Part::Growth => times::growth(options.seed),
        }
    }
    ExitCode::from(u8::from(false_proofs > 0))
}
