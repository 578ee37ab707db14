//! `dxparity sweep`.

use super::{Outcome, output::Console};

/// sweep
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`sweep` is not implemented".into())
    }
}
