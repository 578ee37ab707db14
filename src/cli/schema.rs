//! `dxparity schema`.

use super::{Outcome, check, output::Console};
use verify::Verdict;

#[derive(clap::Args)]
#[command(after_help = "Example:
  dxparity schema case > case.schema.json
A case that starts with the line `#:schema case.schema.json` is then checked by editors that use Taplo.")]
pub struct Args {
    /// What the schema describes
    #[arg(default_value = "case")]
    of: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// A case file
    Case,
    /// A dxparity.toml
    Project,
    /// What `check --json` prints
    Report,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let schema = match self.of {
            Subject::Case => casefile::schema(),
            Subject::Project => casefile::Project::schema(&check::options::keys()),
            Subject::Report => dxparity::report::schema(),
        };
        console.print(serde_json::to_string_pretty(&schema)? + "\n")?;
        Ok(Verdict::Equal)
    }
}
