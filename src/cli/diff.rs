//! `dxparity diff`.

use super::{Outcome, output::Console};

/// diff
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`diff` is not implemented".into())
    }
}
