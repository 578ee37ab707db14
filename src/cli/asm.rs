//! `dxparity asm`.

use super::{Outcome, output::Console};

/// asm
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`asm` is not implemented".into())
    }
}
