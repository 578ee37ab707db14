//! Splits a sweep among machines, and joins their reports.

use super::SweepReport;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range, str::FromStr};

/// One of several equal parts of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// Which part, from 1.
    pub number: u32,
    /// How many there are.
    pub count: u32,
}

/// Why a shard cannot be read, or reports cannot be merged.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ShardError {
    #[error("`{0}` is not a shard; write I/N with I from 1 to N, such as 2/8")]
    Text(String),
    #[error("shard {0} is missing; give the report of every shard")]
    Missing(Shard),
    #[error("shard {0} is given twice")]
    Twice(Shard),
    #[error("shard {0} does not belong with shard {1}: they differ in their {2}")]
    Foreign(Shard, Shard, &'static str),
}

impl Shard {
    /// All of a sweep.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Its share of so many trials.
    pub(super) fn part(self, trials: u64) -> Range<u64> {
        let end =
            |number| (u128::from(trials) * u128::from(number) / u128::from(self.count)) as u64;
        end(self.number - 1)..end(self.number)
    }

    /// Whether the nth of the things that are not split is its own.
    pub(super) fn owns(self, nth: usize) -> bool {
        nth % self.count as usize + 1 == self.number as usize
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let read = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            (1..=count).contains(&number).then_some(Self { number, count })
        };
        read().ok_or_else(|| ShardError::Text(text.into()))
    }
}

impl SweepReport {
    /// Joins the reports of all shards of one sweep, in any order.
    pub fn merge(mut reports: Vec<Self>) -> Result<Self, ShardError> {
        reports.sort_by_key(|report| report.shard.number);
        let mut reports = reports.into_iter();
        let mut whole = reports.next().ok_or(ShardError::Missing(Shard::WHOLE))?;
        let mut shard = Shard { number: 1, ..whole.shard };
        if whole.shard != shard {
            return Err(ShardError::Missing(shard));
        }
        for part in reports {
            if let Some(what) = whole.mismatch(&part) {
                return Err(ShardError::Foreign(part.shard, whole.shard, what));
            } else if part.shard == shard {
                return Err(ShardError::Twice(shard));
            }
            shard.number += 1;
            if part.shard != shard {
                return Err(ShardError::Missing(shard));
            }
            whole.absorb(part);
        }
        if shard.number < shard.count {
            return Err(ShardError::Missing(Shard { number: shard.number + 1, ..shard }));
        }
        whole.shard = Shard::WHOLE;
        Ok(whole.conclude())
    }

    fn mismatch(&self, other: &Self) -> Option<&'static str> {
        let [ours, theirs] = [self, other].map(|report| {
            // Each machine may keep the case in a place of its own.
            let mut inputs: Vec<_> = report.inputs.iter().map(|input| &input.sha256).collect();
            inputs.sort();
            let plans = report.sweeps.iter().map(|it| {
                let claims: Vec<_> =
                    it.claims.iter().map(|claim| (&claim.property, &claim.side)).collect();
                let maps: Vec<_> =
                    it.maps.iter().map(|map| (&map.variable, &map.side, map.last)).collect();
                (&it.name, &it.run, it.size, it.vertices_only, claims, maps)
            });
            (inputs, plans.collect::<Vec<_>>())
        });
        let differences = [
            (self.shard.count != other.shard.count, "number of shards"),
            (
                (self.seed, self.random_trials) != (other.seed, other.random_trials),
                "seed or trials",
            ),
            (ours.0 != theirs.0, "input files"),
            (ours.1 != theirs.1, "sweeps, domains or ports"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }

    fn absorb(&mut self, part: Self) {
        for (sweep, part) in self.sweeps.iter_mut().zip(part.sweeps) {
            sweep.trials += part.trials;
            sweep.complete &= part.complete;
            for (map, part) in sweep.maps.iter_mut().zip(part.maps) {
                map.extend(part.stretches);
            }
            for (claim, part) in sweep.claims.iter_mut().zip(part.claims) {
                claim.tried += part.tried;
                claim.unsettled += part.unsettled;
                claim.cut_off += part.cut_off;
                claim.doubt = claim.doubt.take().or(part.doubt);
                let failures = claim.failure.take().into_iter().chain(part.failure);
                claim.failure =
                    failures.min_by_key(|it| (!it.confirmed, it.records.values().sum::<usize>()));
            }
        }
    }
}
