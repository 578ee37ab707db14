//! `dxparity init`.

use super::{Outcome, output::Console};

/// init
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`init` is not implemented".into())
    }
}
