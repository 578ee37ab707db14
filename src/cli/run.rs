//! `dxparity run`.

use super::{Outcome, output::Console};

/// run
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`run` is not implemented".into())
    }
}
