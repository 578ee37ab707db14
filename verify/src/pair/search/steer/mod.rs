//! Steers one side until each comparison has gone each way, and each threshold has been hit.

mod record;
mod settle;
mod solve;

use super::{
    Pool,
    watcher::{LAST_TURN, Seen, Sighting, Site, Test, Watcher, Whereabouts, bit},
};
use crate::pair::{
    Error,
    inputs::{Generator, Inputs, Knob, Mood},
    plan::Plan,
};
use d3d11::Scalar;
use rand::seq::SliceRandom;
use record::Record;
use solve::Axis;
use std::{cmp::Ordering::Equal, collections::BTreeMap};

const ROUNDS: usize = 8;
/// The rounds in which rare outcomes are piled up.
const PILING_ROUNDS: usize = 3;
/// The knobs that are turned for one comparison from one starting point.
const KNOBS_TURNED: usize = 3;

struct Steering<'a, 'p> {
    watcher: &'a mut dyn Watcher,
    plan: &'a Plan,
    generator: &'a mut Generator<'p>,
    pool: &'a mut Pool,
    /// Of each entry of the pool.
    sightings: Vec<Sighting>,
    records: BTreeMap<Site, Record>,
}

/// Adds to the pool, and returns the places of the comparisons that still go only one way.
pub fn steer(
    watcher: &mut dyn Watcher,
    plan: &Plan,
    generator: &mut Generator,
    pool: &mut Pool,
) -> Result<Vec<Whereabouts>, Error> {
    let inputs: Vec<_> = pool.entries.iter().map(|entry| entry.inputs.clone()).collect();
    let sightings = watcher.sight(&inputs)?;
    let mut steering = Steering {
        watcher,
        plan,
        generator,
        pool,
        sightings: Vec::new(),
        records: BTreeMap::new(),
    };
    for sighting in sightings {
        steering.learn(sighting, true);
    }
    for round in 0..ROUNDS {
        if round < PILING_ROUNDS {
            steering.pile_up(round)?;
        }
        for site in steering.records.keys().copied().collect::<Vec<_>>() {
            if !steering.records[&site].is_settled() && !steering.watcher.is_spent() {
                steering.settle(site, round)?;
            }
        }
    }
    let one_sided = steering
        .records
        .range(..LAST_TURN)
        .filter(|(_, it)| matches!(it.test, Test::Order | Test::Equality) && !it.goes_both_ways());
    let mut places: Vec<_> =
        one_sided.map(|(&site, _)| steering.watcher.whereabouts(site)).collect();
    places.dedup();
    Ok(places)
}

impl Steering<'_, '_> {
    /// Takes note of the next entry of the pool, and keeps it if it goes a new way.
    fn learn(&mut self, sighting: Sighting, is_counted: bool) {
        let entry = &mut self.pool.entries[self.sightings.len()];
        entry.is_kept |= sighting
            .iter()
            .any(|seen| self.records.get(&seen.site).is_none_or(|it| it.is_news(seen)));
        for seen in sighting.iter() {
            let record = self.records.entry(seen.site).or_insert_with(|| Record::new(seen.test));
            record.note(seen, entry.is_kept, is_counted);
        }
        self.sightings.push(sighting);
    }

    fn add(&mut self, inputs: Inputs, sighting: Sighting, is_kept: bool) {
        self.pool.add(inputs, is_kept);
        self.learn(sighting, false);
    }

    fn sight(&mut self, inputs: &Inputs) -> Result<Sighting, Error> {
        Ok(self.watcher.sight(std::slice::from_ref(inputs))?.remove(0))
    }

