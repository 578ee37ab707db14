//! Chooses the runs whose pictures a report keeps.

use crate::{
    Verdict,
    judge::Compared,
    report::{PortReport, RunReport, Written},
};

/// What a case may spend on pictures beyond the first of each port and its first difference.
const SPARE_BYTES: usize = 32 << 20;

/// The pictures of one case.
#[derive(Default)]
pub struct PictureBudget {
    spent: usize,
}

impl PictureBudget {
    /// Adds a run to a port's report, with its pictures if they are worth their memory.
    pub fn file(&mut self, mut run: RunReport, port: &mut PortReport) {
        let differs = |run: &RunReport| run.conclusion.verdict == Verdict::Different;
        let is_right = port.expected != Verdict::Different;
        let is_essential = if differs(&run) {
            !port.runs.iter().any(differs)
        } else {
            is_right && port.runs.is_empty()
        };
        if !is_essential {
            let bytes = |output: &Compared| 2 * size_of_val(output.original.texels());
            let spent = self.spent + run.pictures.iter().map(bytes).sum::<usize>();
            if is_right && run.evidence == Written::Full && spent <= SPARE_BYTES {
                self.spent = spent;
            } else {
                run.pictures.clear();
            }
        }
        port.runs.push(run);
    }
}
