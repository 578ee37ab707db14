//! Shares the trials of all sweeps among threads, in waves.
//!
//! What a wave holds depends only on earlier waves, and its results are taken in order, so the
//! report does not depend on the number of threads.

use super::{Error, Monitor, Options, SweepResult, Sweeper, space::Source, study::Study};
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
        let is_over = || {
            self.monitor.is_interrupted()
                || self.options.time.is_some_and(|it| start.elapsed() >= it)
        };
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
        while !is_over() {
            let tasks = self.wave(&mut studies, rounds, &caught);
            if tasks.is_empty() {
                break;
            }
            let queued: u64 = tasks.iter().map(|(_, source)| source.count() as u64).sum();
            let planned = studies
                .iter()
                .map(Study::left)
                .fold(done.load(Ordering::Relaxed) + queued, u64::saturating_add);
            let sift = |(index, source): &(usize, Source)| {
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
                    None => unfinished[*index] |= self.is_owed(source),
                }
            }
            rounds = MAX_WAVE.min(rounds * 2);
        }
        let open_ended = self.options.random_trials().is_none() && !self.monitor.is_interrupted();
        let results = studies.into_iter().zip(unfinished);
        Ok(results.map(|(study, unfinished)| study.finish(unfinished, open_ended)).collect())
    }

    /// Up to `rounds` tasks from each lane, with the index of their study.
    fn wave(
        &self,
        studies: &mut [Study],
        rounds: usize,
        caught: &BTreeSet<Side>,
    ) -> Vec<(usize, Source)> {
        let mut tasks = Vec::new();
        for round in 0..rounds {
            for (index, study) in studies.iter_mut().enumerate() {
                let sampled = if round == 0 { study.bisect() } else { Vec::new() };
                let sources = sampled.into_iter().chain(study.next(self.options.seed, caught));
                tasks.extend(sources.map(|source| (index, source)));
            }
            if tasks.len() >= MAX_WAVE {
                break;
            }
        }
        tasks
    }

    /// Random trials that go on until the time is up are never all made.
    fn is_owed(&self, source: &Source) -> bool {
        self.options.random_trials().is_some() || matches!(source, Source::Line { .. })
    }
}

/// glibc gives free memory back to the system once there is twice as much as the largest block that
/// it has freed. Each batch would then fault its pages in anew, which takes a third of the time.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(24 << 20)));
}
