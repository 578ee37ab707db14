//! One sweep under way: the trials that are left, and what the others have shown.

use super::{
    ClaimReport, DEFAULT_TRIALS, Effort, Error, Options, SweepResult, Sweeper, map::Chart,
    search::Search, sift::Sifted, solve::Solved, space::TrialSet, sweeper::Claim,
};
use casefile::{PropertyKind, Side};
use std::{collections::BTreeSet, ops::Range, path::Path};

/// The trials of one task, and of one whose trials share a single draw.
const TASK: u64 = 256;
const VERTEX_TASK: u64 = 1 << 13;
/// An interval is tried in full if it has no more values than this, or than there are trials.
const MAX_LISTED: u64 = 1 << 16;
/// The values at which an interval is sampled for its map.
const PROBES: u32 = 200;
/// The boundaries of a sampled map that are searched at a time, and for how many steps in all.
const BOUNDARIES: usize = 32;
const BISECTIONS: usize = 96;

/// A sweep under way.
pub struct Study<'a> {
    sweeper: Sweeper<'a>,
    /// For each claim.
    reports: Vec<ClaimReport>,
    mapped: Vec<Side>,
    /// For each variable and mapped side.
    charts: Vec<Vec<Chart>>,
    lanes: Vec<Lane>,
    trials: u64,
}

/// Trials that are still to be made.
enum Lane {
    Every { dimension: usize, places: Range<u64> },
    Sampled { dimension: usize, steps: Range<usize> },
    Random(Range<u64>),
}

impl<'a> Study<'a> {
    pub fn new(sweeper: Sweeper<'a>, options: &Options) -> Self {
        let right_ports = sweeper.claims.iter().filter(|it| !it.is_wrong).map(|it| it.side);
        let mut mapped: Vec<_> = right_ports
            .filter(|&it| it != Side::Original)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        mapped.extend(mapped.is_empty().then_some(Side::Original));
        let (space, trials) = (&sweeper.space, options.random_trials());
        let (mut lanes, mut charts, mut needs_random) =
            (Vec::new(), Vec::new(), space.has_mixtures());
        for (dimension, axis) in space.dimensions.iter().map(|it| &it.axis).enumerate() {
            let exhaustive = !axis.is_interval()
                || axis.last() < trials.unwrap_or(DEFAULT_TRIALS).min(MAX_LISTED);
            if exhaustive {
                lanes.push(Lane::Every { dimension, places: options.shard.part(axis.last() + 1) });
            } else if options.shard.owns(dimension) {
                lanes.push(Lane::Sampled { dimension, steps: 0..BISECTIONS });
            }
            needs_random |= !exhaustive;
            charts.push(vec![Chart::new(exhaustive); mapped.len()]);
        }
        lanes.extend(
            needs_random.then(|| Lane::Random(options.shard.part(trials.unwrap_or(u64::MAX)))),
        );
        let report = |claim: &Claim| ClaimReport {
            caveat: claim.doubt.clone().map(Into::into),
            ..ClaimReport::new(&claim.property, sweeper.name(claim.side), claim.is_wrong)
        };
        let reports = sweeper.claims.iter().map(report).collect();
        Self { sweeper, reports, mapped, charts, lanes, trials: 0 }
    }

    pub fn replay(&mut self, folder: &Path, caught: &mut BTreeSet<Side>) -> Result<(), Error> {
        for (path, trial) in self.sweeper.saved(folder)? {
            for index in self.open_claims(caught, false) {
                let claim = &self.sweeper.claims[index];
                self.reports[index].failure = self.sweeper.replay(claim, &path, &trial)?;
                caught.extend(
                    (claim.is_wrong && self.reports[index].failure.is_some()).then_some(claim.side),
                );
            }
        }
        Ok(())
    }

    /// The claims that have not failed. For a map, equality is followed to the end.
    fn open_claims(&self, caught: &BTreeSet<Side>, for_map: bool) -> Vec<usize> {
        let is_open = |&index: &usize| match &self.sweeper.claims[index] {
            Claim { is_wrong: true, side, .. } if caught.contains(side) => false,
            Claim { is_wrong: false, property, .. }
                if for_map && property.kind == PropertyKind::Equal =>
            {
                true
            }
            _ => self.reports[index].failure.is_none(),
        };
        (0..self.reports.len()).filter(is_open).collect()
    }

    /// One task from each lane that has a fixed list of trials; from the random one only with a seed.
    pub fn next(&mut self, seed: Option<u64>, caught: &BTreeSet<Side>) -> Vec<TrialSet> {
        let size = if self.sweeper.effort == Effort::Vertices && self.sweeper.packs {
            VERTEX_TASK
        } else {
            TASK
        };
        let take = |left: &mut Range<u64>| {
            let taken = left.start..left.end.min(left.start.saturating_add(size));
            left.start = taken.end;
            (!taken.is_empty()).then_some(taken)
        };
        if self.open_claims(caught, false).is_empty() {
            self.lanes.retain(|lane| !matches!(lane, Lane::Random(_)));
        }
        let tasks = self.lanes.iter_mut().filter_map(|lane| match lane {
            Lane::Every { dimension, places } => {
                Some(TrialSet::Line { dimension: *dimension, places: take(places)?.collect() })
            }
            Lane::Random(numbers) => {
                Some(TrialSet::Random { seed: seed?, numbers: take(numbers)? })
            }
            Lane::Sampled { .. } => None,
        });
        tasks.collect()
    }

