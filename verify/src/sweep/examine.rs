//! The thorough test of a claim on a single trial.

use super::{
    Effort, Error, Sweeper, look::Look, reduce::drop_pixels, screen::tolerances, sweeper::Claim,
};
use crate::{
    Verdict,
    explain::explain,
    judge::{self, Compared, Observed, PlaneKind, Trial},
    report::{Listing, RunReport},
    verdict::{Basis, Difference, Doubt, Evidence, Policy, decide},
};
use casefile::{Channels, Overrides, Property, PropertyKind, Setup, Side, Tolerance};
use std::{borrow::Cow, sync::Arc};

/// Which draws a test makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    /// Those of the sweep's [`Effort`].
    Swept,
    /// The same, with every tolerance measured.
    Measured,
    /// Those of `check`, for a verdict alone.
    Own,
    /// The same, with pictures and an explanation.
    Full,
}

pub(super) fn is_broken(report: &RunReport) -> bool {
    report.conclusion.verdict == Verdict::Different
}

impl Sweeper<'_> {
    pub(super) fn setup(
        &self,
        side: Side,
        trial: &Overrides,
        scale: Scale,
    ) -> Result<Setup, Error> {
        let mut setup = self.case.resolve_with(self.sweep.run, side, trial)?;
        match (scale, self.effort, &self.scaler) {
            (Scale::Swept | Scale::Measured, Effort::Vertices, _) => drop_pixels(&mut setup),
            (Scale::Swept | Scale::Measured, _, Some(scaler)) => scaler.scale(&mut setup),
            _ => {}
        }
        if scale == Scale::Measured {
            tolerances(&mut setup).for_each(|it| *it = None);
        }
        Ok(setup)
    }

    /// Tests a claim on a trial as `check` would.
    pub(super) fn examine(
        &self,
        claim: &Claim,
        trial: &Overrides,
        scale: Scale,
    ) -> Result<RunReport, Error> {
        let report = self.examine_at(claim, trial, scale)?;
        // A stated tolerance is meant for the case's own size, where rounding moves a pixel less.
        let mut outputs = report.conclusion.outputs.iter();
        let worst = outputs.find(|it| !it.statistics.is_within_tolerance());
        let is_stated =
            worst.is_some_and(|it| !it.vertex && matches!(it.tolerance, Basis::Stated(_)));
        if is_stated && scale == Scale::Swept && self.scaler.is_some() {
            return self.examine_at(claim, trial, Scale::Own);
        }
        Ok(report)
    }

    fn examine_at(
        &self,
        Claim { property, side, is_wrong, .. }: &Claim,
        trial: &Overrides,
        scale: Scale,
    ) -> Result<RunReport, Error> {
        let is_full = scale == Scale::Full;
        let options =
            judge::Options { histogram: is_full, bound_all: is_full, ..Default::default() };
        let observe = |side, trial: &Overrides, exact: bool| {
            let mut setup = self.setup(side, trial, scale)?;
            if exact {
                setup.vertex_outputs = None;
                for output in &mut setup.outputs {
                    (output.tolerance, output.alpha_tolerance) =
                        (Some(Tolerance::default()), Some(Tolerance::default()));
                }
            }
            Ok::<_, Error>(judge::observe(self.engine, [setup], &options)?.remove(0))
        };
        let compare = |original: Observed, port: Observed| {
            let trial = Trial { original: &restricted(&original, property.channels), port: &port };
            let mut ruling = judge::judge(self.engine, &[trial], &options)?.remove(0);
            // Somewhere in a wide domain the terms of a vertex output cancel, and no stated limit holds.
            let is_stated = |it: &Compared| {
                it.finding.vertex && matches!(it.finding.tolerance, Basis::Stated(_))
            };
            if ruling.worst().is_some_and(is_stated) {
                let mut original = trial.original.clone();
                Arc::make_mut(&mut original.setup)
                    .vertex_outputs
                    .iter_mut()
                    .for_each(|it| it.tolerance = None);
                let (trial, options) = (
                    Trial { original: &original, ..trial },
                    judge::Options { bound_all: false, ..options },
                );
                let measured = judge::judge(self.engine, &[trial], &options)?.remove(0);
                ruling = if measured.differs() { ruling } else { measured };
            }
            let evidence = match property.kind {
                PropertyKind::Equal => {
                    judge::evidence(self.engine, &[trial], &[&ruling], &options)?
                }
                _ => judge::sum_up(&[&ruling]),
            };
            let mut report = report_of(property, evidence);
            if is_full && ruling.differs() {
                if property.kind == PropertyKind::Equal && !is_wrong {
                    report.explanation = explain(self.engine, &trial, &ruling);
                    report.listings = Listing::of(&trial);
                }
                report.pictures = ruling.outputs;
            }
            Ok(report)
        };
        let inspect =
            |trial: &Overrides| Ok(inspect(property, Look::of(&observe(*side, trial, true)?)));
        match property.kind {
            PropertyKind::Equal => {
                compare(observe(Side::Original, trial, false)?, observe(*side, trial, false)?)
            }
            PropertyKind::NoNan | PropertyKind::Unchanged => inspect(trial),
            PropertyKind::OutsideDrawsNothing => match self.part(property, trial, false)? {
                Some(outside) => inspect(&outside),
                None => Ok(self::inspect(property, Look::default())),
            },
            PropertyKind::AllEqualsInside => match self.part(property, trial, true)? {
                Some(inside) => {
                    compare(observe(*side, &inside, true)?, observe(*side, trial, true)?)
                }
                None => inspect(trial),
            },
        }
    }

    /// A trial with only the records that are inside a property's domain, or only the others.
    fn part(
        &self,
        property: &Property,
        trial: &Overrides,
        inside: bool,
    ) -> Result<Option<Overrides>, Error> {
        let Some(condition) = &property.inside else { return Ok(Some(trial.clone())) };
        let mut kept = Vec::new();
        for record in
            self.case.records(self.sweep.run, Side::Original, &condition.buffer, trial)?.iter()
        {
            if condition.holds(record)? == inside {
                kept.extend(record);
            }
        }
        let mut part = trial.clone();
        part.buffers.insert(condition.buffer.clone(), kept[..].into());
        Ok((!kept.is_empty()).then_some(part))
    }
}

