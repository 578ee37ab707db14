//! The command line: a module for each subcommand.

mod asm;
mod bench;
mod check;
mod completions;
mod containers;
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
use std::process::ExitCode;
use verify::Verdict;

/// What a subcommand ends with. One that compares nothing succeeds with [`Verdict::Equal`].
type Outcome = Result<Verdict, Box<dyn std::error::Error + Send + Sync>>;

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

#[derive(Subcommand)]
enum Command {
    Check(Box<check::Args>),
    Sweep(Box<sweep::Args>),
    Run(Box<run::Args>),
    Init(Box<init::Args>),
    Lift(lift::Args),
    Disasm(disasm::Args),
    Asm(asm::Args),
    Inspect(inspect::Args),
    Diff(diff::Args),
    Bench(Box<bench::Args>),
    Devices(devices::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            return Console { json: true }.fail(&error).into();
        }
        Err(error) => error.exit(),
    };
    let console = Console { json: cli.json };
    let outcome = match cli.command {
        Command::Check(args) => args.run(console),
        Command::Sweep(args) => args.run(console),
        Command::Run(args) => args.run(console),
        Command::Init(args) => args.run(console),
        Command::Lift(args) => args.run(console),
        Command::Disasm(args) => args.run(console),
        Command::Asm(args) => args.run(console),
        Command::Inspect(args) => args.run(console),
        Command::Diff(args) => args.run(console),
        Command::Bench(args) => args.run(console),
        Command::Devices(args) => args.run(console),
        Command::Schema(args) => args.run(console),
        Command::Completions(args) => args.run(console),
    };
    outcome.unwrap_or_else(|error| console.fail(&error)).into()
}
