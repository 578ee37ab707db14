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

/// Slight doubts share a line.
const NOTES: [(Doubt, &str); 2] = [
    (Doubt::Zero, "0.000000 was taken as zero, but may be an epsilon under 5e-7"),
    (Doubt::Round, "round six-decimal literals were taken at face value"),
];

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
        for warning in assembly.warnings.iter().filter(|it| !it.doubt.is_slight()) {
            writeln!(stderr, "warning: {name}: {warning}").ok();
        }
        for (doubt, note) in NOTES {
            let doubted = assembly.warnings.iter().filter(|it| it.doubt == doubt);
            let mut lines: Vec<_> = doubted.map(|it| it.line.to_string()).collect();
            lines.dedup();
            if !lines.is_empty() {
                writeln!(stderr, "note: {name}: {note}, on line {}", lines.join(", ")).ok();
            }
        }

        let warnings = assembly.warnings.iter().map(|warning| {
            json!({
                "line": warning.line,
                "literal": warning.text,
                "bits": warning.taken.hex(),
                "round": warning.doubt.is_slight(),
                "message": warning.to_string(),
            })
        });
        let body = json!({ "bytes": assembly.bytes.len(), "warnings": Vec::from_iter(warnings) });
        console.report(Verdict::Equal, &body, "")
    }
}
