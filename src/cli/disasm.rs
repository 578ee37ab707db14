//! `dxparity disasm`.

use super::containers::{self, ContainerArgs};
use super::{
    Outcome,
    output::{Console, Writer},
};
use serde_json::json;
use std::path::PathBuf;
use verify::Verdict;

/// List a shader as FXC does, but with every literal exact
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity disasm shader.cso
  dxparity disasm shader.cso -o shader.asm     `dxparity asm` reads this back
  dxparity disasm shaders.pak --index 3 --numbers")]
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
    #[command(flatten)]
    container: ContainerArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let shader = self.container.parse(&containers::pick(&self.file, self.index)?)?;
        let listing = if self.numbers { format!("{shader:#}") } else { shader.to_string() };
        if let Some(out) = &self.out {
            Writer::protecting([&self.file]).write(out, &listing)?;
        }
        let printed = if self.out.is_some() { "" } else { &listing };
        console.report(Verdict::Equal, &json!({ "listing": listing }), printed)
    }
}
