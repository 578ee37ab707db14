//! One sweep of a case, and the thorough test of single trials.

use super::{
    Effort, Error, Trials,
    look::Look,
    pack::{instanced, same_passes},
    reduce::{Scaler, drop_pixels},
    space::Space,
};
use crate::{
    Verdict,
    engine::Engine,
    explain::explain,
    judge::{self, Basis, Compared, Conclusion, Observed, Origin, Trial},
    report::{Listing, RunReport},
};
use casefile::{
    Case, Channels, Expect, Overrides, Property, PropertyKind, Setup, Side, Sides, Sweep, Tolerance,
};
use std::{borrow::Cow, sync::Arc};

/// One sweep of a case, ready to test trials.
pub struct Sweeper<'a> {
    pub(super) engine: &'a Engine,
    pub(super) case: &'a Case,
    pub(super) sweep: Sweep,
    pub(super) space: Arc<Space>,
    pub(super) claims: Vec<Claim>,
    pub(super) effort: Effort,
    pub(super) scaler: Option<Scaler>,
    /// Whether trials are likely to fit in one draw.
    pub(super) packs: bool,
}

/// That a property holds for a side.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub property: Property,
    pub side: Side,
    /// Whether the side is a wrong port, which need only be caught.
    pub is_wrong: bool,
}

/// A property that does not hold in a trial.
#[derive(Clone, Debug)]
pub struct Breach {
    /// The property's name.
    pub property: String,
    /// The side's name.
    pub side: String,
    /// What was seen.
    pub evidence: RunReport,
}

/// Which draws a test makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scale {
    /// Those of the sweep's [`Effort`].
    Swept,
    /// Those of `check`, for a verdict alone.
    Own,
    /// The same, with pictures and an explanation.
    Full,
}

impl<'a> Sweeper<'a> {
    /// A sweep of the original and of some ports, each with the verdict that it should get.
    pub fn new(
        engine: &'a Engine,
        case: &'a Case,
        sweep: Sweep,
        ports: &[(Side, Expect)],
        effort: Effort,
    ) -> Result<Self, Error> {
        let sides = [Side::Original].into_iter().chain(ports.iter().map(|&(side, _)| side));
        let setups = sides.clone().map(|side| case.resolve(sweep.run, side));
        let setups = setups.collect::<Result<Vec<_>, _>>()?;
        let draws = setups[0].scene.passes.iter().any(|it| matches!(it, d3d11::Pass::Draw { .. }));
        if effort == Effort::Vertices && (setups[0].vertex_outputs.is_none() || !draws) {
            return Err(Error::NoVertices);
        }
        let scaler = match effort {
            Effort::Reduced(limit) => Scaler::new(&setups, limit),
            Effort::Full | Effort::Vertices => None,
        };
        let space = Arc::new(Space::new(case, &sweep)?);
        let mut claims = Vec::new();
        for property in &sweep.properties {
            let is_equal = property.kind == PropertyKind::Equal;
            for side in sides.clone().filter(|_| is_equal || effort != Effort::Vertices) {
                let is_wrong = ports.iter().any(|&it| it.0 == side && it.1 != Expect::Equal);
                let is_about = match (property.sides, side) {
                    (_, Side::Original) if is_equal => false,
                    (Sides::One(named), _) => named == side,
                    (sides, Side::Original) => sides == Sides::All,
                    _ => is_equal || !is_wrong,
                };
                claims.extend(is_about.then(|| Claim {
                    property: property.clone(),
                    side,
                    is_wrong,
                }));
            }
        }
        let packs = space.is_one_record() && setups.iter().all(|it| instanced(it).is_some());
        let sweeper = Self { engine, case, sweep, space, claims, effort, scaler, packs };
        sweeper.check_reach(&setups[0])?;
        Ok(sweeper)
    }

    /// The sweep's random trials.
    pub fn trials(&self) -> Trials {
        Trials(self.space.clone())
    }

