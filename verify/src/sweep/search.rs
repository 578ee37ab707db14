//! Shares the trials of all sweeps among threads, in waves.
//!
//! What a wave holds depends only on earlier waves, and its results are taken in order, so the
//! report does not depend on the number of threads.

use super::{Error, Monitor, Options, SweepResult, Sweeper, space::TrialSet, study::Study};
use casefile::Side;
use rayon::prelude::*;
use std::{
    collections::BTreeSet,
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
    time::Instant,
};

const MAX_WAVE: usize = 128;

pub struct Search<'a> {
    pub options: &'a Options,
    pub monitor: &'a dyn Monitor,
    /// Where failures are saved.
    pub folder: &'a Path,
}

impl Search<'_> {
    pub fn run(&self, sweepers: Vec<Sweeper>) -> Result<Vec<SweepResult>, Error> {
        let start = Instant::now();
        let is_late = || self.options.time.is_some_and(|it| start.elapsed() >= it);
        let has_wrong_ports = sweepers.iter().flat_map(|it| &it.claims).any(|it| it.is_wrong);
        let mut studies: Vec<_> =
            sweepers.into_iter().map(|it| Study::new(it, self.options)).collect();
        let mut caught = BTreeSet::new();
        studies.iter_mut().try_for_each(|study| study.replay(self.folder, &mut caught))?;
        keep_freed_memory();
        // The first waves are small where there are wrong ports, so that those drop out early.
        let mut rounds = if has_wrong_ports { 1 } else { MAX_WAVE };
        let done = AtomicU64::new(0);
        let mut unfinished = vec![false; studies.len()];
        let mut has_random = false;
        while !self.monitor.is_interrupted() {
            // Time limits only the random trials, so they come last, and get one round at least.
            let mut tasks = Vec::new();
            if self.options.time.is_some() {
                tasks = self.wave(&mut studies, rounds, None, &caught);
            }
            let is_optional = tasks.is_empty() && has_random;
            if tasks.is_empty() && !(is_optional && is_late()) {
                let rounds = if self.options.time.is_some() && !has_random { 1 } else { rounds };
                tasks = self.wave(&mut studies, rounds, Some(self.options.seed), &caught);
                has_random = true;
            }
            if tasks.is_empty() {
                break;
            }
            let is_over = || self.monitor.is_interrupted() || (is_optional && is_late());
            let queued: u64 = tasks.iter().map(|(_, source)| source.count() as u64).sum();
            let planned = studies
                .iter()
                .map(Study::left)
                .fold(done.load(Ordering::Relaxed) + queued, u64::saturating_add);
            let sift = |(index, source): &(usize, TrialSet)| {
                let sifted =
                    (!is_over()).then(|| studies[*index].sift(source, &caught)).transpose()?;
                let count = source.count() as u64;
                self.monitor.advance(done.fetch_add(count, Ordering::Relaxed) + count, planned);
                Ok(sifted)
            };
            let results =
                tasks.par_iter().with_max_len(1).map(sift).collect::<Vec<Result<_, Error>>>();
            for ((index, source), result) in tasks.iter().zip(results) {
                match result? {
                    Some(sifted) => studies[*index].take(source, sifted, &mut caught, self)?,
                    None => unfinished[*index] |= self.monitor.is_interrupted(),
                }
            }
            rounds = MAX_WAVE.min(rounds * 2);
        }
        if self.options.shard.owns(0) {
            self.solve(&mut studies, &caught, &mut unfinished)?;
        }
        let is_out_of_time = is_late() && !self.monitor.is_interrupted();
        let results = studies.into_iter().zip(unfinished);
        Ok(results.map(|(study, unfinished)| study.finish(unfinished, is_out_of_time)).collect())
    }

    /// Searches the ports that all other trials have left standing.
    fn solve(
        &self,
        studies: &mut [Study],
        caught: &BTreeSet<Side>,
        unfinished: &mut [bool],
    ) -> Result<(), Error> {
        let claims = studies.iter().enumerate().flat_map(|(index, study)| {
            study.unbroken(caught).into_iter().map(move |claim| (index, claim))
        });
        let claims = Vec::from_iter(claims);
        let solve = |&(index, claim): &(usize, usize)| {
            (!self.monitor.is_interrupted()).then(|| studies[index].solve(claim, self)).transpose()
        };
        let results: Vec<_> = claims.par_iter().with_max_len(1).map(solve).collect();
        for ((index, claim), result) in claims.into_iter().zip(results) {
            unfinished[index] |= self.monitor.is_interrupted();
            if let Some(solved) = result? {
                studies[index].take_solved(claim, solved, self)?;
            }
        }
        Ok(())
    }

    /// Up to `rounds` tasks from each lane, with the index of their study. Random lanes need a seed.
    fn wave(
        &self,
        studies: &mut [Study],
        rounds: usize,
        seed: Option<u64>,
        caught: &BTreeSet<Side>,
    ) -> Vec<(usize, TrialSet)> {
        let mut tasks = Vec::new();
        for round in 0..rounds {
            for (index, study) in studies.iter_mut().enumerate() {
                let sampled = if round == 0 { study.bisect() } else { Vec::new() };
                let sources = sampled.into_iter().chain(study.next(seed, caught));
                tasks.extend(sources.map(|source| (index, source)));
            }
            if tasks.len() >= MAX_WAVE {
                break;
            }
        }
        tasks
    }
}

/// glibc gives free memory back to the system once there is twice as much as the largest block that
/// it has freed. Each batch would then fault its pages in anew, which takes a third of the time.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(24 << 20)));
}
