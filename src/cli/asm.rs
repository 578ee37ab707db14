//! `dxparity asm`.

use super::{
    Outcome,
    output::{Console, Writer},
};
use serde_json::json;
use std::io::{self, Write};
use std::path::PathBuf;
use translator::Doubt;
use verify::Verdict;

/// Assemble a listing from `disasm`, FXC or 3Dmigoto into a container
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity asm shader.asm -o shader.cso
  dxparity asm 0123456789abcdef-ps.txt -o fixed.cso --json

FXC rounds literals to six decimals. Each one that may have lost bits gets a warning.")]
pub struct Args {
    /// The listing
    file: PathBuf,
    /// Where to write the container
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let name = self.file.display();
        let text = shaders::read_text(&self.file)?;
        let assembly = translator::assemble_with_warnings(&text)
            .map_err(|error| format!("{name}: {error}"))?;
        Writer::protecting([&self.file]).write(&self.out, &assembly.bytes)?;

        let mut stderr = io::BufWriter::new(io::stderr().lock());
        let (round, doubtful): (Vec<_>, Vec<_>) =
            assembly.warnings.iter().partition(|warning| warning.doubt == Doubt::Round);
        for warning in doubtful {
            writeln!(stderr, "warning: {name}: {warning}").ok();
        }
        if !round.is_empty() {
            let count = round.len();
            writeln!(stderr, "note: {name}: round six-decimal literals were taken at face value ({count}; --json lists them)").ok();
        }

        let warnings = assembly.warnings.iter().map(|warning| {
            json!({
                "line": warning.line,
                "literal": warning.text,
                "bits": warning.taken.hex(),
                "round": warning.doubt == Doubt::Round,
                "message": warning.to_string(),
            })
        });
        let body = json!({ "bytes": assembly.bytes.len(), "warnings": Vec::from_iter(warnings) });
        console.report(Verdict::Equal, &body, "")
    }
}