    /// The trial in which the sweep's variables have these values, in order, whatever their domains.
    pub fn trial(&self, values: &[f64]) -> Result<Overrides, Error> {
        let (space, mut point) = (&self.space, self.space.base.clone());
        if values.len() != space.dimensions.len() {
            return Err(Error::ValueCount(space.dimensions.len(), values.len()));
        }
        for (dimension, &value) in space.dimensions.iter().zip(values) {
            let bits = dimension.axis.component.encode(value);
            space.set_all(
                &mut point,
                dimension,
                bits.ok_or_else(|| Error::Unfit(dimension.name.clone(), value))?,
            );
        }
        Ok(space.overrides(&point))
    }

    /// The first property that a trial breaks, or cannot settle.
    pub fn test(&self, trial: &Overrides) -> Result<Option<Breach>, Error> {
        for claim in &self.claims {
            let evidence = self.examine(claim, trial, Scale::Swept)?;
            if evidence.conclusion.verdict != Verdict::Equal {
                let (property, side) = (claim.property.name.clone(), self.name(claim.side));
                return Ok(Some(Breach { property, side, evidence }));
            }
        }
        Ok(None)
    }

    /// A variable that changes nothing would pass for one that was tested.
    fn check_reach(&self, original: &Setup) -> Result<(), Error> {
        let (space, scene) = (&self.space, &original.scene);
        for dimension in &space.dimensions {
            let (axis, own) =
                (&dimension.axis, space.own(dimension, dimension.record.unwrap_or(0)));
            let far = own ^ 1 << axis.component.bits.saturating_sub(2);
            let changes = |bits| {
                let mut point = space.base.clone();
                space.set_all(&mut point, dimension, bits);
                let changed = self.setup(Side::Original, &space.overrides(&point), Scale::Full);
                changed.ok().is_none_or(|it| {
                    it.scene.resources != scene.resources || !same_passes(&it.scene, scene)
                })
            };
            if ![far, axis.nth(0), axis.nth(axis.last() / 2), axis.nth(axis.last())]
                .into_iter()
                .any(changes)
            {
                let run = self.case.runs[self.sweep.run].name.clone();
                return Err(Error::Unused(dimension.name.clone(), run));
            }
        }
        Ok(())
    }

    pub(super) fn name(&self, side: Side) -> String {
        match side {
            Side::Original => "original".into(),
            Side::Port(index) => self.case.ports[index].name.clone(),
        }
    }

    pub(super) fn setup(
        &self,
        side: Side,
        trial: &Overrides,
        scale: Scale,
    ) -> Result<Setup, Error> {
        let mut setup = self.case.resolve_with(self.sweep.run, side, trial)?;
        match (scale, self.effort, &self.scaler) {
            (Scale::Swept, Effort::Vertices, _) => drop_pixels(&mut setup),
            (Scale::Swept, _, Some(scaler)) => scaler.scale(&mut setup),
            _ => {}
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
        Claim { property, side, is_wrong }: &Claim,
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
            let mut report = RunReport::new(&property.name, judge::conclude([&ruling], true));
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
    let (verdict, reason) = match (breaches(property, look), property.kind) {
        _ if let Some(cause) = look.cut_off => (Verdict::Inconclusive, Some(cause.to_string())),
        (Channels::NONE, _) => (Verdict::Equal, None),
        (channels, kind) => {
            let what = match kind {
                PropertyKind::NoNan => "a NaN reaches",
                PropertyKind::Unchanged => "the passes change",
                _ => "records outside the domain change",
            };
            (Verdict::Different, Some(format!("{what} {channels}")))
        }
    };
    let reasons = reason.into_iter().collect();
    RunReport::new(&property.name, Conclusion { verdict, reasons, outputs: Vec::new() })
}

/// A side with only these channels of its outputs left to compare.
pub(super) fn restricted(observed: &Observed, channels: Channels) -> Cow<'_, Observed> {
    let mut observed = Cow::Borrowed(observed);
    if channels != Channels::ALL {
        let planes = observed.to_mut().planes.iter_mut();
        for plane in planes.filter(|it| !matches!(it.origin, Origin::Vertex { .. })) {
            plane.channels.0 &= channels.0;
            plane.undefined.0 &= channels.0;
        }
    }
    observed
}
