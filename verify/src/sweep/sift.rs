//! Tests claims on a batch of trials: the screen first, and then a thorough test of its suspects.

use super::{
    Error, Sweeper,
    examine::{Scale, breaches, is_broken},
    look::Look,
    map::{Mark, State},
    screen::Gap,
    space::{Point, TrialSet},
    sweeper::Claim,
};
use crate::{Verdict, judge::FLOOR_ULPS, report::RunReport, verdict::Reason};
use casefile::{Channels, Overrides, Property, PropertyKind, Side};
use std::ops::RangeInclusive;

/// If no more trials of a batch than this pass only by the screen's tolerance, all are measured.
const FEW: usize = 8;

/// The trials of a batch that run again as another driver might run them, where that can matter.
const RERUN: usize = 8;

/// What a batch showed of one claim.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The trials that could have broken it.
    pub tried: u64,
    /// The trials that could not be judged.
    pub unsettled: u64,
    /// Those of them in which just one side ran away.
    pub cut_off: u64,
    /// Why the first of them that was examined could not be judged.
    pub doubt: Option<Reason>,
    /// The first that broke it.
    pub breach: Option<Overrides>,
}

pub struct Sifted {
    /// For each claim that was asked about.
    pub tallies: Vec<Tally>,
    /// For each side that is mapped, the mark of each trial.
    pub marks: Vec<Vec<Mark>>,
}

/// What the screen makes of a claim in one trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScreenResult {
    /// The trial says nothing about it.
    Idle,
    Holds,
    Suspect,
    Unsettled,
    /// One side alone was cut off.
    CutOff,
    Broken,
}

/// One claim over the trials of a batch.
struct ClaimBatch<'a> {
    sweeper: &'a Sweeper<'a>,
    claim: &'a Claim,
    source: &'a TrialSet,
    sights: Vec<ScreenResult>,
    doubt: Option<Reason>,
}

/// Whether a trial has records inside a property's domain, and outside it.
type Mix = [bool; 2];

impl Sweeper<'_> {
    /// Every difference is looked for in a side that is `mapped`, and only the first in any other.
    pub(super) fn sift(
        &self,
        source: &TrialSet,
        claims: &[&Claim],
        mapped: &[Side],
    ) -> Result<Sifted, Error> {
        let mut sides: Vec<_> =
            claims.iter().map(|it| it.side).chain(mapped.iter().copied()).collect();
        sides.push(Side::Original);
        sides.sort_unstable();
        sides.dedup();
        let is_equality = |claim: &&Claim| claim.property.kind == PropertyKind::Equal;
        let equalities: Vec<_> = claims.iter().copied().filter(is_equality).collect();
        let screened = self.screen(source, &sides, &equalities)?;
        let looks = |side| &screened.looks[sides.binary_search(&side).unwrap_or(0)];
        let mark = |(&original, &own)| Mark {
            original: State::of(original),
            port: State::of(own),
            differs: false,
        };
        let marks = mapped
            .iter()
            .map(|&side| looks(Side::Original).iter().zip(looks(side)).map(mark).collect());
        let mut marks: Vec<Vec<_>> = marks.collect();

        let (mut gaps, mut tallies) = (screened.gaps.iter(), Vec::new());
        let mut mixes = (None, Vec::new());
        for claim in claims {
            let (property, own) = (&claim.property, looks(claim.side));
            let claim_batch =
                |sights| ClaimBatch { sweeper: self, claim, source, sights, doubt: None };
            let Some(gaps) = is_equality(claim).then(|| gaps.next()).flatten() else {
                if mixes.0 != Some(&property.name) {
                    mixes = (Some(&property.name), self.mixes(source, property)?);
                }
                let trials = own.iter().zip(&mixes.1);
                let mut claim_batch =
                    claim_batch(trials.map(|(&look, &mix)| sight(property, look, mix)).collect());
                claim_batch.settle_first()?;
                tallies.push(claim_batch.tally());
                continue;
            };
            let trials = looks(Side::Original).iter().zip(own).zip(gaps);
            let sights = trials.map(|((&a, &b), &gap)| equality([a, b], gap, property.channels));
            let mut claim_batch = claim_batch(sights.collect());
            claim_batch.audit_passes(gaps)?;
            claim_batch.audit_driver()?;
            claim_batch.audit_blanks(looks(Side::Original), own)?;
            match mapped.iter().position(|&side| side == claim.side) {
                Some(at) => {
                    claim_batch.settle_all()?;
                    for (mark, &sight) in marks[at].iter_mut().zip(&claim_batch.sights) {
                        mark.differs |= sight == ScreenResult::Broken;
                    }
                }
                None => claim_batch.settle_first()?,
            }
            claim_batch.discount(looks(Side::Original), own);
            tallies.push(claim_batch.tally());
        }
        Ok(Sifted { tallies, marks })
    }

    fn mixes(&self, source: &TrialSet, property: &Property) -> Result<Vec<Mix>, Error> {
        let mut mixes = vec![[false; 2]; source.count()];
        let Some(inside) = &property.inside else { return Ok(mixes) };
        let stores = &self.space.stores;
        let Some(store) = self.space.buffers().find(|&store| stores[store].name == inside.buffer)
        else {
            // The buffer may derive from what varies, so each trial gets the thorough test.
            return Ok(vec![[true; 2]; source.count()]);
        };
        let mut point = Point::new();
        for (trial, mix) in mixes.iter_mut().enumerate() {
            self.space.fill(&mut point, source, trial);
            for record in point[store].chunks(stores[store].stride) {
                mix[usize::from(!inside.holds(record)?)] = true;
            }
        }
        Ok(mixes)
    }
}

