//! Tests claims on a batch of trials: the screen first, and then a thorough test of its suspects.

use super::{
    Error, Sweeper,
    look::Look,
    map::{Mark, State},
    space::{Point, Source},
    sweeper::{Claim, Scale, breaches},
};
use crate::Verdict;
use casefile::{Channels, Overrides, Property, PropertyKind, Side};
use std::ops::RangeInclusive;

/// What a batch showed of one claim.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The trials that could have broken it.
    pub tried: u64,
    /// The trials that could not be judged.
    pub unsettled: u64,
    /// Those of them in which just one side ran away.
    pub cut_off: u64,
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
enum Sight {
    /// The trial says nothing about it.
    Idle,
    Holds,
    Suspect,
    Unsettled,
    /// One side alone was cut off.
    CutOff,
    Broken,
}

/// Whether a trial has records inside a property's domain, and outside it.
type Mix = [bool; 2];

impl Sweeper<'_> {
    /// Every difference is looked for in a side that is `mapped`, and only the first in any other.
    pub(super) fn sift(
        &self,
        source: &Source,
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

        let (mut suspects, mut tallies) = (screened.suspects.iter(), Vec::new());
        let mut mixes = (None, Vec::new());
        for claim in claims {
            let (property, own) = (&claim.property, looks(claim.side));
            let mut marks =
                mapped.iter().position(|&side| side == claim.side).map(|at| &mut marks[at]);
            let mut sights: Vec<_> = if is_equality(claim) {
                let trials = looks(Side::Original)
                    .iter()
                    .zip(own)
                    .zip(suspects.next().into_iter().flatten());
                trials
                    .map(|((&a, &b), &suspect)| equality([a, b], suspect, property.channels))
                    .collect()
            } else {
                marks = None;
                if mixes.0 != Some(&property.name) {
                    mixes = (Some(&property.name), self.mixes(source, property)?);
                }
                own.iter().zip(&mixes.1).map(|(&look, &mix)| sight(property, look, mix)).collect()
            };
            // The screen is lenient and takes short cuts, so one trial that it cleared is checked too.
            if let Some(audited) =
                sights.iter_mut().find(|it| **it == Sight::Holds).filter(|_| is_equality(claim))
            {
                *audited = Sight::Suspect;
            }
            match marks {
                Some(marks) => {
                    self.settle_all(claim, source, &mut sights)?;
                    marks
                        .iter_mut()
                        .zip(&sights)
                        .for_each(|(mark, &it)| mark.differs |= it == Sight::Broken);
                }
                None => self.settle_first(claim, source, &mut sights)?,
            }
            let count =
                |wanted: &[Sight]| sights.iter().filter(|it| wanted.contains(it)).count() as u64;
            tallies.push(Tally {
                tried: count(&[Sight::Holds, Sight::Broken]),
                unsettled: count(&[Sight::Unsettled, Sight::CutOff]),
                cut_off: count(&[Sight::CutOff]),
                breach: sights
                    .iter()
                    .position(|&it| it == Sight::Broken)
                    .map(|it| self.space.trial(source, it)),
            });
        }
        Ok(Sifted { tallies, marks })
    }

    fn mixes(&self, source: &Source, property: &Property) -> Result<Vec<Mix>, Error> {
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

    fn settle(
        &self,
        claim: &Claim,
        source: &Source,
        trial: usize,
        sight: &mut Sight,
    ) -> Result<bool, Error> {
        if *sight == Sight::Suspect {
            *sight = match self
                .examine(claim, &self.space.trial(source, trial), Scale::Swept)?
                .conclusion
                .verdict
            {
                Verdict::Equal => Sight::Holds,
                Verdict::Different => Sight::Broken,
                Verdict::Inconclusive | Verdict::Error => Sight::Unsettled,
            };
        }
        Ok(*sight == Sight::Broken)
    }

    fn settle_first(
        &self,
        claim: &Claim,
        source: &Source,
        sights: &mut [Sight],
    ) -> Result<(), Error> {
        for (trial, sight) in sights.iter_mut().enumerate() {
            if self.settle(claim, source, trial, sight)? {
                break;
            }
        }
        Ok(())
    }

    /// Confirming a difference takes dozens of draws, so a run of suspects whose ends both differ
    /// is taken to differ throughout. None is cleared untested.
    fn settle_all(
        &self,
        claim: &Claim,
        source: &Source,
        sights: &mut [Sight],
    ) -> Result<(), Error> {
        let mut runs: Vec<RangeInclusive<usize>> = Vec::new();
        let mut start = 0;
        for run in sights.chunk_by(|a, b| a == b) {
            runs.extend((run[0] == Sight::Suspect).then(|| start..=start + run.len() - 1));
            start += run.len();
        }
        while let Some(run) = runs.pop() {
            let (first, last) = (*run.start(), *run.end());
            if self.settle(claim, source, first, &mut sights[first])?
                & self.settle(claim, source, last, &mut sights[last])?
            {
                sights[run].fill(Sight::Broken);
            } else if last - first > 1 {
                runs.extend([first..=first.midpoint(last), first.midpoint(last)..=last]);
            }
        }
        Ok(())
    }
}

fn equality(looks: [Look; 2], is_suspect: bool, channels: Channels) -> Sight {
    match looks.map(|look| (look.cut_off.is_some(), look.changes(channels))) {
        [(true, _), (true, _)] => Sight::Unsettled,
        [(true, _), _] | [_, (true, _)] => Sight::CutOff,
        _ if is_suspect => Sight::Suspect,
        [(_, false), (_, false)] => Sight::Idle,
        _ => Sight::Holds,
    }
}

fn sight(property: &Property, look: Look, [inside, outside]: Mix) -> Sight {
    let has_domain = property.inside.is_some();
    if look.cut_off.is_some() {
        Sight::CutOff
    } else if has_domain && !outside {
        Sight::Idle
    } else if has_domain && inside {
        // It takes a draw of part of the records.
        Sight::Suspect
    } else if breaches(property, look) != Channels::NONE {
        Sight::Broken
    } else if property.kind == PropertyKind::NoNan && !look.changes(property.channels) {
        Sight::Idle
    } else {
        Sight::Holds
    }
}