/// The channels in which one draw breaks a property that is not a comparison.
pub(super) fn breaches(property: &Property, look: Look) -> Channels {
    let seen = if property.kind == PropertyKind::NoNan { look.nan } else { look.changed };
    Channels(seen.0 & property.channels.0)
}

fn inspect(property: &Property, look: Look) -> RunReport {
    let evidence = Evidence::default();
    let evidence = match (look.cut_off, breaches(property, look), property.kind) {
        (Some(cause), ..) => evidence.with([Doubt::Spoilt(cause)]),
        (_, Channels::NONE, _) => Evidence { held: 1, ..evidence },
        (_, channels, PropertyKind::NoNan) => evidence.with([Difference::NanWritten(channels)]),
        (_, channels, PropertyKind::Unchanged) => {
            evidence.with([Difference::ChannelsChanged(channels)])
        }
        (_, channels, _) => evidence.with([Difference::OutsideDraws(channels)]),
    };
    report_of(property, evidence)
}

/// One trial may well draw nothing. It is the claim that needs some which do.
fn report_of(property: &Property, evidence: Evidence) -> RunReport {
    RunReport::new(
        &property.name,
        decide(evidence, &Policy { expect_empty: true, ..Policy::default() }),
    )
}

/// A side with only these channels of its outputs left to compare.
pub(super) fn restricted(observed: &Observed, channels: Channels) -> Cow<'_, Observed> {
    let mut observed = Cow::Borrowed(observed);
    if channels != Channels::ALL {
        let planes = observed.to_mut().planes.iter_mut();
        for plane in planes.filter(|it| !matches!(it.origin, PlaneKind::Vertex { .. })) {
            plane.channels.0 &= channels.0;
            plane.undefined.0 &= channels.0;
        }
    }
    observed
}
