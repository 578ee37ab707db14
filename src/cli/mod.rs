//! The command line: a module for each subcommand.

mod asm;
mod batch;
mod bench;
mod check;
mod completions;
mod containers;
mod decompile;
mod devices;
mod diff;
mod disasm;
mod init;
mod inspect;
mod lift;
mod output;
mod reports;
mod run;
mod schema;
mod source;
mod sweep;

use clap::{Parser, Subcommand};
use output::Console;
use std::{
    any::Any,
    ffi::OsString,
    panic::{self, AssertUnwindSafe},
    process::ExitCode,
    time::Duration,
};
use verify::{Verdict, report::STOP_PARSING};

/// A result with any error that ends the command.
type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What a subcommand ends with. One that compares nothing succeeds with [`Verdict::Equal`].
type Outcome = Fallible<Verdict>;

/// Checks a hand-ported shader against its original Direct3D 11 bytecode.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 equal, 1 different, 2 error, 3 inconclusive.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    json: bool,
}

// Only the command that runs has its options built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check ports against their originals
    Check(Box<check::Args>),
    /// Property-test a case over the ranges of its inputs
    Sweep(Box<sweep::Args>),
    /// Run one shader, or one side of a case, and show what it computes
    Run(Box<run::Args>),
    /// Write a case file from shaders or a frame dump, or a project file for two folders
    Init(Box<init::Args>),
    /// Write bytecode as HLSL, WGSL or GLSL, and check the result against it
    Decompile(decompile::Args),
    /// Translate bytecode to SPIR-V, with every constant's bits intact
    Lift(lift::Args),
    /// List a shader as FXC does, but with every literal exact
    Disasm(disasm::Args),
    /// Assemble a listing from `disasm`, FXC or 3Dmigoto into a container
    Asm(asm::Args),
    /// Describe a shader: hashes, signatures, bindings, and every constant with its bits
    Inspect(inspect::Args),
    /// Compare two images, such as readbacks from real Direct3D
    ///
    /// Each may be a DDS, KTX2, PNG or EXR file. All mips and layers are compared, as a shader would
    /// read them. A sample passes if it meets any one of the limits; with none, it must be equal. NaN
    /// against a number never passes. An integer is held to the absolute limit alone, and so is stencil,
    /// which is compared as alpha.
    Diff(diff::Args),
    /// Time the ports of cases, and hold their times and pictures against a saved baseline
    ///
    /// Exits 1 if `check` would, or if a picture changed, an error grew or a port got slower. A port's time is judged
    /// relative to its original's in the same run, so the speed of the machine cancels out.
    Bench(Box<bench::Args>),
    /// List the Vulkan devices, and what each one lacks
    Devices(devices::Args),
    /// Print the JSON Schema of case files, project files or reports
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self, console: Console) -> Outcome {
        match self {
            Self::Check(args) => args.run(console),
            Self::Sweep(args) => args.run(console),
            Self::Run(args) => args.run(console),
            Self::Init(args) => args.run(console),
            Self::Decompile(args) => args.run(console),
            Self::Lift(args) => args.run(console),
            Self::Disasm(args) => args.run(console),
            Self::Asm(args) => args.run(console),
            Self::Inspect(args) => args.run(console),
            Self::Diff(args) => args.run(console),
            Self::Bench(args) => args.run(console),
            Self::Devices(args) => args.run(console),
            Self::Schema(args) => args.run(console),
            Self::Completions(args) => args.run(console),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse_from(arguments()) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && arguments().any(|word| word == "--json") => {
            return Console { json: true }.fail(&error).code().into();
        }
        Err(error) => error.exit(),
    };
    let console = Console { json: cli.json };
    console.report_crashes();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| cli.command.run(console)));
    let outcome = outcome.unwrap_or_else(|payload| Err(panic_message(&*payload).into()));
    outcome.unwrap_or_else(|error| console.fail(&error)).code().into()
}

/// This program's name and arguments.
fn arguments() -> impl Iterator<Item = OsString> {
    std::env::args_os().filter(|word| word != STOP_PARSING)
}

/// Libraries panic when the system refuses them a thread; any other panic is a bug.
fn panic_message(payload: &dyn Any) -> String {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(payload.downcast_ref().copied()).unwrap_or("no cause given");
    format!("dxparity crashed ({cause}); unless memory or threads ran out, please report it")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, scale)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale));
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a time such as 90, 30s, 5m or 1h")
}
