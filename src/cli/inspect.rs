//! `dxparity inspect`.

use super::containers::{self, ContainerArgs};
use super::{Outcome, output::Console};
use dxparity::report::terminal::Tables;
use std::path::PathBuf;
use verify::{Verdict, inspect::Inspection};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity inspect shader.cso
  dxparity inspect shaders.pak --index 3 --json")]
pub struct Args {
    /// Bytecode: a container, or a file that holds some
    file: PathBuf,
    /// Which shader of a file that holds several, from 0
    #[arg(long, value_name = "N")]
    index: Option<usize>,
    #[command(flatten)]
    container: ContainerArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let found = containers::pick(&self.file, self.index)?;
        let inspection = Inspection::new(&self.container.parse(&found)?, &found.bytes);
        console.report(Verdict::Equal, &inspection, Tables(&inspection))
    }
}
