//! `dxparity lift`.

use super::{Outcome, output::Console};

/// lift
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`lift` is not implemented".into())
    }
}
