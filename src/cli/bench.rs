//! `dxparity bench`.

use super::{Outcome, output::Console};

/// bench
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`bench` is not implemented".into())
    }
}
