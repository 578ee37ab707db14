//! The bytecode that a report points into.

use crate::judge::Trial;
use serde::{Deserialize, Serialize};

/// The listing of one shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The shader's name, as explanations have it.
    pub shader: String,
    /// The program, with its instructions numbered.
    pub text: String,
}

impl Listing {
    /// A listing for each shader of a trial that is bytecode from a file, the original's first.
    pub fn of(trial: &Trial) -> Vec<Self> {
        let passes = [trial.original, trial.port].map(|side| &side.setup.scene.passes);
        let mut listings: Vec<Self> = Vec::new();
        for bound in passes.into_iter().flatten().flat_map(|pass| pass.stages()) {
            let name = bound.shader.name();
            if let Some(dxbc) = bound.shader.dxbc().filter(|_| bound.shader.source().is_some()) {
                let listing = Self { shader: name.to_owned(), text: format!("{:#}", dxbc.program) };
                if !listings.contains(&listing) {
                    listings.push(listing);
                }
            }
        }
        listings
    }

    /// Its lines, each with its instruction's number unless it is a declaration.
    pub fn lines(&self) -> impl Iterator<Item = (Option<usize>, &str)> {
        let number = |line: &str| line.split_once(':')?.0.trim().parse().ok();
        self.text.lines().map(move |line| (number(line), line))
    }
}
