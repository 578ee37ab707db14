//! The bytecode that a report points into.

use crate::judge::Trial;

/// The listing of one shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The shader's name, as explanations have it.
    pub shader: String,
    text: String,
}

impl Listing {
    /// A listing for each shader of a trial that is bytecode, the original's first.
    pub fn of(trial: &Trial) -> Vec<Self> {
        let passes = [trial.original, trial.port].map(|side| &side.setup.scene.passes);
        let mut listings: Vec<Self> = Vec::new();
        for bound in passes.into_iter().flatten().flat_map(|pass| pass.stages()) {
            let name = bound.shader.name();
            if let Some(dxbc) = bound.shader.dxbc() {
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
