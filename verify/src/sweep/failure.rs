//! From a trial that breaks a claim to a small saved case, and back.

use super::{
    Effort, Error, Failure, Monitor, SavedCase, Sweeper,
    examine::{Scale, is_broken},
    sweeper::Claim,
};
use crate::{
    Verdict,
    engine::Engine,
    report::RunReport,
    shrink::Shrinker,
    verdict::{Difference, Reason},
};
use casefile::{Case, Expect, Overrides, PropertyKind, Side};
use std::path::{Path, PathBuf};

const MAX_SHRINK_STEPS: u32 = 400;

impl Sweeper<'_> {
    /// Shrinks a trial that broke a claim, and confirms it by draws of its own.
    pub(super) fn pursue(
        &self,
        claim: &Claim,
        trial: Overrides,
        folder: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Failure, Error> {
        let mut shrinker = Shrinker::new(self.trials(), self.space.point(&trial));
        let mut failing = vec![trial];
        for _ in (0..MAX_SHRINK_STEPS).take_while(|_| !monitor.is_interrupted()) {
            let Some(point) = shrinker.offer().cloned() else { break };
            let trial = self.space.overrides(&point);
            // A trial that cannot run, such as one with too few vertices, is not the failure in hand.
            let fails = self.examine(claim, &trial, Scale::Swept).is_ok_and(|it| is_broken(&it));
            failing.extend(fails.then_some(trial));
            shrinker.answer(fails.then_some(point));
        }

        // The simplest failure is often the faintest, and may not show at another size.
        let mut back = 0;
        loop {
            let index = (failing.len() - 1).saturating_sub(back);
            let trial = &failing[index];
            let evidence = self.examine(claim, trial, Scale::Full)?;
            if is_broken(&evidence) {
                let saved =
                    (!claim.is_wrong).then(|| self.save(claim, trial, folder)).transpose()?;
                return Ok(self.failure(trial, evidence, true, saved));
            } else if index == 0 {
                return Ok(self.failure(
                    trial,
                    self.examine(claim, trial, Scale::Swept)?,
                    false,
                    None,
                ));
            }
            back = back * 2 + 1;
        }
    }

    /// The trials that earlier sweeps saved, as far as they lie in today's domains.
    pub(super) fn saved(&self, folder: &Path) -> Result<Vec<(PathBuf, Overrides)>, Error> {
        let entries = std::fs::read_dir(self.own_folder(folder)).into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            entries.map(|entry| entry.path()).filter(|it| casefile::is_case_file(it)).collect();
        paths.sort();
        let mut saved = Vec::new();
        for path in paths {
            let focus = Case::load(&path).and_then(|case| case.focus());
            let focus = focus.map_err(|error| Error::Saved(path.clone(), Box::new(error)))?;
            let is_swept = |trial: &Overrides| {
                let point = self.space.point(trial);
                self.space.contains(&point)
                    && self.space.overrides(&point).buffers.len() >= trial.buffers.len()
            };
            saved.extend(
                focus
                    .filter(is_swept)
                    .map(|trial| (path, self.space.overrides(&self.space.point(&trial)))),
            );
        }
        Ok(saved)
    }

    /// The failure that a saved trial still shows.
    pub(super) fn replay(
        &self,
        claim: &Claim,
        path: &Path,
        trial: &Overrides,
    ) -> Result<Option<Failure>, Error> {
        let evidence = self.examine(claim, trial, Scale::Full)?;
        if !is_broken(&evidence) {
            return Ok(None);
        }
        // The file may have been saved for another side, which `check` would then replay.
        let folder = path.ancestors().nth(2).unwrap_or(path);
        let saved = (!claim.is_wrong).then(|| self.save(claim, trial, folder)).transpose()?;
        Ok(Some(Failure { replayed: true, ..self.failure(trial, evidence, true, saved) }))
    }

    fn failure(
        &self,
        trial: &Overrides,
        evidence: RunReport,
        confirmed: bool,
        saved: Option<SavedCase>,
    ) -> Failure {
        let (space, point) = (&self.space, self.space.point(trial));
        let records = space
            .buffers()
            .map(|store| (space.stores[store].name.clone(), space.count(&point, store)));
        Failure {
            settings: space.settings(&point),
            records: records.collect(),
            confirmed,
            replayed: false,
            evidence,
            saved,
        }
    }

    /// A file is named after its text, so that it never replaces another failure.
    fn save(&self, claim: &Claim, trial: &Overrides, folder: &Path) -> Result<SavedCase, Error> {
        let (folder, property) = (self.own_folder(folder), &claim.property);
        let text =
            self.case.save_focus(&folder, self.sweep.run, claim.side, trial, Some(property))?;
        let name = format!(
            "{}-{}-{:08x}",
            self.name(claim.side),
            property.name,
            crc32fast::hash(text.as_bytes())
        );
        Ok(SavedCase { path: folder.join(file_name(&name) + ".toml"), text })
    }

    fn own_folder(&self, folder: &Path) -> PathBuf {
        folder.join(file_name(&self.sweep.name))
    }
}

/// For `check`: what keeps the properties of a saved failure, apart from equality, from holding.
pub fn saved_breaches(
    engine: &Engine,
    case: &Case,
    ports: &[Side],
) -> Result<Vec<(Side, Reason)>, Error> {
    let ports: Vec<_> = ports.iter().map(|&port| (port, Expect::Equal)).collect();
    let mut breaches = Vec::new();
    for mut sweep in if case.focus()?.is_some() { case.sweeps()? } else { Vec::new() } {
        sweep.properties.retain(|property| property.kind != PropertyKind::Equal);
        let sweeper = Sweeper::new(engine, case, sweep, &ports, Effort::Full)?;
        for claim in &sweeper.claims {
            let report = sweeper.examine(claim, &Overrides::default(), Scale::Swept)?;
            let how = report.conclusion.reasons.into_iter().next();
            let reason = match report.conclusion.verdict {
                Verdict::Different => Some(Reason::from(Difference::Property {
                    side: sweeper.name(claim.side),
                    property: claim.property.name.clone(),
                    kind: claim.property.kind,
                    how: how.map(Box::new),
                })),
                _ => how,
            };
            breaches.extend(reason.map(|reason| (claim.side, reason)));
        }
    }
    Ok(breaches)
}

/// A name that is safe on every file system.
fn file_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}
