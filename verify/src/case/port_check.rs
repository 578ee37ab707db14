//! The ports that take part in a check, and the verdict of each.

use super::{Error, checker::Checker, proof::Proofs};
use crate::{
    Verdict,
    judge::Observed,
    reach,
    report::{Input, PortReport, RunReport, ShaderReport, Written},
    verdict::{Conclusion, Doubt, Evidence, Matched, Policy, Reason, decide},
};
use casefile::{Case, Chosen, Expect, Setup, Side, Sides};
use std::{cell::LazyCell, collections::BTreeSet, sync::Arc};

/// A port, and what is known of it so far.
pub struct PortCheck {
    pub side: Side,
    pub report: PortReport,
    pub inputs: BTreeSet<Input>,
    pub proofs: Proofs,
    /// Why some of its stages could not be searched.
    unsearched: Vec<Doubt>,
    /// Whether each of the report's shaders has had a part in some output.
    is_shown: Vec<bool>,
    /// Whether some run has had anything in its scene that the original has not.
    is_distinct: bool,
    /// Whether it goes through every run even after one has differed.
    is_thorough: bool,
}

impl PortCheck {
    pub fn new(case: &Case, Chosen { port: index, expect, skipped }: Chosen) -> Self {
        let (side, port) = (Side::Port(index), &case.ports[index]);
        let expected = match expect {
            Expect::Equal => Verdict::Equal,
            Expect::Different => Verdict::Different,
            Expect::Inconclusive => Verdict::Inconclusive,
        };
        let description = port.description.clone();
        let is_measured = case.measurements.iter().any(|it| it.sides == Sides::One(side));
        Self {
            side,
            report: PortReport {
                description,
                expected,
                skipped: skipped.map(String::from),
                ..PortReport::new(&port.name, Vec::new())
            },
            inputs: BTreeSet::new(),
            proofs: Proofs::default(),
            unsearched: Vec::new(),
            is_shown: Vec::new(),
            is_distinct: false,
            is_thorough: expect != Expect::Different || is_measured,
        }
    }

    /// Whether the next run is to be made.
    pub fn is_running(&self) -> bool {
        let PortReport { error, skipped, runs, .. } = &self.report;
        let is_caught = runs.iter().any(|it| it.conclusion.verdict == Verdict::Different);
        error.is_none() && skipped.is_none() && (self.is_thorough || !is_caught)
    }

    /// Whether its next run is explained. Nobody needs to be told why a wrong port differs.
    pub fn wants_explanation(&self, verdict: Verdict) -> bool {
        let mut earlier = self.report.runs.iter().map(|run| run.conclusion.verdict);
        let is_first_difference = verdict == Verdict::Different && !earlier.any(|it| it == verdict);
        self.report.expected == Verdict::Equal
            && (is_first_difference || self.report.runs.is_empty())
    }

    /// Whether a measurement on `sides` is taken on this port.
    pub fn is_among(&self, sides: Sides) -> bool {
        match sides {
            Sides::One(side) => side == self.side,
            Sides::Ports | Sides::All => self.report.expected == Verdict::Equal,
        }
    }

    /// Notes the files and shaders of one of its runs, which may be expected to change nothing.
    pub fn describe(&mut self, own: &Observed, original: &Setup, may_be_empty: bool) {
        self.inputs.extend(own.setup.files.iter().map(Input::from));
        self.is_distinct = self.is_distinct || !reach::is_same(original, &own.setup);
        let shown = LazyCell::new(|| reach::shown(own, may_be_empty));
        for shader in reach::own_shaders(original, &own.setup) {
            let (report, known) = (ShaderReport::from(&**shader), &mut self.report.shaders);
            let at = known.iter().position(|it| *it == report).unwrap_or(known.len());
            if at == known.len() {
                known.push(report);
                self.is_shown.push(false);
            }
            self.is_shown[at] = self.is_shown[at] || shown.iter().any(|it| Arc::ptr_eq(it, shader));
        }
    }

    /// Tries generated values on it, unless the case's own have settled its verdict.
    pub fn search(&mut self, Checker { engine, case, options }: Checker) {
        let differs = self.report.runs.iter().any(RunReport::shows_difference);
        if differs || !self.is_running() || self.report.expected == Verdict::Inconclusive {
            return;
        }
        match self.proofs.search(engine, case, options) {
            Ok((runs, doubts)) => {
                self.report.runs.extend(runs);
                self.unsearched = doubts;
            }
            Err(error) => self.fail(&error),
        }
    }

    /// Ends its check early. A file that is absent takes nothing from a difference already found.
    pub fn fail(&mut self, error: &Error) {
        let has_differed =
            self.report.runs.iter().any(|it| it.conclusion.verdict == Verdict::Different);
        match error.absent_file() {
            Some(_) if has_differed => self.is_thorough = false,
            Some(why) => self.report.skipped = Some(why),
            None => self.report.error = Some(error.to_string()),
        }
    }

    /// Gives the port its verdict. `missed` are the expectations of measurements that it misses.
    /// With `expects_rgb`, runs that change nothing but alpha are not enough.
    pub fn conclude(
        mut self,
        missed: Vec<Reason>,
        expects_rgb: bool,
        policy: &Policy,
    ) -> PortReport {
        let runs = self.report.runs.iter().map(|run| run.conclusion.verdict);
        let error = self.report.error.as_ref().map(|_| Verdict::Error);
        let mut evidence = Evidence::of_parts(runs.chain(error))
            .with(missed)
            .with(std::mem::take(&mut self.unsearched));
        // A run that is not equal says why itself.
        if evidence.parts.iter().max() == Some(&Verdict::Equal) {
            evidence.add(self.doubts(expects_rgb));
        }
        let proofs = std::mem::take(&mut self.proofs).into_reports();
        // A case is always drawn, so a proof alone does not pass its port.
        if self.report.expected == Verdict::Equal && !evidence.parts.is_empty() {
            evidence.matched = Matched::of(&proofs);
        }
        let Conclusion { verdict, mut reasons, .. } = decide(evidence, policy);
        reasons.retain(|_| self.report.skipped.is_none());
        PortReport { verdict, reasons, ..self.report }.with_proofs(proofs)
    }

    /// What keeps runs that all agree from showing the port to be right.
    fn doubts(&self, expects_rgb: bool) -> Vec<Doubt> {
        let unshown = self.report.shaders.iter().zip(&self.is_shown).filter(|it| !it.1);
        let unshown = unshown.map(|(ShaderReport { name, stage, .. }, _)| Doubt::UnshownShader {
            stage: stage.clone(),
            shader: name.clone(),
        });
        let alpha = (expects_rgb && only_identities(&self.report)).then_some(Doubt::OnlyAlpha);
        unshown.chain(alpha).chain((!self.is_distinct).then_some(Doubt::PortIsOriginal)).collect()
    }
}

fn only_identities(port: &PortReport) -> bool {
    let has =
        |evidence| port.runs.iter().any(|run| run.generated.is_none() && run.evidence == evidence);
    has(Written::RgbIdentity) && !has(Written::Full)
}
