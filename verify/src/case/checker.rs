//! Goes through a case run by run, so that the original is drawn once and little is kept.

use super::{
    Error, Options, Ports,
    measurements::{self, Taken},
    pictures::PictureBudget,
    port_check::PortCheck,
    quantity,
    reference::References,
};
use crate::{
    Verdict,
    engine::Engine,
    explain::{Explanation, explain},
    judge::{self, Observed, Ruling, Trial},
    pair, reach,
    report::{CaseReport, Input, Listing, PortReport, RunReport},
    sweep,
    verdict::{Conclusion, Difference, Doubt, Evidence, Matched, Policy, Reason, decide},
};
use casefile::{Case, Channels, Setup, Side, Sides};
use shaders::Known;
use std::{borrow::Cow, collections::BTreeSet};

/// A case, and what it is checked with.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub engine: &'a Engine,
    pub case: &'a Case,
    pub options: &'a Options,
}

impl Checker<'_> {
    pub fn check(
        self,
        mut port_checks: Vec<PortCheck>,
        report: &mut CaseReport,
    ) -> Result<(), Error> {
        let is_picked = matches!(self.options.ports, Ports::Picked(_));
        let (mut taken, mut unmet) = (Vec::new(), Vec::new());
        let (mut budget, mut references) = (PictureBudget::default(), References::default());
        let (mut expects_rgb, mut absent) = (false, Vec::new());
        for (index, run) in self.case.runs.iter().enumerate() {
            let (original, mut own) = match self.try_original(index) {
                Err(error) if absent.len() + 1 < self.case.runs.len() => {
                    let why = error.absent_file().ok_or(error)?;
                    absent.push(Reason::SkippedRun { run: run.name.clone(), why });
                    continue;
                }
                observed => observed?,
            };
            report.inputs.extend(original.setup.files.iter().map(Input::from));
            unmet.extend(unmet_expectation(run, &original).map(Reason::from));
            expects_rgb |= reach::expects_rgb(run, &original.setup);
            taken.append(&mut own);
            let images = original.setup.outputs.iter().flat_map(|output| &output.reference);
            report.inputs.extend(images.map(|image| Input::from(&image.file)));
            references.compare(self, index, &original, &mut budget)?;
            for port_check in port_checks.iter_mut().filter(|port_check| port_check.is_running()) {
                match self.try_port(port_check, index, &original) {
                    Ok((run, more)) => {
                        budget.file(run, &mut port_check.report);
                        taken.extend(more);
                    }
                    Err(error) => port_check.fail(&error),
                }
            }
        }

        let mut measured = measurements::conclude(self.case, &taken)?;
        let running: Vec<_> =
            port_checks.iter().filter(|it| it.is_running()).map(|it| it.side).collect();
        let breaches = sweep::saved_breaches(self.engine, self.case, &running).map_err(Box::new)?;
        let mut misses = |side| {
            let own = breaches.iter().filter(|(of, _)| *of == side).map(|(_, why)| why.clone());
            measured.misses(side).into_iter().map(Reason::from).chain(own).collect::<Vec<_>>()
        };
        unmet.extend(misses(Side::Original));
        for mut port_check in port_checks {
            port_check.search(self);
            report.inputs.append(&mut port_check.inputs);
            let missed = misses(port_check.side);
            let mut port = port_check.conclude(missed, expects_rgb, &self.options.policy);
            // A skipped run may be the one that gives the verdict expected.
            if port.expected != Verdict::Equal && port.effect() == Some(Verdict::Different) {
                port.skipped = absent.first().map(Reason::to_string);
            }
            report.ports.push(port);
        }
        report.measurements = measured.reports;
        // The verdict of picked ports is theirs alone, so what the original misses is only named.
        let (own, named) = if is_picked { (Vec::new(), unmet) } else { (unmet, Vec::new()) };
        conclude(report, references.into_reports().collect(), own, &self.options.policy);
        report.reasons.extend(named.into_iter().chain(absent));
        Ok(())
    }

    pub fn observe(self, run: usize, side: Side) -> Result<Observed, Error> {
        self.observe_setup(self.case.resolve(run, side)?)
    }

    pub fn observe_setup(self, setup: Setup) -> Result<Observed, Error> {
        Ok(judge::observe(self.engine, [setup], &self.terms())?.remove(0))
    }

    /// Judges two sides in a run. A difference that is `expected` is confirmed, and not measured out.
    pub fn rule(
        self,
        run: usize,
        trial: Trial,
        expected: Verdict,
    ) -> Result<(Ruling, Conclusion), Error> {
        let terms = judge::Options { bound_all: expected != Verdict::Different, ..self.terms() };
        let ruling = judge::judge(self.engine, &[trial], &terms)?.remove(0);
        let expect_empty = self.case.runs[run].unchanged != Channels::NONE;
        let evidence = judge::evidence(self.engine, &[trial], &[&ruling], &terms)?;
        let accepted = accepted(&trial.port.setup);
        let policy = Policy { expect_empty, accepted, ..self.options.policy.clone() };
        Ok((ruling, decide(evidence, &policy)))
    }

    pub fn run_report(self, run: usize, ruling: Ruling, conclusion: Conclusion) -> RunReport {
        let run = &self.case.runs[run];
        RunReport {
            description: run.description.clone(),
            mark: run.mark,
            pictures: if self.options.pictures { ruling.outputs } else { Vec::new() },
            ..RunReport::new(&run.name, conclusion)
        }
    }

    fn try_original(self, run: usize) -> Result<(Observed, Vec<Taken>), Error> {
        let original = self.observe(run, Side::Original)?;
        let applies = |sides| matches!(sides, Sides::One(Side::Original) | Sides::All);
        let trial = Trial { original: &original, port: &original };
        let taken = measurements::take(self, run, Side::Original, trial, applies)?;
        Ok((original, taken))
    }

    fn try_port(
        self,
        port_check: &mut PortCheck,
        run: usize,
        original: &Observed,
    ) -> Result<(RunReport, Vec<Taken>), Error> {
        let port = &self.observe(run, port_check.side)?;
        port_check.describe(port, &original.setup, self.case.runs[run].unchanged != Channels::NONE);
        if !self.options.skips_proofs {
            let setups = [&*original.setup, &*port.setup];
            port_check.proofs.add(self.case, run, port_check.side, setups, self.options);
        }
        let mut judged = Cow::Borrowed(original);
        if accepted(&port.setup).contains(&Known::Nan) {
            pair::leave_out_nans(judged.to_mut(), port);
        }
        let trial = Trial { original: &judged, port };
        let (ruling, conclusion) = self.rule(run, trial, port_check.report.expected)?;
        let explanation = if !self.options.skips_explanations
            && port_check.wants_explanation(conclusion.verdict)
        {
            explain(self.engine, &trial, &ruling)
        } else {
            Explanation::default()
        };
        let is_listed = self.options.pictures && !explanation.is_empty();
        let listings = if is_listed { Listing::of(&trial) } else { Vec::new() };
        let report =
            RunReport { explanation, listings, ..self.run_report(run, ruling, conclusion) };
        let trial = Trial { original, port };
        let taken =
            measurements::take(self, run, port_check.side, trial, |it| port_check.is_among(it))?;
        Ok((report, taken))
    }

    fn terms(self) -> judge::Options {
        judge::Options { histogram: self.options.pictures, ..judge::Options::default() }
    }
}

