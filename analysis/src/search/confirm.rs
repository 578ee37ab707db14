//! Puts suspects and evidence on the device, which has the last word on both.

use super::{
    CLEAR, Search, Trial,
    goals::{Aim, Progress},
};
use std::ops::ControlFlow;

/// The suspects that go to the device together, and in all.
pub const SUSPECTS: (usize, usize) = (4, 40);
/// The trials that meet no goal and still go to the device.
const ATTEMPTS: usize = 4;

impl Search<'_> {
    pub(super) fn has_clear_suspect(&self) -> bool {
        self.suspects_left > 0 && self.suspects.iter().any(|it| it.0 > CLEAR)
    }

    /// Puts the best suspects on the device, and then the trials that goals wait for.
    pub(super) fn confirm(&mut self) -> ControlFlow<()> {
        let mut suspects = std::mem::take(&mut self.suspects);
        suspects.retain(|it| !self.known.contains(&it.1) && (it.0 > CLEAR || !self.is_proved));
        let rank = |it: &(f64, Trial)| {
            it.0.min(4.0 * CLEAR) / if self.space.is_costly(&it.1) { 8.0 } else { 1.0 }
        };
        suspects.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let is_costly = suspects.first().is_some_and(|it| self.space.is_costly(&it.1));
        suspects.truncate(self.suspects_left.min(if is_costly { 1 } else { SUSPECTS.0 }));
        self.suspects_left -=
            if is_costly { self.suspects_left.min(SUSPECTS.0) } else { suspects.len() };
        self.put_on_device(suspects.into_iter().map(|it| it.1))?;

        let witnesses = self.goals.iter().filter_map(|goal| match (&goal.progress, goal.aim) {
            (Progress::Shown(trial, _), Aim::Evidence(_) | Aim::Parting(_)) => Some(trial),
            _ => None,
        });
        let attempts = self.attempts.iter().take(ATTEMPTS);
        self.put_on_device(Vec::from_iter(
            witnesses.chain(self.hazards.pending()).chain(attempts).cloned(),
        ))?;
        self.hazards.settle(self.device);
        self.settle();
        ControlFlow::Continue(())
    }

    fn put_on_device(&mut self, trials: impl IntoIterator<Item = Trial>) -> ControlFlow<()> {
        let first = self.known.len();
        for trial in trials {
            if !self.known.contains(&trial) {
                self.known.push(trial);
            }
        }
        match first == self.known.len() || self.device.run(&self.known[first..]) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }

    /// Meets each goal whose sample the device has judged, and opens the others again.
    pub(super) fn settle(&mut self) {
        for goal in &mut self.goals {
            let Progress::Shown(trial, samples) = &goal.progress else { continue };
            if matches!(goal.aim, Aim::Probe | Aim::SmallSlip)
                || samples.iter().any(|&it| self.device.has_judged(trial, it))
            {
                goal.progress = Progress::Met;
            } else {
                goal.rejected.push(trial.clone());
                goal.progress = Progress::Open;
            }
        }
    }
}
