//! `dxparity check`.

use super::{Outcome, output::Console};

/// check
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`check` is not implemented".into())
    }
}