    /// Gives one comparison after another its rare outcome, without undoing the earlier ones. The
    /// parts of a condition stand side by side in the code, so at some point they all hold.
    fn pile_up(&mut self, round: usize) -> Result<(), Error> {
        let mut inputs =
            self.generator.in_mood([Mood::Unit, Mood::Signed][round % 2]).levelled(self.plan);
        let mut sighting = self.sight(&inputs)?;
        let mut done = None;
        while !self.watcher.is_spent() {
            let next = match round {
                1 => sighting.iter().rfind(|it| done.is_none_or(|done| it.site < done)),
                _ => sighting.iter().find(|it| done.is_none_or(|done| it.site > done)),
            };
            let Some(&seen) = next else { break };
            done = Some(seen.site);
            let wanted = self
                .records
                .get(&seen.site)
                .filter(|it| it.test != Test::Choice)
                .and_then(|it| it.rare_outcome(seen.outcomes))
                .filter(|&it| seen.outcomes & bit(it) == 0);
            let Some(wanted) = wanted.filter(|_| !is_mask(&seen) && seen.site < LAST_TURN) else {
                continue;
            };
            'knobs: for knob in self.knobs_for(&seen, &inputs, &sighting, round)? {
                let Some(meeting) = self.meet(&inputs, knob, &seen)? else { continue };
                let [near, far] = Axis(self.plan.kind(knob)).around(meeting);
                let settings =
                    if wanted == Equal { vec![Some(meeting)] } else { [far, near].concat() };
                for bits in settings.into_iter().flatten() {
                    let turned = inputs.with(self.plan, knob, bits);
                    let there = self.sight(&turned)?;
                    if there.get(seen.site).is_some_and(|it| it.outcomes & bit(wanted) != 0) {
                        self.add(turned.clone(), there.clone(), round < 2);
                        (inputs, sighting) = (turned, there);
                        break 'knobs;
                    }
                }
            }
        }
        Ok(())
    }

    /// Some of the knobs that move a site's operands. Finding out serves all sites of the run.
    fn knobs_for(
        &mut self,
        seen: &Seen,
        inputs: &Inputs,
        sighting: &Sighting,
        round: usize,
    ) -> Result<Vec<Knob>, Error> {
        let record = self.records.get(&seen.site);
        if record.is_some_and(|it| {
            it.surveys == 0 || (it.knobs.is_empty() && it.surveys <= round.min(2))
        }) {
            let knobs = self.watcher.knobs(inputs);
            let turned: Vec<_> =
                knobs.iter().map(|&knob| self.generator.shifted(inputs, knob)).collect();
            let sightings = self.watcher.sight(&turned)?;
            for before in sighting.iter() {
                let Some(record) = self.records.get_mut(&before.site) else { continue };
                let moved = knobs.iter().zip(&sightings).filter(|(_, it)| {
                    it.get(before.site).is_some_and(|it| it.operands != before.operands)
                });
                record.knobs.extend(moved.map(|(&knob, _)| knob));
                record.surveys += 1;
            }
        }
        let mut knobs = self.records.get(&seen.site).map(|it| it.knobs.clone()).unwrap_or_default();
        knobs.shuffle(&mut self.generator.rng);
        // An operand that is an input itself is the surest to meet the other exactly.
        knobs.sort_by_key(|&knob| !seen.operands.contains(&inputs.get(knob)));
        knobs.truncate(KNOBS_TURNED);
        Ok(knobs)
    }

    fn meet(&mut self, inputs: &Inputs, knob: Knob, seen: &Seen) -> Result<Option<u32>, Error> {
        let (plan, start) = (self.plan, inputs.get(knob));
        let mut seen = *seen;
        // Setting a knob evens out its records, which may already move the operands, or be all it takes.
        if inputs.column(plan, knob).any(|bits| bits != start) {
            let evened = inputs.with(plan, knob, start);
            let sighting = self.sight(&evened)?;
            let Some(&there) = sighting.get(seen.site) else { return Ok(None) };
            if self.records.get(&seen.site).is_some_and(|it| it.is_news(&there)) {
                self.add(evened, sighting, true);
            }
            seen = there;
        }
        let try_setting =
            |bits| Ok(self.sight(&inputs.with(plan, knob, bits))?.get(seen.site).copied());
        solve::meet(Axis(plan.kind(knob)), start, &seen, try_setting)
    }
}

/// Whether it may be the test of another comparison's result, which gives a solver no slope.
fn is_mask(seen: &Seen) -> bool {
    seen.test == Test::Equality
        && seen.scalar != Scalar::Float
        && matches!(seen.operands, [u32::MAX, 0] | [0, 0])
}
