//! `dxparity completions`.

use super::{Cli, Outcome, output::Console};
use clap::CommandFactory;
use verify::Verdict;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  dxparity completions bash > ~/.local/share/bash-completion/completions/dxparity"
)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "dxparity", &mut script);
        let script = String::from_utf8(script)?;
        console.report(Verdict::Equal, &serde_json::json!({ "script": script }), &script)
    }
}
