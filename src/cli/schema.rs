//! `dxparity schema`.

use super::{Outcome, output::Console};

/// schema
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: Console) -> Outcome {
        Err("`schema` is not implemented".into())
    }
}