/// The kinds of difference that the shaders of a side are allowed.
fn accepted(setup: &Setup) -> BTreeSet<Known> {
    let sources = setup.scene.stages().filter_map(|it| it.shader.source());
    sources.flat_map(|it| &it.accepted).copied().collect()
}

/// How the original departs from what its run says of it.
fn unmet_expectation(run: &casefile::Run, original: &Observed) -> Option<Difference> {
    let channels = run.unchanged;
    let planes = original.planes.iter().filter(|_| channels != Channels::NONE);
    let pixels: u64 = planes.map(|plane| quantity::changed_pixels(plane, channels)).sum();
    (pixels > 0).then(|| match run.empty {
        true => Difference::NotEmpty { run: run.name.clone(), pixels },
        false => Difference::NotUnchanged { run: run.name.clone(), channels, pixels },
    })
}

/// Gives the case its verdict. `unmet` are the expectations that the original misses.
fn conclude(
    report: &mut CaseReport,
    references: Vec<PortReport>,
    unmet: Vec<Reason>,
    policy: &Policy,
) {
    let skipped = skipped_right_ports(report);
    let right = report.ports.iter().filter(|it| it.expected == Verdict::Equal);
    let proved = Vec::from_iter(right.filter(|it| it.skipped.is_none()).map(|it| it.proved));
    report.ports.extend(references);
    let readings = report.measurements.values().flat_map(|it| &it.readings);
    let mut evidence = Evidence {
        held: readings.filter(|reading| reading.expected.is_some() && reading.met).count() as u64,
        reasons: unmet,
        // Ports answer for their own proofs.
        matched: if proved.is_empty() { Matched::Partly } else { Matched::Unasked },
        ..Evidence::of_parts(report.ports.iter().filter_map(PortReport::effect))
    };
    let is_portless = evidence.parts.is_empty();
    if is_portless && evidence.held == 0 {
        evidence.add([Doubt::NoPort]);
    }
    let Conclusion { verdict, reasons, .. } = decide(evidence, policy);
    match skipped {
        // What is left of such a case must not pass for the check of those ports.
        Some(why)
            if verdict == Verdict::Equal || (is_portless && verdict != Verdict::Different) =>
        {
            report.skipped = Some(why);
        }
        _ => (report.verdict, report.reasons) = (verdict, reasons),
    }
    report.proved =
        report.verdict == Verdict::Equal && !proved.is_empty() && !proved.contains(&false);
}

/// Why the first right port was skipped, if they all were.
fn skipped_right_ports(report: &CaseReport) -> Option<String> {
    let right = report.ports.iter().filter(|it| it.expected == Verdict::Equal);
    let whys = right.map(|port| Some(format!("port {}: {}", port.name, port.skipped.as_ref()?)));
    whys.collect::<Option<Vec<_>>>()?.into_iter().next()
}