    /// One task from each sampled line: its probes at first, and then the middles of its boundaries.
    pub fn bisect(&mut self) -> Vec<TrialSet> {
        let mut tasks = Vec::new();
        self.lanes.retain_mut(|lane| {
            let Lane::Sampled { dimension, steps } = lane else { return true };
            let places: Vec<_> = match steps.next() {
                Some(0) => self.sweeper.space.dimensions[*dimension].axis.probes(PROBES),
                Some(_) => {
                    let open: BTreeSet<_> =
                        self.charts[*dimension].iter().flat_map(Chart::open_boundaries).collect();
                    open.into_iter().take(BOUNDARIES).collect()
                }
                None => Vec::new(),
            };
            let goes_on = !places.is_empty();
            tasks.extend(goes_on.then_some(TrialSet::Line { dimension: *dimension, places }));
            goes_on
        });
        tasks
    }

    pub fn left(&self) -> u64 {
        let left = self.lanes.iter().map(|lane| match lane {
            Lane::Every { places: left, .. } | Lane::Random(left) => left.end - left.start,
            Lane::Sampled { .. } => 0,
        });
        left.fold(0, u64::saturating_add)
    }

    /// Also returns which claims were asked about.
    pub fn sift(
        &self,
        source: &TrialSet,
        caught: &BTreeSet<Side>,
    ) -> Result<(Vec<usize>, Sifted), Error> {
        let is_line = matches!(source, TrialSet::Line { .. });
        let open = self.open_claims(caught, is_line);
        let claims: Vec<_> = open.iter().map(|&index| &self.sweeper.claims[index]).collect();
        Ok((open, self.sweeper.sift(source, &claims, if is_line { &self.mapped } else { &[] })?))
    }

    pub fn take(
        &mut self,
        source: &TrialSet,
        (asked, sifted): (Vec<usize>, Sifted),
        caught: &mut BTreeSet<Side>,
        search: &Search,
    ) -> Result<(), Error> {
        self.trials += source.count() as u64;
        if let TrialSet::Line { dimension, places } = source {
            for (chart, marks) in self.charts[*dimension].iter_mut().zip(sifted.marks) {
                places.iter().zip(marks).for_each(|(&place, mark)| chart.insert(place, mark));
            }
        }
        let open = self.open_claims(caught, false);
        for (index, tally) in asked.into_iter().zip(sifted.tallies) {
            let (claim, report) = (&self.sweeper.claims[index], &mut self.reports[index]);
            report.tried += tally.tried;
            report.unsettled += tally.unsettled;
            report.cut_off += tally.cut_off;
            report.doubt = report.doubt.take().or(tally.doubt);
            if let Some(trial) = tally.breach.filter(|_| open.contains(&index)) {
                report.failure =
                    Some(self.sweeper.pursue(claim, trial, search.folder, search.monitor)?);
                caught.extend(claim.is_wrong.then_some(claim.side));
            }
        }
        Ok(())
    }

    /// The claims of equality that no trial has broken.
    pub fn unbroken(&self, caught: &BTreeSet<Side>) -> Vec<usize> {
        let mut open = self.open_claims(caught, false);
        open.retain(|&it| self.sweeper.claims[it].property.kind == PropertyKind::Equal);
        open
    }

    pub fn solve(&self, claim: usize, search: &Search) -> Result<Solved, Error> {
        self.sweeper.solve(&self.sweeper.claims[claim], search.options.seed, search.monitor)
    }

    pub fn take_solved(
        &mut self,
        index: usize,
        solved: Solved,
        search: &Search,
    ) -> Result<(), Error> {
        let (claim, report) = (&self.sweeper.claims[index], &mut self.reports[index]);
        let pursue = |trial| self.sweeper.pursue(claim, trial, search.folder, search.monitor);
        self.trials += solved.trials;
        report.not_searched = solved.obstacle.map(|it| it.to_string());
        report.failure = solved.breach.map(pursue).transpose()?;
        Ok(())
    }

    pub fn finish(self, unfinished: bool, is_out_of_time: bool) -> SweepResult {
        let Self { sweeper, reports, mapped, charts, lanes, trials } = self;
        let is_done = |lane: &Lane| match lane {
            Lane::Every { places, .. } => places.is_empty(),
            Lane::Sampled { steps, .. } => steps.start > 0,
            Lane::Random(numbers) => numbers.is_empty() || is_out_of_time,
        };
        let maps = sweeper.space.dimensions.iter().zip(&charts).flat_map(|(dimension, charts)| {
            charts
                .iter()
                .zip(&mapped)
                .map(|(chart, &side)| chart.finish(dimension, sweeper.name(side)))
        });
        SweepResult {
            name: sweeper.sweep.name.clone(),
            run: sweeper.case.runs[sweeper.sweep.run].name.clone(),
            size: sweeper.scaler.as_ref().map(|scaler| scaler.to),
            vertices_only: sweeper.effort == Effort::Vertices,
            trials,
            complete: !unfinished && lanes.iter().all(is_done),
            claims: reports,
            maps: maps.collect(),
        }
    }
}
