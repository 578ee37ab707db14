//! `dxparity devices`.

use super::{Outcome, output::Console};

/// devices
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`devices` is not implemented".into())
    }
}
