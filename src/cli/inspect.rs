//! `dxparity inspect`.

use super::{Outcome, output::Console};

/// inspect
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`inspect` is not implemented".into())
    }
}
