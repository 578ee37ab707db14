//! `dxparity disasm`.

use super::containers::{self, ContainerArgs};
use super::{
    Outcome,
    output::{Console, Writer},
};
use serde_json::json;
use std::path::PathBuf;
use translator::Dxbc;
use verify::Verdict;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity disasm shader.cso
  dxparity disasm shader.cso -o shader.asm     `dxparity asm` reads this back
  dxparity disasm shaders.pak --index 3 --numbers --names")]
pub struct Args {
    /// Bytecode: a container, or a file that holds some
    file: PathBuf,
    /// Write the listing here instead of printing it
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Which shader of a file that holds several, from 0
    #[arg(long, value_name = "N")]
    index: Option<usize>,
    /// Number the instructions as reports do
    #[arg(long)]
    numbers: bool,
    /// Put the names of members, resources and semantics after each instruction
    #[arg(long)]
    names: bool,
    #[command(flatten)]
    container: ContainerArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let shader = self.container.parse(&containers::pick(&self.file, self.index)?)?;
        let mut listing = if self.numbers { format!("{shader:#}") } else { shader.to_string() };
        if self.names {
            listing = with_names(&shader, &listing)
                .map_err(|error| format!("{}: {error}", self.file.display()))?;
        }
        if let Some(out) = &self.out {
            Writer::protecting([&self.file]).write(out, &listing)?;
        }
        let printed = if self.out.is_some() { "" } else { &listing };
        console.report(Verdict::Equal, &json!({ "listing": listing }), printed)
    }
}

/// The listing, with a comment after each instruction that has names.
fn with_names(shader: &Dxbc, listing: &str) -> Result<String, decompiler::Error> {
    let (names, numbered) = (decompiler::register_names(shader)?, format!("{shader:#}"));
    let lines = listing.lines().zip(numbered.lines()).map(|(line, numbered)| {
        let number = numbered.split_once(": ").and_then(|it| it.0.trim().parse::<usize>().ok());
        match number.and_then(|it| names.get(it)).filter(|it| !it.is_empty()) {
            Some(names) => format!("{line:<56}  // {}\n", names.join("; ")),
            None => format!("{line}\n"),
        }
    });
    Ok(lines.collect())
}
