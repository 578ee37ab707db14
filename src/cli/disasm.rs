//! `dxparity disasm`.

use super::{Outcome, output::Console};

/// disasm
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`disasm` is not implemented".into())
    }
}