impl ClaimBatch<'_> {
    fn trials(&self, sight: ScreenResult) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.sights.len()).filter(move |&trial| self.sights[trial] == sight)
    }

    /// The screen is lenient and takes short cuts, so the trial that came nearest to failing it is
    /// examined too. If that one fails, or few came near, so are all that came near.
    fn audit_passes(&mut self, gaps: &[Gap]) -> Result<(), Error> {
        let passes = self.trials(ScreenResult::Holds);
        let is_near = |&trial: &usize| gaps[trial] > Gap::Passing(FLOOR_ULPS);
        let near: Vec<_> = passes.clone().filter(is_near).collect();
        let Some(nearest) = passes.rev().max_by_key(|&trial| gaps[trial]) else { return Ok(()) };
        self.sights[nearest] = ScreenResult::Suspect;
        if self.settle(nearest)? || near.len() <= FEW {
            for trial in near.into_iter().filter(|&trial| trial != nearest) {
                self.sights[trial] = ScreenResult::Suspect;
            }
        }
        Ok(())
    }

    /// The screen cannot see what this driver hides, so some passes from all over the batch are
    /// examined. If one of them fails, so are the others.
    fn audit_driver(&mut self) -> Result<(), Error> {
        if !self.claim.depends_on_driver {
            return Ok(());
        }
        let passes: Vec<_> = self.trials(ScreenResult::Holds).collect();
        for &trial in passes.iter().rev().step_by(passes.len().div_ceil(RERUN).max(1)) {
            self.sights[trial] = ScreenResult::Suspect;
            if self.settle(trial)? {
                let others = passes.iter().filter(|&&other| other != trial);
                others.for_each(|&other| self.sights[other] = ScreenResult::Suspect);
                break;
            }
        }
        Ok(())
    }

    /// What covers no pixel of a small target may cover some of the case's own, so the first and
    /// the last such trial are examined there. On a line, those lie next to the trials that draw.
    fn audit_blanks(&mut self, original: &[Look], port: &[Look]) -> Result<(), Error> {
        if self.sweeper.scaler.is_none() || self.claim.is_wrong {
            return Ok(());
        }
        let was_drawn = |&trial: &usize| original[trial].is_rasterised || port[trial].is_rasterised;
        let ends = {
            let mut blanks = self.trials(ScreenResult::Idle).filter(was_drawn);
            [blanks.next(), blanks.next_back()]
        };
        for trial in ends.into_iter().flatten() {
            if is_broken(&self.examine(trial, Scale::Own)?) {
                self.sights[trial] = ScreenResult::Broken;
            }
        }
        Ok(())
    }

    fn examine(&self, trial: usize, scale: Scale) -> Result<RunReport, Error> {
        self.sweeper.examine(self.claim, &self.sweeper.space.trial(self.source, trial), scale)
    }

    /// Whether a trial breaks the claim. A suspect is examined first.
    fn settle(&mut self, trial: usize) -> Result<bool, Error> {
        if self.sights[trial] == ScreenResult::Suspect {
            let conclusion = self.examine(trial, Scale::Swept)?.conclusion;
            self.sights[trial] = match conclusion.verdict {
                Verdict::Equal => ScreenResult::Holds,
                Verdict::Different => ScreenResult::Broken,
                Verdict::Inconclusive | Verdict::Error => {
                    self.doubt = self.doubt.take().or(conclusion.reasons.into_iter().next());
                    ScreenResult::Unsettled
                }
            };
        }
        Ok(self.sights[trial] == ScreenResult::Broken)
    }

    fn settle_first(&mut self) -> Result<(), Error> {
        for trial in 0..self.sights.len() {
            if self.settle(trial)? {
                break;
            }
        }
        Ok(())
    }

    /// Confirming a difference takes dozens of draws, so a run of suspects whose ends both differ
    /// is taken to differ throughout. None is cleared untested.
    fn settle_all(&mut self) -> Result<(), Error> {
        let mut runs: Vec<RangeInclusive<usize>> = Vec::new();
        let mut start = 0;
        for run in self.sights.chunk_by(|a, b| a == b) {
            runs.extend((run[0] == ScreenResult::Suspect).then(|| start..=start + run.len() - 1));
            start += run.len();
        }
        while let Some(run) = runs.pop() {
            let (first, last) = (*run.start(), *run.end());
            if self.settle(first)? & self.settle(last)? {
                self.sights[run].fill(ScreenResult::Broken);
            } else if last - first > 1 {
                runs.extend([first..=first.midpoint(last), first.midpoint(last)..=last]);
            }
        }
        Ok(())
    }

    /// A pass counts only if a side drew what the claim is about.
    fn discount(&mut self, original: &[Look], port: &[Look]) {
        let channels = self.claim.property.channels;
        let rgb = Channels(channels.0 & Channels::RGB.0);
        let telling =
            if self.sweeper.expects_rgb && rgb != Channels::NONE { rgb } else { channels };
        for (sight, (original, port)) in self.sights.iter_mut().zip(original.iter().zip(port)) {
            if *sight == ScreenResult::Holds && !original.changes(telling) && !port.changes(telling)
            {
                *sight = ScreenResult::Idle;
            }
        }
    }

    fn tally(&self) -> Tally {
        let count = |sight| self.trials(sight).count() as u64;
        let breach = self.trials(ScreenResult::Broken).next();
        Tally {
            tried: count(ScreenResult::Holds) + count(ScreenResult::Broken),
            unsettled: count(ScreenResult::Unsettled) + count(ScreenResult::CutOff),
            cut_off: count(ScreenResult::CutOff),
            doubt: self.doubt.clone(),
            breach: breach.map(|trial| self.sweeper.space.trial(self.source, trial)),
        }
    }
}

fn equality(looks: [Look; 2], gap: Gap, channels: Channels) -> ScreenResult {
    match looks.map(|look| (look.cut_off.is_some(), look.changes(channels))) {
        [(true, _), (true, _)] => ScreenResult::Unsettled,
        [(true, _), _] | [_, (true, _)] => ScreenResult::CutOff,
        _ if gap == Gap::Suspect => ScreenResult::Suspect,
        [(_, false), (_, false)] => ScreenResult::Idle,
        _ => ScreenResult::Holds,
    }
}

fn sight(property: &Property, look: Look, [inside, outside]: Mix) -> ScreenResult {
    let has_domain = property.inside.is_some();
    if look.cut_off.is_some() {
        ScreenResult::CutOff
    } else if has_domain && !outside {
        ScreenResult::Idle
    } else if has_domain && inside {
        // It takes a draw of part of the records.
        ScreenResult::Suspect
    } else if breaches(property, look) != Channels::NONE {
        ScreenResult::Broken
    } else if property.kind == PropertyKind::NoNan && !look.changes(property.channels) {
        ScreenResult::Idle
    } else {
        ScreenResult::Holds
    }
}
